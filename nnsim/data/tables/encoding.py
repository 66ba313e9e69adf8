"""From the rows of any table with the right columns to the inputs of one network."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.fingerprint import rounded_bits
from nnsim.data.readers.layout import names_a_total
from nnsim.data.table import Column, Reading, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.examples import Bins, TableExamples
from nnsim.data.tables.features import (
    Feature,
    NumberFeature,
)
from nnsim.data.tables.joining import joined_table
from nnsim.data.tables.source import is_one_row, new_rows
from nnsim.data.tables.targets import new_truth
from nnsim.data.targets import encode_targets, plain_number, specs_for
from nnsim.data.writing import Sheet
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, DataSpec, Examples, Rows, TensorSpec

_MOST_DENSE = 1000  # one-hot inputs


class AbsentColumns(NnsimError):
    def __init__(self, names: Sequence[str]) -> None:
        listed = ", ".join(f'"{name}"' for name in names[:8]) + ", …" * (len(names) > 8)
        noun, verb = ("columns", "are") if len(names) > 1 else ("column", "is")
        super().__init__(f"The model needs the {noun} {listed}, which {verb} not there.")
        self.names = names

    def __reduce__(self) -> tuple[type, tuple[Sequence[str]]]:
        return type(self), (self.names,)


def later_reading(reading: Reading, columns: Sequence[ColumnSettings], table: Table) -> Reading:
    """What holds for later files too. A company called Total counts, even if names are ignored."""
    names = {column.name for column in columns if column.role == "ignored" and column.edition > 1}
    cells = (cell for c in table.columns if c.name in names for cell in c.distinct_texts)
    totals = False if any(map(names_a_total, cells)) else None
    return Reading(decimal=reading.decimal, totals=totals)


class TableEncoding(Encoding):
    kind: Literal["table"] = "table"
    features: tuple[Feature, ...]
    target_columns: tuple[ColumnSettings, ...]
    names: tuple[str, ...]  # of all the training table's columns, to match a file with no header
    had_header: bool
    reading: Reading = Reading()  # what the user chose that holds for later files too
    fingerprinted = "kind targets features target_columns names had_header reading"

    @cached_property
    def _plain_places(self) -> dict[str, slice]:
        return self._places([len(feature.plain_names) for feature in self.features])

    @cached_property
    def _hot_places(self) -> dict[str, slice]:
        """Among the inputs that follow the plain ones."""
        return self._places([len(feature.hot_names) for feature in self.features])

    def _places(self, widths: list[int]) -> dict[str, slice]:
        spans = zip(self.features, pairwise(accumulate(widths, initial=0)), strict=True)
        return {feature.column.name: slice(*span) for feature, span in spans}

    @cached_property
    def input_names(self) -> list[tuple[str, str]]:
        """For each input of the network, in order: its column, and what it holds."""
        plain, hot, bins = [], [], []
        for feature in self.features:
            name = feature.column.name
            hot += [(name, text) for text in feature.hot_names]
            plain += [(name, text) for text in feature.plain_names]
            if isinstance(feature, NumberFeature):
                ends = [plain_number(e * feature.scale + feature.offset, 4) for e in feature.edges]
                bins += [(name, f"{name} from {low} to {high}") for low, high in pairwise(ends)]
        return plain + hot + bins

    @property
    def input_columns(self) -> list[ColumnSettings]:
        return [feature.column for feature in self.features]

    @property
    def specs(self) -> DataSpec:
        return self._table_specs

    @cached_property
    def _table_specs(self) -> DataSpec:
        """With thousands of categories, a layer looks up the weights of the few that are 1."""
        hot = sum(len(f.hot_names) for f in self.features if f.column.edition > 1)
        if hot <= _MOST_DENSE or not self.targets or self.kind != "table":
            return self._feature_specs
        return specs_for(TensorSpec((len(self.input_names),), kind="sparse"), self.targets)

    @cached_property
    def _feature_specs(self) -> DataSpec:
        return specs_for(TensorSpec((len(self.input_names),)), self.targets)

    def read(self, data: object, on_progress: OnProgress = silent) -> Table:
        return new_rows(data, self.new_reading, self.names, on_progress)

    @cached_property
    def new_reading(self) -> Reading:
        """To a model that knows a company called Total, such a last row is an example."""
        labels = [label for feature in self.features for label in getattr(feature, "labels", ())]
        labels += [label for target in self.targets for label in getattr(target, "classes", ())]
        named = self.reading.totals is None and any(map(names_a_total, labels))
        return self.reading.changed(totals=False) if named else self.reading

    def is_one(self, data: object) -> bool:
        return is_one_row(data)

    def labelled(self, data: object, answers: Any) -> Table:
        return joined_table(data, answers, [target.name for target in self.targets])[0]

    def encode(
        self, raw: Table, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        columns = self._matched(raw, [feature.column for feature in self.features])
        width = max((place.stop for place in self._plain_places.values()), default=0)
        plain = np.empty((width, len(raw)), np.float32)  # transposed below: columns fill faster
        hot: list[Array] = []
        owners: list[str] = []
        unfamiliar = np.full(len(raw), "", object)
        for feature, column in zip(self.features, columns, strict=True):
            name = feature.column.name
            numbers, indexes, strange = feature.inputs(column)
            if numbers:
                plain[self._plain_places[name]] = numbers
            hot += [np.where(i < 0, -1, i + self._hot_places[name].start) for i in indexes]
            owners += [name] * len(indexes)
            if isinstance(feature, NumberFeature):
                unfamiliar[strange] = f"{name} is far outside the values in the training data."
            else:
                unfamiliar[strange] = f"This {name} is not one that the network was trained on."
        examples = TableExamples(
            self._table_specs,
            np.ascontiguousarray(plain.T),
            np.ascontiguousarray(np.array(hot, np.int32).reshape(len(hot), len(raw)).T),
            self._bins,
            encode_targets(self.targets, truths) if truths else None,
            tuple(owners),
        )
        return Encoded(examples, unfamiliar)

    @cached_property
    def _bins(self) -> Bins:
        bins = [
            (self._plain_places[feature.column.name].start, low, 1 / (high - low))
            for feature in self.features
            if isinstance(feature, NumberFeature)
            for low, high in pairwise(feature.edges)
        ]
        sources, lows, slopes = np.array(bins).reshape(-1, 3).T
        return Bins(sources.astype(np.uint32), lows.astype(np.float32), slopes.astype(np.float32))

    def truths(self, raw: Table) -> tuple[Array, ...]:
        columns = self._matched(raw, self.target_columns)
        return tuple(
            new_truth(target, settings, column, raw)
            for target, settings, column in zip(
                self.targets, self.target_columns, columns, strict=True
            )
        )

    def sheet(
        self, raw: Table, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        return Sheet(raw, added, rows)

    def scrambled(
        self, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Iterator[tuple[str, Examples]]:
        assert isinstance(examples, TableExamples)
        plain, hot, order = examples.plain[rows], examples.hot[rows], rng.permutation(len(rows))
        for feature in self.features:
            name = feature.column.name
            shuffled = replace(examples, plain=plain.copy(), hot=hot.copy(), targets=None)
            own = [i for i, owner in enumerate(examples.owners) if owner == name]
            shuffled.hot[:, own] = hot[:, own][order]
            place = self._plain_places[name]
            shuffled.plain[:, place] = plain[order, place]
            yield name, shuffled

    def example_keys(self, raw: Table) -> list[Array]:
        contents = (each.content() for each in self._matched(raw, self.input_columns))
        return [
            np.frombuffer(each, np.uint32)
            if len(each) == 4 * len(raw)
            else rounded_bits(np.frombuffer(each))
            for each in contents
        ]

    def disclosures(self) -> list[str]:
        told = super().disclosures()
        if labels := sum(len(getattr(feature, "labels", ())) for feature in self.features):
            told.append(f"{labels:,} category name{'s' * (labels > 1)}")
        if any(isinstance(feature, NumberFeature) for feature in self.features):
            told.append("the range and quantiles of each number column")
        return told

    def _matched(self, table: Table, wanted: Sequence[ColumnSettings]) -> list[Column]:
        """The table's columns for these: by name, or by position where one side had no header."""
        exact = dict(zip(self._names_in(table), table.columns, strict=True))
        loose = {name.strip().casefold(): column for name, column in exact.items()}
        found = [exact.get(w.name) or loose.get(w.name.strip().casefold()) for w in wanted]
        if absent := [w.name for w, c in zip(wanted, found, strict=True) if c is None]:
            raise AbsentColumns(absent)
        return [column for column in found if column is not None]

    def _names_in(self, table: Table) -> list[str]:
        """What each of a table's columns is to the model."""
        names = [column.name for column in table.columns]
        needed = {column.name for column in self.input_columns}
        if not table.has_header or not (self.had_header or needed <= set(names)):
            return self._by_position(len(names))
        return names

    def _by_position(self, count: int) -> list[str]:
        targets = {column.name for column in self.target_columns}
        inputs = [column.name for column in self.input_columns]
        for names in (list(self.names), [n for n in self.names if n not in targets], inputs):
            if len(names) == count:
                return names
        raise NnsimError(
            f"With no names to go by, columns are matched by position. The model's table had "
            f"{len(self.names)} columns, {len(targets)} of them to predict; this one has {count}."
        )
