"""Texts with labels as a dataset. It is a table, of which some inputs are columns of text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.options import DataOptions, Option
from nnsim.data.split import TINY, Parts
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings, find_column
from nnsim.data.tables.dataset import TableDataset, row_hashes
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.examples import TableExamples
from nnsim.data.tables.splitting import cut_table
from nnsim.data.targets import ClassTarget
from nnsim.data.text.encoding import TextEncoding, TextVectorizer, words_in
from nnsim.data.text.examples import sparse_rows
from nnsim.data.text.prose import has_structure, is_prose, word_count
from nnsim.data.text.relevance import MOST_ROWS, relevances, selected_terms
from nnsim.data.text.sources import TextFiles, holds_texts, is_collection, read_files
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import TokenizedTexts, is_meaningful
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting
from nnsim.tensors import Array, Rows

MAX_TERMS = 1_000_000
_PHRASE, _SENTENCE = 2, 4  # words
# For newly opened data. The fields' defaults are what older projects were trained with.
_NEW = {"min_texts": 2, "select_terms": True, "weighting": "relevance"}
_ALL_TERMS = """To use them all: --settings '{"dataset": {"select_terms": false}}'."""
_SECOND_INPUT = (
    "Beside a word sequence, the other columns reach the network through a second Input, which "
    "every template for sequences has."
)


class TextDataset(TableDataset, TextVectorizer):
    """Texts with a class or a number each, and perhaps other columns."""

    kind: Literal["text"] = "text"  # type: ignore[assignment]
    title = "Text"
    encodings = (TextEncoding,)
    options = {name: each for name, each in TableDataset.options.items() if name != "no_target"}  # noqa: RUF012

    # Label smoothing flattens the validation loss of texts, which defeats early stopping.
    softening: Annotated[float, Dataset.model_fields["softening"]] = 0.0
    pairs: Annotated[
        bool,
        setting(
            "Word pairs",
            'Also count neighbours such as "not good" as terms of their own.',
            when=("encoding", "bag"),
        ),
        Option(),
    ] = True
    stems: Annotated[
        bool,
        setting(
            "Word prefixes",
            'Also count the first four letters of each word, so that "loved" gains from what was '
            'learnt about "lovely".',
            when=("encoding", "bag"),
        ),
        Option(),
    ] = True
    dictionary: Annotated[
        int,
        setting(
            "Max terms",
            "The vocabulary keeps the terms that are in the most training texts.",
            ge=1,
            le=MAX_TERMS,
        ),
        Option("The most terms that the vocabulary keeps."),
    ] = 50_000
    min_texts: Annotated[
        int,
        setting(
            "Min texts",
            "A term must be in so many different training texts. From 2 on, the model holds no "
            "word that only one text had, and no rare phone number or e-mail address.",
            ge=1,
            le=1000,
        ),
    ] = 1
    select_terms: Annotated[
        bool,
        setting(
            "Select terms",
            "Where the other columns say most or all that there is to say, keep only the terms "
            "that add to them. The rest would let the network overfit: learn its rows by heart.",
            when=("encoding", "bag"),
        ),
    ] = False

    @classmethod
    def recognises(cls, source: object) -> bool:
        """Texts in one file or in memory are told from a table once they are read: see `claims`."""
        return isinstance(source, Path) and holds_texts(source)

    @classmethod
    def claims(cls, dataset: Dataset, raw: Raw, options: DataOptions) -> Self | None:
        """A table is text where its sentences outweigh its other inputs."""
        assert isinstance(raw, Table)
        unwanted = [find_column(raw, name) for name in (*options.target, *options.ignore)]
        prose = [c for c in raw.columns if c not in unwanted and is_prose(c, _PHRASE)]
        if not prose or len(raw.columns) < 2:
            return None
        text = cls.from_source(dataset)
        guess = text.with_options(raw, options)
        others, words = len(guess.feature_columns), sum(map(word_count, prose))
        main = words >= max(others, _SENTENCE) or not others
        return text if main and guess.with_role("target") else None

    def read(self, on_progress: OnProgress = silent) -> Table:
        if self.path is not None and self._has_files:
            return read_files(self.path, self.reading, on_progress)
        return super().read(on_progress)

    @property
    def text_columns(self) -> list[ColumnSettings]:
        return [column for column in self.with_role("input") if column.type == "text"]

    def guessed(self, raw: Table) -> Self:
        known = {column.name: column for column in self.columns}
        settled = {c.name for c in self.columns if c.chosen or c.role == "target"}
        free = [c for c in raw.columns if c.name not in settled]
        chosen = any(c.chosen for c in self.text_columns)
        found = _texts_among(free, must=not chosen and not isinstance(raw, TextFiles))
        if isinstance(raw, TextFiles):
            found = [column for column in free if column is raw.columns[0]]
        # For the table's guesses they count as chosen, so that they are left as they are.
        texts = [ColumnSettings(name=column.name, type="text") for column in found]
        held = self.changed(
            columns=[*(known | {c.name: c.changed(chosen=True) for c in texts}).values()],
            split=self.split.changed(guessed=self.split.guessed or not self.columns),
        )
        dataset = TableDataset.guessed(held, raw).with_columns(*texts)
        return dataset if self.columns else dataset.changed(**_NEW)

    def with_options(self, raw: Table, options: DataOptions) -> Self:
        dataset = super().with_options(raw, options)
        # To call a column text is to ask for its words.
        for name, kind in options.get("types", {}).items():
            if kind == "text":
                dataset = dataset.with_choice(find_column(raw, name), role="input", type="text")
        return dataset

    def without_target(self) -> Self:
        """Texts are always learnt with their labels."""
        return self

    def _chosen(self, settings: ColumnSettings, **fields: object) -> ColumnSettings:
        column = settings.changed(**fields, chosen=True, reason="")
        return column if column.role == "input" else settings.choose(**fields)

    def guesses(self, options: DataOptions) -> list[str]:
        """Beside a lone text, the other column can only be the label."""
        return super().guesses(options) if len(self.columns) > 2 and not self._has_files else []

    @property
    def _has_files(self) -> bool:
        return self.path is not None and self.typed is None and is_collection(self.path)

    def prepare(self, raw: Table, on_progress: OnProgress = silent) -> Prepared:
        if len(raw.columns) < 2:
            raise NnsimError(
                "The file lacks either words or labels. Write each line as a label, a tab and a "
                "text, or put the texts in one subfolder for each class."
            )
        if isinstance(raw, TextFiles) and len(raw.columns[1].categories()[1]) < 2:
            raise NnsimError("At least two classes need texts. Put each class in a subfolder.")
        if not self.text_columns:
            raise NnsimError(
                "No input is a column of text. Give one the type text and the role input, or read "
                "the data as a table."
            )
        prepared = super().prepare(raw, on_progress)
        if self.encoding == "sequence" and self.feature_columns:
            return replace(prepared, remarks=(*prepared.remarks, _SECOND_INPUT))
        return prepared

    def _words(self, raw: Table, on_progress: OnProgress) -> TokenizedTexts:
        return words_in(raw, [raw.column(c.name) for c in self.text_columns], on_progress)

    def _parts(
        self, raw: Table, rows: Rows, strata: Array, names: Sequence[str], on_progress: OnProgress
    ) -> Parts:
        """Copies of a text stay together, whatever their case, spacing and other columns."""
        words = self._words(raw, on_progress)
        empty = np.diff(words.bounds) == 0
        groups = np.where(empty, row_hashes(self.feature_columns, raw), words.hashes())
        if self.feature_columns and len(np.unique(groups)) < len(groups) / 2:
            groups ^= row_hashes(self.feature_columns, raw)  # stock phrases are no copies
        if isinstance(raw, TextFiles) and raw.given:
            given = np.array(raw.given, object)[rows]
            draws = self.split.keeping(self.split.draws(strata, names), given)
            return self.split.cut(rows, groups[rows], draws)
        return cut_table(self.split, self.columns, raw, rows, groups[rows], strata, names)

    def _completed(
        self, encoding: TableEncoding, raw: Table, training: Rows, on_progress: OnProgress
    ) -> TextEncoding:
        words = self._words(raw, on_progress)
        if (
            not any(map(is_meaningful, words.spellings))
            or not np.diff(words.bounds)[training].any()
        ):
            raise NnsimError(
                f'There are no words to learn from in "{self.text_columns[0].name}". Choose the '
                "column that holds the texts, or write a text beside each label."
            )
        bag = self.encoding == "bag"
        least = self.min_texts if len(training) >= TINY else 1
        extras = {"pairs": self.pairs and bag, "stems": self.stems and bag}
        vocabulary = Vocabulary.fit(
            words, training, self.dictionary, on_progress, least=least, **extras
        )
        if vocabulary.is_empty and not encoding.features:
            raise NnsimError(
                f'No word of "{self.text_columns[0].name}" is in {least} different training texts, '
                "so there is nothing to learn. Add texts, or choose another column."
            )
        kept = None
        if bag and self.select_terms and encoding.features and len(training) >= TINY:
            on_progress("Selecting terms", None)
            kept = _selected(vocabulary, words, encoding, raw, training)
        if kept is not None:
            vocabulary = vocabulary.keeping({vocabulary.terms[place] for place in kept})
        elif bag and self.weighting == "relevance" and _has_one_class_target(encoding):
            classes = encoding.truths(raw)[0][training].astype(np.int64)
            found = relevances(vocabulary, words, training, classes, on_progress)
            vocabulary = vocabulary.changed(relevances=found)
        shared = TableEncoding.model_fields.keys() - {"kind"}
        return TextEncoding.checked(
            **{name: getattr(encoding, name) for name in shared},
            **{name: getattr(self, name) for name in TextVectorizer.model_fields},
            text_columns=self.text_columns,
            dictionary=vocabulary,
            selected=kept is not None,
        )

    def warnings(self, prepared: Prepared) -> dict[str, str]:
        assert isinstance(prepared.encoding, TextEncoding)
        found = super().warnings(prepared)
        if selection := prepared.encoding.selection:
            found[self.text_columns[0].name] = f"{selection} {_ALL_TERMS}"
        return found


def _has_one_class_target(encoding: TableEncoding) -> bool:
    return len(encoding.targets) == 1 and isinstance(encoding.targets[0], ClassTarget)


def _selected(
    vocabulary: Vocabulary,
    words: TokenizedTexts,
    encoding: TableEncoding,
    raw: Table,
    training: Rows,
) -> Rows | None:
    from scipy.sparse import vstack

    rows = training[:: len(training) // MOST_ROWS + 1]
    examples = encoding.encode(raw, encoding.truths(raw)).examples
    assert isinstance(examples, TableExamples) and examples.targets is not None
    bags = vstack([vocabulary.bags(block, "tf-idf") for block in words.blocks(rows)], format="csr")
    return selected_terms(bags, sparse_rows(examples, rows), examples.targets[rows])


def _texts_among(columns: Sequence[Column], must: bool) -> list[Column]:
    """Those that hold prose or, if there `must` be one, whichever comes nearest."""
    prose = [column for column in columns if is_prose(column, _PHRASE)]
    # A label may be a phrase too, such as "lost or stolen card", but it repeats.
    if found := [column for column in prose if column.type == "text"] or prose:
        return found if found[0].type == "text" else [max(found, key=word_count)]
    if not (must and columns):
        return []
    return [max(reversed(columns), key=lambda c: (_is_free(c), _variety(c), word_count(c)))]


def _is_free(column: Column) -> bool:
    return column.type == "text" and not has_structure(column)


def _variety(column: Column) -> int:
    return 0 if has_structure(column) else len(column.categories()[1])
