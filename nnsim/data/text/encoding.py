"""From texts, and any other columns beside them, to the inputs of one network."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from weakref import WeakKeyDictionary

import numpy as np

from nnsim.data.dataset import Encoded
from nnsim.data.readers import read_text, table_from_memory
from nnsim.data.table import Column, Table, label_key
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.examples import TableExamples
from nnsim.data.targets import ClassTarget
from nnsim.data.text.dictionary import Dictionary, Weighting
from nnsim.data.text.examples import COLUMNS_INPUT, TextExamples, beside
from nnsim.data.text.prose import word_count
from nnsim.data.text.sources import (
    TextFiles,
    is_collection,
    one_a_line,
    read_files,
)
from nnsim.data.text.words import Words, words_of
from nnsim.errors import NnsimError
from nnsim.examples import MAIN_INPUT, Array, Examples, Form, Forms, Rows
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings, setting

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NO_WORDS = "This text has no words."
NO_KNOWN_WORDS = "None of these words is in the dictionary."
_NOT_A_PATH = "The string was answered as a text. To answer that file, give a pathlib.Path."
_FOUND: WeakKeyDictionary[Table, tuple[Sequence[Column], Words]] = WeakKeyDictionary()


class Wording(Settings):
    """How words become numbers."""

    encoding: Annotated[
        Literal["bag", "sequence"],
        setting(
            "Encoding",
            "A bag of words has one input for each term of the dictionary, and forgets their "
            "order. A word sequence keeps the order, for Embedding and a recurrent layer.",
        ),
    ] = "bag"
    weighting: Annotated[
        Weighting,
        setting(
            "Values",
            "Counts says how often each term occurs, and presence only whether it does. TF-IDF "
            "makes rare terms count for more, and long and short texts alike.",
            when=("encoding", "bag"),
        ),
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


def words_in(table: Table, columns: Sequence[Column], on_progress: OnProgress = silent) -> Words:
    """Kept for as long as the table lives, since every change of a setting needs them again."""
    known = _FOUND.get(table)
    if known is None or known[0] != columns:
        texts = [text_of(columns, row) for row in range(len(table))]
        known = _FOUND[table] = columns, words_of(texts, on_progress)
    return known[1]


class TextEncoding(TableEncoding, Wording):
    kind: Literal["text"] = "text"  # type: ignore[assignment]
    text_columns: tuple[ColumnSettings, ...]
    dictionary: Dictionary

    @property
    def input_columns(self) -> list[ColumnSettings]:
        used = {column.name: column for column in (*self.text_columns, *super().input_columns)}
        return [used[name] for name in self.names if name in used]

    @property
    def forms(self) -> Forms:
        terms, others = len(self.dictionary), self._feature_forms
        columns = others.inputs[MAIN_INPUT]
        if self.encoding == "bag":
            inputs = {MAIN_INPUT: Form((terms + columns.size,), kind="sparse")}
        else:
            inputs = {MAIN_INPUT: Form((self.length, terms), kind="ids", ragged=True)}
            inputs |= {COLUMNS_INPUT: columns} if columns.size else {}
        return Forms(inputs, others.target)

    def is_one(self, data: object) -> bool:
        return (isinstance(data, str) and len(self.input_columns) == 1) or super().is_one(data)

    def read(self, data: object, on_progress: OnProgress = silent) -> Table:
        """A string that can be a text is never a path: a message must not open a file."""
        if isinstance(data, str) and len(self.input_columns) == 1:
            doubts = (_NOT_A_PATH,) if os.path.exists(data) else ()  # noqa: PTH110  any length
            return replace(table_from_memory([data]), doubts=doubts)
        if not isinstance(data, str | PathLike):
            return table_from_memory(data)
        if is_collection(path := Path(data)):
            known = self.targets[0].classes if isinstance(self.targets[0], ClassTarget) else ()
            return read_files(path, self.reading, on_progress, known)
        if len(self.input_columns) > 1:
            return super().read(path, on_progress)
        try:
            table = super().read(path, on_progress)
            if self._is_table(table):
                return table
        except NnsimError:
            # Commas in sentences make a ragged table, which is no fault of a file of plain lines.
            if self._opens_as_table(read_text(path, self.reading.encoding)):
                raise
        return one_a_line(read_text(path, self.reading.encoding), self.text_columns[0].name)

    def _is_table(self, table: Table) -> bool:
        """Whether a file has real columns, as opposed to sentences with commas and spaces."""
        if len(table.columns) < 2:
            return False
        names = {label_key(column.name) for column in table.columns}
        named = table.has_header and label_key(self.text_columns[0].name) in names
        if named or self.reading.separator or table.understood.separator in (None, "tab"):
            return True
        with suppress(NnsimError):
            return table.understood.separator != "spaces" and not np.isnan(self.truths(table)).all()
        return False

    def _opens_as_table(self, content: str) -> bool:
        first = content.lstrip().partition("\n")[0]
        cells = {label_key(cell.strip('" ')) for cell in re.split("[,;|]", first)}
        return "\t" in first or (
            len(cells) > 1 and not cells.isdisjoint(map(label_key, self.names))
        )

    def _names_in(self, table: Table) -> list[str]:
        """With one input, the text is known by its words, whatever it is called and wherever."""
        names, text = [column.name for column in table.columns], self.text_columns[0].name
        if len(self.input_columns) > 1:
            return super()._names_in(table)
        if not (table.has_header and label_key(text) in map(label_key, names)):
            if len(names) > 2 and not isinstance(table, TextFiles):
                return super()._names_in(table)
            own = (
                table.columns[0]
                if isinstance(table, TextFiles)
                else max(table.columns, key=self._wordiness)
            )
            names[names.index(own.name)] = text
        target = self.targets[0].name
        lone = len(names) == 2 or isinstance(table, TextFiles)
        if lone and label_key(target) not in map(label_key, names):
            names[int(label_key(names[0]) == label_key(text))] = target
        return names

    def _wordiness(self, column: Column) -> tuple[bool, float]:
        classes = map(label_key, getattr(self.targets[0], "classes", ()))
        cells = {label_key(column.cell(row)) for row in range(min(len(column), 20))}
        return not cells <= {"", *classes}, word_count(column)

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
        others.unfamiliar[known == 0] = NO_KNOWN_WORDS
        others.unfamiliar[every == 0] = NO_WORDS
        examples = self._examples(self._vectors(words, on_progress), others.examples)
        return Encoded(examples, others.unfamiliar)

    def _vectors(self, words: Words, on_progress: OnProgress) -> "csr_array":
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
        return TextExamples(self.forms, main, columns)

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
