"""A project in the words of the options of `nnsim train`, as far as they reach."""

from contextlib import suppress
from typing import Any

from nnsim.data.dataset import Dataset, Prepared
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project import templates
from nnsim.project.project import Project
from nnsim.project.settings_overlay import difference

OptionValues = dict[str, Any]
"""Values by the names in `OPTIONS`."""


def data_options(dataset: Dataset) -> OptionValues:
    split = dataset.split
    said = {"validation": split.validation, "test": split.test, "split_by": split.by or "none"}
    return _given(dataset.as_options() | said)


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
