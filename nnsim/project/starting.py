"""From data and a few options to a project that is ready to train.

The command line and the API take the same options, and the window makes the same guesses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.table import Table
from nnsim.data.tables.columns import find_column
from nnsim.data.tables.dataset import TableDataset
from nnsim.engine.rule import Rule
from nnsim.engine.rules import RULES
from nnsim.engine.training import Training
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project import storage, templates
from nnsim.project.project import Project


@dataclass(frozen=True)
class Options:
    """What is None or empty is guessed, or left as a saved project has it."""

    kind: str | None = None
    target: Sequence[str | int] = ()
    ignore: Sequence[str | int] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)
    scaling: str | None = None
    validation: float | None = None
    test: float | None = None
    net: str | None = None
    rule: str | None = None
    rate: float | None = None
    batch_size: int | None = None  # 0 is the full batch
    epochs: int | None = None
    target_error: float | None = None
    loss: str | None = None
    seed: int | None = None

    def given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}


def dataset_at(path: Path, kind: str | None = None) -> Dataset:
    """The dataset for a file, with nothing read or guessed yet."""
    if kind not in (None, "table"):
        raise NnsimError(f'"{kind}" is not a kind of dataset that nnsim knows. It knows: table.')
    return TableDataset(name=path.stem or path.name, path=path.absolute())


def load_data(
    dataset: Dataset, options: Options, on_progress: OnProgress = silent, raw: Raw | None = None
) -> tuple[Dataset, Raw]:
    """Read the data unless `raw` is given, then make the guesses and apply the options."""
    assert isinstance(dataset, TableDataset)
    fresh = not dataset.columns or bool(options.reading)
    dataset = dataset.changed(
        reading=dataset.reading.changed(**options.reading),
        split=dataset.split.changed(**options.given("validation", "test")),
    )
    table = dataset.read(on_progress) if raw is None else raw
    assert isinstance(table, Table)
    return _with_column_options(dataset.guessed(table) if fresh else dataset, table, options), table


def _with_column_options(dataset: TableDataset, table: Table, options: Options) -> TableDataset:
    ignored = [find_column(table, wanted).name for wanted in options.ignore]
    if both := set(ignored) & {find_column(table, wanted).name for wanted in options.target}:
        raise NnsimError(f'"{both.pop()}" cannot be both the target and ignored.')
    if options.target:
        dataset = dataset.with_targets(table, options.target)
    if ignored:
        columns = [dataset.column(name).choose(role="ignored") for name in ignored]
        dataset = dataset.with_columns(*columns).guessed(table)
    for wanted, kind in options.types.items():
        column = dataset.column(find_column(table, wanted).name)
        role = "input" if column.reason and kind != "text" else column.role
        dataset = dataset.with_columns(column.choose(type=kind, role=role))
    shared = options.given("scaling") | ({"missing": options.missing} if options.missing else {})
    return dataset.with_columns(*(column.changed(**shared) for column in dataset.columns))


def doubts(raw: Raw) -> tuple[str, ...]:
    """A sentence for each thing that the data did not settle, and that was guessed."""
    return raw.doubts if isinstance(raw, Table) else ()


def new_project(dataset: Dataset, prepared: Prepared | None) -> Project:
    return Project(dataset, *templates.suggested(prepared))


def start(
    source: str | PathLike[str] | Table, options: Options, on_progress: OnProgress = silent
) -> tuple[Project, Prepared]:
    """`source` is a data file, a saved project or a table in memory."""
    saved, raw = None, source if isinstance(source, Table) else None
    if isinstance(source, Table):
        dataset: Dataset | None = TableDataset(name="Data")
    elif storage.is_project(path := Path(source)):
        saved = storage.load(path)
        dataset = saved.dataset
    else:
        dataset = dataset_at(path, options.kind)
    if dataset is None:
        raise NnsimError("This file holds a model alone, with no data to train on.")
    dataset, examples = load_data(dataset, options, on_progress, raw)
    prepared = dataset.prepare(examples, on_progress)
    project = saved.with_dataset(dataset) if saved else new_project(dataset, prepared)
    if options.net is not None:
        graph, training = templates.from_spelling(options.net, prepared)
        project = replace(project, graph=graph, training=saved.training if saved else training)
    return project.with_training(_with_training_options(project.training, options)), prepared


def _with_training_options(training: Training, options: Options) -> Training:
    rule: Rule = training.rule
    if options.rule is not None and options.rule != rule.kind:
        if options.rule not in RULES:
            raise NnsimError(
                f'There is no rule "{options.rule}". The rules are: {", ".join(RULES)}.'
            )
        rule = RULES[options.rule].checked()
    changes = options.given("rate", "batch_size")
    if options.batch_size == 0:
        changes["batch_size"] = None
    others = options.given("epochs", "target_error", "loss", "seed")
    return training.changed(rule=rule.changed(**changes), **others)
