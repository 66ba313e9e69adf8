"""From texts, and any other columns beside them, to the inputs of one network."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from nnsim.data.dataset import Encoded
from nnsim.data.excerpt import Excerpt
from nnsim.data.options import Option
from nnsim.data.readers import read_table, read_text, read_text_as, table_from_memory
from nnsim.data.table import Column, Table, label_key, unique_names
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.examples import TableExamples
from nnsim.data.tables.summary import counted
from nnsim.data.targets import ClassTarget
from nnsim.data.text.examples import COLUMNS_INPUT, TextExamples, beside
from nnsim.data.text.prose import sample, word_count
from nnsim.data.text.sources import (
    TextFiles,
    holds_workbook,
    is_collection,
    is_heading,
    one_a_line,
    read_files,
)
from nnsim.data.text.vocabulary import Vocabulary, Weighting
from nnsim.data.text.words import TokenizedTexts, words_of
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings, setting
from nnsim.tensors import MAIN_INPUT, Array, DataSpec, Examples, Rows, TensorSpec

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NO_WORDS = "This text has no words."
NO_KNOWN_WORDS = "None of these words is in the vocabulary."
_NOT_A_PATH = "The string was answered as a text. To answer that file, give a pathlib.Path."
_FOUND: WeakKeyDictionary[Table, tuple[Sequence[Column], TokenizedTexts]] = WeakKeyDictionary()


class TextVectorizer(Settings):
    """How words become numbers."""

    encoding: Annotated[
        Literal["bag", "sequence"],
        setting(
            "Encoding",
            "A bag of words has one input for each term of the vocabulary, and forgets their "
            "order. A word sequence keeps the order, for Embedding and a recurrent layer.",
        ),
    ] = "bag"
    weighting: Annotated[
        Weighting,
        setting(
            "Values",
            "Counts says how often each term occurs, and presence only whether it does. TF-IDF "
            "makes rare terms count for more, and long and short texts alike. Relevance does so "
            "for terms that tell the classes apart, and is TF-IDF where the target is a number.",
            when=("encoding", "bag"),
        ),
        Option("What a term counts for."),
    ] = "tf-idf"
    length: Annotated[
        int,
        setting(
            "Words read",
            "Of a longer text, the network gets only so many words from the start.",
            when=("encoding", "sequence"),
            ge=1,
            le=5000,
        ),
    ] = 200


def text_of(columns: Sequence[Column], row: int) -> str:
    """Several columns, such as subject and body, are one text."""
    return "\n".join(column.cell(row) for column in columns)


def words_in(
    table: Table, columns: Sequence[Column], on_progress: OnProgress = silent
) -> TokenizedTexts:
    """Kept for as long as the table lives, since every change of a setting needs them again."""
    known = _FOUND.get(table)
    if known is None or known[0] != columns:
        texts = [text_of(columns, row) for row in range(len(table))]
        known = _FOUND[table] = columns, words_of(texts, on_progress)
    return known[1]


class TextEncoding(TableEncoding, TextVectorizer):
    kind: Literal["text"] = "text"  # type: ignore[assignment]
    text_columns: Annotated[tuple[ColumnSettings, ...], Field(min_length=1)]
    dictionary: Vocabulary
    selected: bool = False  # whether the vocabulary was cut to the terms that add to the columns
    fingerprinted = (
        "encoding weighting length kind targets features "
        "target_columns names had_header reading text_columns dictionary"
    )

    @property
    def input_columns(self) -> list[ColumnSettings]:
        used = {column.name: column for column in (*self.text_columns, *super().input_columns)}
        return [used[name] for name in self.names if name in used]

    @property
    def specs(self) -> DataSpec:
        terms, others = len(self.dictionary), self._feature_specs
        columns = others.inputs[MAIN_INPUT]
        if self.encoding == "bag":
            inputs = {MAIN_INPUT: TensorSpec((terms + columns.size,), kind="sparse")}
        else:
            inputs = {MAIN_INPUT: TensorSpec((self.length, terms), kind="ids", ragged=True)}
            inputs |= {COLUMNS_INPUT: columns} if columns.size else {}
        return DataSpec(inputs, others.target)

    @property
    def selection(self) -> str:
        """A sentence on the terms that were left out for saying nothing, if any were."""
        if not self.selected:
            return ""
        names = " and ".join(f'"{column.name}"' for column in self.text_columns)
        if self.dictionary.is_empty:
            return f"Left out the words of {names}. They add nothing to the other columns."
        kept = counted(len(self.dictionary), "term")
        return f"Kept {kept} of {names}. The rest add nothing to the other columns."

    def is_one(self, data: object) -> bool:
        return (isinstance(data, str) and len(self.input_columns) == 1) or super().is_one(data)

    def disclosures(self) -> list[str]:
        terms = f"a vocabulary of {counted(len(self.dictionary), 'term')}"
        return super().disclosures() + [terms] * (not self.dictionary.is_empty)

    def excerpt(self, raw: Table, added: Mapping[str, Sequence[str]], rows: Rows) -> Excerpt:
        targets = {target.name for target in self.targets}
        return Excerpt.of(self.sheet(raw, added, rows), targets, not isinstance(raw, TextFiles))

    def read(self, data: object, on_progress: OnProgress = silent) -> Table:
        """A string that can be a text is never a path: a message must not open a file."""
        if isinstance(data, str) and len(self.input_columns) == 1:
            doubts = (_NOT_A_PATH,) if os.path.exists(data) else ()  # noqa: PTH110  any length
            return replace(table_from_memory([data]), doubts=doubts)
        if not isinstance(data, str | PathLike):
            return table_from_memory(data)
        if is_collection(path := Path(data)):
            return read_files(path, self.reading, on_progress, self._classes)
        if len(self.input_columns) > 1:
            return super().read(path, on_progress)
        if holds_workbook(path):
            return self._read_workbook(path, on_progress)
        return self._read_file(path, on_progress)

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.targets[0].classes if isinstance(self.targets[0], ClassTarget) else ()

    def _read_workbook(self, path: Path, on_progress: OnProgress) -> Table:
        """Its heading need not be the one that the model was trained with."""
        table = super().read(path, on_progress)
        guessed_none = not table.has_header and self.reading.header_row is None
        if guessed_none and self._is_header([column.cell(0) for column in table.columns]):
            return read_table(path, self.reading.changed(header_row=table.line(0)), on_progress)
        return table

    def _is_header(self, cells: Sequence[str]) -> bool:
        name = self.text_columns[0].name
        return any(is_heading(cell, name) for cell in cells) and not self._are_labels(cells, 0)

    def _read_file(self, path: Path, on_progress: OnProgress) -> Table:
        """For a model of one text: a table if the file has real columns, or else plain lines."""
        name, reading = self.text_columns[0].name, self.reading
        first = read_text(path, reading.encoding).partition("\n")[0]
        cells = [cell.strip('" ') for cell in re.split(r"[\t,;|]", first)]
        headed = self._is_header(cells)
        if headed and len(cells) == 1:
            return read_text_as(path, reading.encoding, lambda text: one_a_line(text, name, True))
        if headed and reading.header_row is None:
            reading = reading.changed(header_row=1)
        sure = headed or "\t" in first or reading.separator is not None
        names = self.names if self.had_header else unique_names([""] * len(self.names))
        try:
            table = read_table(path, reading, on_progress, names=names)
            if sure or self._has_columns(table):
                return table
        except NnsimError:
            # Commas in sentences make a ragged table, which is no fault of a file of plain lines.
            if sure:
                raise
        return read_text_as(path, reading.encoding, lambda text: one_a_line(text, name, False))

    def _has_columns(self, table: Table) -> bool:
        """As opposed to sentences that only seem to be cut by their commas or spaces."""
        separator, name = table.understood.separator, self.text_columns[0].name
        if separator in (None, "tab") or any(
            is_heading(c.name, name) for c in table.columns if table.has_header
        ):
            return len(table.columns) > 1 or separator is None
        if separator in ("spaces", "none") or len(table.columns) != len(self.names):
            return False
        if not self._classes:
            return any(column.type == "number" for column in table.columns)
        return any(self._are_labels(sample(column)) for column in table.columns)

    def _are_labels(self, cells: Sequence[str], share: float = 0.5) -> bool:
        """Whether more than this share of the cells are classes of the model."""
        classes = set(map(label_key, self._classes))
        return sum(label_key(cell) in classes for cell in cells) > share * len(cells)

    def _names_in(self, table: Table) -> list[str]:
        """A lone text is known by its heading or its words, and its label as the other column."""
        text, target = self.text_columns[0].name, self.targets[0].name
        if len(self.input_columns) > 1:
            return super()._names_in(table)
        if isinstance(table, TextFiles):
            return [text, target, ""]
        names = [column.name if table.has_header else "" for column in table.columns]
        keys = list(map(label_key, names))
        if label_key(text) not in keys:
            headed = [
                c for c, name in zip(table.columns, names, strict=True) if is_heading(name, text)
            ]
            if len(names) > 2 and not headed:
                return super()._names_in(table)
            own = max(
                headed or table.columns,
                key=lambda c: (not self._are_labels(sample(c)), word_count(c)),
            )
            names[table.columns.index(own)] = text
        if len(names) == 2 and label_key(target) not in map(label_key, names):
            names[int(label_key(names[0]) == label_key(text))] = target
        return names

    def files(self, raw: Table) -> list[str] | None:
        if not isinstance(raw, TextFiles):
            return None
        return list(map(raw.columns[-1].cell, range(len(raw))))

    def texts(self, raw: Table) -> list[Column]:
        """The columns of a table that hold the text."""
        return self._matched(raw, self.text_columns)

    def encode(
        self, raw: Table, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        words = words_in(raw, self.texts(raw), on_progress)
        others = super().encode(raw, truths)
        assert isinstance(others.examples, TableExamples)
        every, known = self.dictionary.known_counts(words)
        if not self.selected:  # or else most ordinary texts have no term
            others.unfamiliar[known == 0] = NO_KNOWN_WORDS
            others.unfamiliar[every == 0] = NO_WORDS
        examples = self._examples(self._vectors(words, on_progress), others.examples)
        return Encoded(examples, others.unfamiliar)

    def _vectors(self, words: TokenizedTexts, on_progress: OnProgress) -> "csr_array":
        from scipy.sparse import csr_array

        if self.encoding == "bag":
            return self.dictionary.bags(words, self.weighting, on_progress)
        lengths = np.diff(words.bounds)
        steps = np.arange(len(words.ids), dtype=np.int32)
        steps -= np.repeat(words.bounds[:-1].astype(np.int32), lengths)
        arrays = self.dictionary.sequences(words), steps, words.bounds.astype(np.int32)
        return csr_array(arrays, (len(words), int(lengths.max(initial=1))))

    def _examples(self, vectors: "csr_array", columns: TableExamples) -> TextExamples:
        main = beside(vectors, columns) if self.encoding == "bag" else vectors
        return TextExamples(self.specs, main, columns)

    def scrambled(
        self, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Iterator[tuple[str, Examples]]:
        """The text counts as one input, so alone it has nothing to be compared with."""
        assert isinstance(examples, TextExamples)
        if not self.features:
            return
        vectors, all_columns = examples.main[rows], examples.columns
        if self.encoding == "bag":
            vectors = vectors[:, : len(self.dictionary)]
        kept = replace(all_columns, plain=all_columns.plain[rows], hot=all_columns.hot[rows])
        title = " and ".join(column.name for column in self.text_columns)
        yield title, self._examples(vectors[rng.permutation(len(rows))], kept)
        for name, columns in super().scrambled(all_columns, rows, rng):
            assert isinstance(columns, TableExamples)
            yield name, self._examples(vectors, columns)
