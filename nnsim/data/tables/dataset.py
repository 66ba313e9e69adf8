"""A table as a dataset: from a file, typed in the app, or given in memory."""

import json
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np

from nnsim.data.dataset import Encoding, Prepared, known_rows
from nnsim.data.options import DataOptions, Option, shared
from nnsim.data.split import TINY, Parts, Split
from nnsim.data.table import Column, Table
from nnsim.data.tables import splitting
from nnsim.data.tables.columns import ColumnSettings, Scaling, find_column, missing_count
from nnsim.data.tables.encoding import TableEncoding, later_reading
from nnsim.data.tables.features import (
    FEW_CATEGORIES,
    MAX_CATEGORIES,
    MOST_BINS,
    fit_feature,
    in_order,
)
from nnsim.data.tables.guesses.columns import as_target, guess_columns
from nnsim.data.tables.leakage import giveaways, open_questions, stand_in_warning, stand_ins
from nnsim.data.tables.omissions import categories_left_out, left_out, listed
from nnsim.data.tables.source import TableSource
from nnsim.data.tables.targets import fit_target, target_truth
from nnsim.data.targets import Coding
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting
from nnsim.tensors import Array, Rows

SMALL = 5000  # rows
MOST_BINNED_COLUMNS = 100  # beyond this, bins would multiply the weights for little gain


class TableDataset(TableSource):
    """Rows are examples; columns are inputs and targets."""

    kind: Literal["table"] = "table"
    title = "Table"
    encodings: ClassVar[tuple[type[Encoding], ...]] = (TableEncoding,)
    options = shared("target", "no_target", "ignore", "missing", "reading") | {
        "types": Option(
            "Read as number, category, date, tags or text.", "COLUMN=TYPE", dict, flag="--type"
        ),
        "scaling": Option("Scale numbers by bins, standard, 0..1, -1..1 or none.", "NAME", str),
        "transform": Option("For a number target.", "auto|log|non-negative|none", str),
    }

    columns: tuple[ColumnSettings, ...] = ()
    no_target: bool = False  # by the user's choice, so that none is guessed
    coding: Annotated[
        Coding,
        setting(
            "Coding",
            "One output for each class (one-hot), or the class's number as a binary code, in which "
            "three outputs tell eight classes apart. Auto is binary for two classes only.",
        ),
    ] = "auto"
    bins: Annotated[
        int,
        setting(
            "Max bins",
            "For each column whose scaling is Bins. More can follow finer steps, and need more "
            "rows. A small table gets only a share of them.",
            more=True,
            ge=1,
            le=4096,
        ),
    ] = MOST_BINS

    @classmethod
    def recognises(cls, source: object) -> bool:
        return True

    def with_options(self, raw: Table, options: DataOptions) -> Self:
        dataset = self.without_target() if options.no_target else self
        dataset = dataset.guessed(raw) if not self.columns or options.reading else dataset
        ignored = [find_column(raw, wanted).name for wanted in options.ignore]
        if both := set(ignored) & {find_column(raw, wanted).name for wanted in options.target}:
            raise NnsimError(f'"{both.pop()}" cannot be both the target and ignored.')
        if options.target:
            dataset = dataset.with_targets(raw, options.target)
            if options.no_target:  # what was named is then only looked at afterwards
                dataset = dataset.without_target()
        if ignored:
            columns = [dataset.column(name).choose(role="ignored") for name in ignored]
            dataset = dataset.with_columns(*columns).guessed(raw)
        for wanted, kind in options.get("types", {}).items():
            column = dataset.column(find_column(raw, wanted).name)
            role = "input" if column.reason and kind != "text" else column.role
            dataset = dataset.with_columns(dataset._chosen(column, type=kind, role=role))
        asked = options.given("transform")
        dataset = dataset.with_columns(*(c.changed(**asked) for c in dataset.with_role("target")))
        asked = options.given("scaling", "missing")
        dataset = dataset.with_columns(*(column.changed(**asked) for column in dataset.columns))
        return dataset.with_field_options(options)

    def as_options(self) -> dict[str, Any]:
        used = [column for column in self.columns if column.role != "ignored"]
        scalings = Counter(column.scaling for column in used if column.is_numeric)
        transforms = {column.transform for column in self.with_role("target")}
        missing = {column.missing for column in self.columns}
        return super().as_options() | {
            "target": [column.name for column in self.with_role("target")],
            "no_target": self.no_target or None,
            "ignore": [column.name for column in self.with_role("ignored")],
            "types": {column.name: column.type for column in used},
            "scaling": next((name for name, _ in scalings.most_common() if name != "range"), None),
            "transform": transforms.pop() if len(transforms) == 1 else None,
            "missing": list(missing.pop()) if len(missing) == 1 else None,
        }

    @property
    def chosen_targets(self) -> list[str]:
        return [column.name for column in self.with_role("target") if column.chosen]

    def without_target(self) -> Self:
        """A former target is ignored, unless it was only a guess at a number.

        Bins would count a column many times over in a distance, so they go too.
        """
        columns = []
        for column in self.columns:
            if column.role == "target":
                known = column.chosen or column.type != "number"
                column = column.choose(role="ignored") if known else column.changed(role="input")
            columns.append(
                column.changed(scaling="standard") if column.scaling == "bins" else column
            )
        return self.changed(columns=columns, no_target=True)

    def suited(self, wants: Mapping[str, object]) -> Self:
        """Only choosing a column gives a table its target back."""
        rest = {name: value for name, value in wants.items() if name != "no_target"}
        dataset = super().suited(rest)
        return (
            dataset.without_target() if wants.get("no_target") and not self.no_target else dataset
        )

    def guesses(self, options: DataOptions) -> list[str]:
        used = [column for column in self.columns if column.role != "ignored"]
        found = [f'"{column.name}": {column.note}' for column in used if column.note]
        if chosen := [c.name for c in self.with_role("ignored") if c.chosen and not self.no_target]:
            found.append(f"Left out {listed(chosen)}, as asked.")
        if self.no_target:
            named = [f'There is no target, so "{name}" is left out.' for name in options.target]
            return named + found
        names = ", ".join(column.name for column in self.with_role("target"))
        guess = f'Guessed the target "{names}". Choose another with --target.'
        return found if options.target else [guess, *found]

    def guessed(self, raw: Table) -> Self:
        plain = self.no_target or len(raw) < TINY or len(raw.columns) > MOST_BINNED_COLUMNS
        scaling: Scaling = "standard" if plain else "bins"
        growing = self.typed is not None and len(raw) < TINY
        columns = guess_columns(raw, self.name, self.columns, scaling, growing, not self.no_target)
        # A tenth of a small table is too few rows to tell when to stop.
        few = not self.columns and len(raw) < SMALL and self.split == Split()
        split = self.split.changed(validation=0.2) if few else self.split
        if split.guessed or not self.columns:  # a split that the user chose stays
            split = splitting.guessed_split(split, columns, raw)
        return self.changed(columns=columns, split=split)

    def split_choices(self, raw: Table) -> dict[str, str]:
        return splitting.column_choices(self.split, self.columns, raw)

    def with_split_by(self, raw: Table, by: str | int | None) -> Self:
        return self.changed(split=splitting.chosen_split(self.split, self.columns, raw, by))

    def column(self, name: str) -> ColumnSettings:
        return next(column for column in self.columns if column.name == name)

    def with_role(self, role: str) -> list[ColumnSettings]:
        return [column for column in self.columns if column.role == role]

    @property
    def feature_columns(self) -> list[ColumnSettings]:
        """The inputs that are numbers, dates or categories."""
        return [column for column in self.with_role("input") if column.type != "text"]

    def with_columns(self, *changed: ColumnSettings) -> Self:
        new = {column.name: column for column in changed}
        columns = [new.get(column.name, column) for column in self.columns]
        none = self.no_target and not any(column.role == "target" for column in columns)
        return self.changed(columns=columns, no_target=none)

    def with_choice(self, column: Column, table: Table | None = None, **fields: object) -> Self:
        """With some of a column's settings as the user chose them."""
        settings = self.column(column.name)
        if fields.get("role") == "target":
            settings = as_target(settings, column, table or Table((column,), range(len(column))))
        elif settings.reason and fields.get("type", "text") != "text":
            fields = {"role": "input", **fields}  # it was ignored only for what it seemed to be
        return self.with_columns(self._chosen(settings, **fields))

    def _chosen(self, settings: ColumnSettings, **fields: object) -> ColumnSettings:
        return settings.choose(**fields)

    def scaled_like(self, name: str) -> Self:
        """With one column's scaling for every number and date column in use."""
        shared = self.column(name).model_dump(include={"scaling", "low", "high"})
        if shared["scaling"] != "range":
            shared = {"scaling": shared["scaling"]}
        used = (c for c in self.columns if c.is_numeric and c.role != "ignored")
        differing = [c for c in used if any(getattr(c, key) != shared[key] for key in shared)]
        return self.with_columns(*(c.changed(**shared) for c in differing)) if differing else self

    def aligned(self, table: Table) -> Self:
        """With settings for just the table's columns, in its order. Unknown ones are ignored."""
        known, reason = {c.name: c for c in self.columns}, "It was not in the file before."
        columns = [
            known.get(c.name)
            or ColumnSettings(name=c.name, role="ignored", type=c.type, reason=reason, edition=2)
            for c in table.columns
        ]
        return self.changed(columns=columns)

    def with_targets(self, table: Table, wanted: Sequence[str | int]) -> Self:
        """These columns as the only targets. Former targets are guessed afresh."""
        columns = [find_column(table, each) for each in wanted]
        targets = [
            as_target(self.column(column.name), column, table).choose() for column in columns
        ]
        former = [c.changed(role="input", chosen=False) for c in self.with_role("target")]
        dataset = self.with_columns(*former, *targets)
        if self.no_target:  # the scaling that suits a target is guessed again
            dataset = dataset.changed(columns=[c for c in dataset.columns if c.chosen])
        return dataset.guessed(table)

    def prepare(self, raw: Table, on_progress: OnProgress = silent) -> Prepared:
        inputs, targets = self.with_role("input"), self.with_role("target")
        present = {column.name for column in raw.columns}
        if gone := [column.name for column in inputs + targets if column.name not in present]:
            raise NnsimError(f'The column "{gone[0]}" is no longer in the data.')
        if not targets and not self.no_target:
            raise NnsimError(
                "No column is the target. Choose the one to be predicted."
                if len(raw.columns) > 1
                else "There is only one column. Give each row both an answer and some numbers or "
                "words to predict it from."
            )
        for column in targets + inputs:
            if fault := column.fault(raw.column(column.name), raw):
                raise NnsimError(fault)
        found = [target_truth(column, raw) for column in targets]
        classes, truths = [own for own, _ in found], tuple(truth for _, truth in found)
        if not inputs:
            why = [f' "{c.name}" is ignored. {c.reason}' for c in self.columns if c.reason]
            raise NnsimError(
                f"No column is an input.{''.join(why[:2])} Choose one to predict from, or add one "
                "that has numbers, categories or words."
            )

        on_progress("Splitting", None)
        rows = known_rows(truths) if targets else np.arange(len(raw))
        if len(rows) < 2:
            raise NnsimError(
                "Fewer than two rows have a value for every target."
                if targets
                else "There are fewer than two rows to learn from."
            )
        names = classes[0] if targets and targets[0].type != "tags" else ()
        strata = truths[0][rows].astype(np.int64) if names else np.zeros(len(rows), np.int64)
        parts = self._parts(raw, rows, strata, names or [""], on_progress)

        features, most = [], MAX_CATEGORIES if targets else FEW_CATEGORIES
        for done, column in enumerate(self.feature_columns):
            on_progress("Encoding", done / len(inputs))
            learnt = parts.training if column.type == "number" else parts.final
            cells = raw.column(column.name)
            features.append(fit_feature(column, cells, learnt, self.bins, most, parts.tiny))
        encoding = TableEncoding(
            features=tuple(features),
            targets=tuple(
                fit_target(
                    column,
                    raw.column(column.name),
                    own,
                    truth[parts.training],
                    truth[rows if parts.by else parts.training],
                    0 if parts.tiny else self.softening,
                    self.coding,
                )
                for column, own, truth in zip(targets, classes, truths, strict=True)
            ),
            target_columns=tuple(targets),
            names=tuple(column.name for column in raw.columns),
            had_header=raw.has_header,
            reading=later_reading(self.reading, self.columns, raw),
        )
        encoding = self._completed(encoding, raw, parts.training, on_progress)
        if not encoding.input_names and self.kind == "table":
            raise NnsimError(
                f'No value of "{inputs[0].name}" is in more than one training row, so there is '
                "nothing to learn from. Choose another input."
            )
        encoded = encoding.encode(raw, truths, on_progress)
        remarks = (
            *_remarks(raw, rows, parts),
            *left_out(self.columns if type(raw) is Table else ()),
            *categories_left_out(encoding, raw, parts.final, most),
        )
        prepared = Prepared(self, raw, parts, encoding, encoded, truths, remarks)
        return splitting.with_new_categories_hidden(prepared)

    def _parts(
        self, raw: Table, rows: Rows, strata: Array, names: Sequence[str], on_progress: OnProgress
    ) -> Parts:
        copies = row_hashes(self.feature_columns, raw)[rows]
        return splitting.cut_table(self.split, self.columns, raw, rows, copies, strata, names)

    def _completed(
        self, encoding: TableEncoding, raw: Table, training: Rows, on_progress: OnProgress
    ) -> TableEncoding:
        """For kinds whose inputs are more than features."""
        return encoding

    def warnings(self, prepared: Prepared) -> dict[str, str]:
        """By column: why an input deserves a second look."""
        table = prepared.raw
        assert isinstance(table, Table)
        found = stand_ins(self.columns, table)
        doubts = {name: stand_in_warning(name, cell) for name, cell in found.items()}
        for name, text, _, field in open_questions(self.columns, table):
            change = json.dumps({"dataset": {"columns": {name: {field: True}}}})
            doubts[name] = f"{text} If that is wrong, add --settings {shlex.quote(change)}"
        return doubts | giveaways(self.feature_columns, table, prepared)

    def describe(self, raw: Table) -> dict[str, Any]:
        columns = []
        classes: dict[str, int] = {}
        for settings in self.columns:
            column = raw.column(settings.name)
            entry = settings.model_dump(include={"name", "type", "role", "reason", "unit", "note"})
            problem = settings.fault(column, raw) or None if settings.unit else column.problem
            columns.append(entry | {"missing": missing_count(settings, column), "problem": problem})
            if settings.role == "target" and settings.type == "category" and not classes:
                codes, labels = settings.categories(column)
                counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:].tolist()
                classes = dict(zip(labels, counts, strict=True))
        classes = {label: classes[label] for label in in_order(list(classes))}
        return super().describe(raw) | {"columns": columns, "classes": classes}


def row_hashes(inputs: Sequence[ColumnSettings], table: Table) -> Array:
    """Equal for rows that the network could not tell apart."""
    hashes = np.zeros(len(table), np.uint64)
    for settings in inputs:
        column = table.column(settings.name)
        if settings.is_numeric:
            bits = np.nan_to_num(settings.values(column) + 0.0, nan=np.inf).view(np.uint64)
        elif settings.type == "tags":  # in any order
            tags, bits = settings.tags(column), np.zeros(len(table), np.uint64)
            marks = np.random.default_rng(0).integers(2**63, size=len(tags.labels), dtype=np.uint64)
            np.add.at(bits, tags.rows, marks[tags.codes])
        else:
            bits = settings.categories(column)[0].astype(np.uint64)
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _remarks(table: Table, rows: Rows, parts: Parts) -> tuple[str, ...]:
    remarks = []
    if unused := len(table) - len(rows):
        subject = "1 row has" if unused == 1 else f"{unused:,} rows have"
        remarks.append(f"{subject} no target, and can be answered but not learnt from.")
    if parts.tiny:
        remarks.append(
            f"With fewer than {TINY} different rows, every row is used for training and none is "
            "kept for testing."
        )
    return tuple(remarks)
