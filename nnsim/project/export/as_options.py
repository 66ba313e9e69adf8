"""A project in the words of the options of `nnsim train`, as far as they reach."""

from collections import Counter
from contextlib import suppress
from typing import Any

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.source import TableSource
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.training import Training
from nnsim.errors import NnsimError
from nnsim.project import templates
from nnsim.project.project import Project
from nnsim.project.settings_overlay import difference

OptionValues = dict[str, Any]
"""Values by the names of `Options`."""


def data_options(dataset: Dataset) -> OptionValues:
    fields = dict(dataset)
    # An option that has a setting's name is that setting.
    said = {name: fields.get(name) for name in dataset.options}
    said |= {"validation": dataset.split.validation, "test": dataset.split.test}
    said["split_by"] = dataset.split.by or "none"
    said["no_target"] = fields.get("no_target") or None
    if "grey" in said:
        said["grey"] = not fields["colour"]
    if isinstance(dataset, TableSource):
        said["reading"] = dataset.reading.model_dump(exclude_none=True)
    if isinstance(dataset, TableDataset):
        said |= _of_table(dataset)
    if isinstance(dataset, SeriesDataset) and (columns := dataset.columns):
        said |= {"target": [columns.target], "time": columns.time}
        said |= {"missing": list(columns.missing), "input": list(dataset.inputs or ())}
        said["group"] = {columns.group_by: columns.group} if columns.group else None
    return _given(said)


def _of_table(dataset: TableDataset) -> OptionValues:
    used = [column for column in dataset.columns if column.role != "ignored"]
    scalings = Counter(column.scaling for column in used if column.is_numeric)
    transforms = {column.transform for column in dataset.with_role("target")}
    missing = {column.missing for column in dataset.columns}
    return {
        "target": [column.name for column in dataset.with_role("target")],
        "ignore": [column.name for column in dataset.with_role("ignored")],
        "types": {column.name: column.type for column in used},
        "scaling": next((name for name, _ in scalings.most_common() if name != "range"), None),
        "transform": transforms.pop() if len(transforms) == 1 else None,
        "missing": list(missing.pop()) if len(missing) == 1 else None,
    }


def training_options(training: Training) -> OptionValues:
    rule = dict(training.rule)
    said = training.model_dump(include={"epochs", "target_error", "loss", "seed"})
    said |= {"rule": rule["kind"], "rate": rule.get("rate")}
    if "batch_size" in rule:
        said["batch_size"] = rule["batch_size"] or 0
    return _given(said)


def _given(said: OptionValues) -> OptionValues:
    return {name: value for name, value in said.items() if value not in (None, [], {})}


def net_of(project: Project, prepared: Prepared) -> OptionValues:
    """The template or the spelt layers that come nearest to the graph, if any has its layers."""
    dataset, graph = project.dataset, project.graph
    assert dataset is not None
    layers = [node.layer for node in resolve(graph, prepared.encoding.specs).order]
    spelt = " ".join(_spelt(layer) for layer in layers if layer.place == "hidden")
    distances = {}
    for net in filter(None, [spelt, *templates.of(dataset), _spelt(layers[-1])]):
        with suppress(NnsimError):
            built, training = templates.from_spelling(net, dataset).build(dataset, prepared)
            if _wiring(built) == _wiring(graph):
                unlike = sum(built.node(node.id).layer != node.layer for node in graph.nodes)
                distances[net] = unlike, len(str(difference(training, project.training)))
    return {"net": min(distances, key=distances.__getitem__)} if distances else {}


def _wiring(graph: Graph) -> dict[str, list[str]]:
    return {node.id: graph.sources(node.id) for node in graph.nodes}


def _spelt(layer: Layer) -> str:
    """With its fields up to the last that differs from its default, and at least the first."""
    names = templates.spelt_fields(type(layer))
    while (
        len(names) > 1 and getattr(layer, names[-1]) == type(layer).model_fields[names[-1]].default
    ):
        names.pop()
    return ":".join([layer.kind, *(str(getattr(layer, name)).lower() for name in names)])
