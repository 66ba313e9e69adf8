"""A graph laid against a dataset's forms: the order of its layers, their shapes and faults."""

from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from math import prod

from nnsim.engine.graph import Graph, Link, Node
from nnsim.engine.layer import Param
from nnsim.engine.layers.input import Input
from nnsim.engine.shards import Shard, cut
from nnsim.errors import NnsimError
from nnsim.examples import Form, Forms

MAX_WEIGHTS = 200_000_000
NO_DATA = Forms({}, None)
_UNFIT = {
    "dense": "numbers: it needs letters or words, straight from the input.",
    "ids": "letters or words as they are. Put an Embedding before it.",
    "sparse": "a bag of words as it is, nor thousands of categories. Put a Dense layer before it.",
}


@dataclass
class Layout:
    """Every mapping is by node id. A node after a fault has neither a form nor a fault."""

    graph: Graph
    data: Forms
    order: list[Node] = field(default_factory=list)  # those that feed the output, sources first
    sources: dict[str, list[str]] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    parameters: dict[str, dict[str, Param]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    unused: set[str] = field(default_factory=set)  # not on the way to the output, so left out

    def weight_count(self, id: str | None = None) -> int:
        """Trained weights of one node, or of the whole network."""
        ids = [node.id for node in self.order] if id is None else [id]
        params = [param for id in ids for param in self.parameters.get(id, {}).values()]
        return sum(prod(param.shape) for param in params if param.kind == "trained")

    def work(self) -> int:
        """Roughly the multiply-adds of one example's forward pass, as far as the first fault."""
        return sum(
            node.layer.work([self.forms[id] for id in self.sources[node.id]], self.forms[node.id])
            for node in self.order
            if node.id in self.forms
        )

    def shards(self, batch_size: int) -> list[Shard]:
        params = [param for node in self.order for param in self.parameters[node.id].values()]
        if any(param.by_row for param in params):  # adding up whole gradients would undo the gain
            return [Shard.whole(batch_size)]
        values = sum(self.forms[node.id].size for node in self.order[1:])
        return cut(batch_size, self.work(), self.weight_count(), values, self.has_feedback)

    @property
    def has_feedback(self) -> bool:
        return any(node.layer.feedback for node in self.order)

    def frozen(self) -> dict[str, str]:
        """The frozen nodes' ids, each under the name of the input that stands for it in `tail`."""
        return {f"@{node.id}": node.id for node in self.order if node.layer.frozen}

    def head(self, id: str) -> "Layout":
        """Only what it takes to compute one node."""
        needed = self.graph.upstream(id)
        return replace(self, order=[node for node in self.order if node.id in needed])

    def tail(self) -> "Layout":
        """With an input in place of each frozen node."""
        if not self.frozen():
            return self
        graph, inputs = self.graph, dict(self.data.inputs)
        for name, id in self.frozen().items():
            inputs[name] = self.forms[id]
            graph = graph.with_layer(id, Input(name=name))
            graph = graph.unlinked(link for link in graph.links if link.target == id)
        return lay_out(graph, replace(self.data, inputs=inputs))

    @property
    def fault(self) -> str | None:
        """The first reason why the network cannot run, if there is one."""
        return next((fault for id, fault in self.faults.items() if id not in self.unused), None)

    def checked(self) -> "Layout":
        if self.fault:
            raise NnsimError(self.fault)
        return self


def lay_out(graph: Graph, data: Forms) -> Layout:
    nodes = {node.id: node for node in graph.nodes}
    layout = Layout(graph, data, sources={id: [] for id in nodes})
    for link in graph.links:
        layout.sources[link.target].append(link.source)
    layout.unused = set(nodes) - graph.upstream(graph.output.id)

    stepwise = set(nodes) if data.target and data.target.is_sequence else set()
    for node in graph.nodes:
        if node.layer.reads_steps and node.id not in layout.unused:
            stepwise |= graph.upstream(node.id) - {node.id}

    sorter = TopologicalSorter(layout.sources)
    try:
        sorter.prepare()
    except CycleError as error:  # the sorter still hands out every node before the cycle
        cycle: list[str] = error.args[1]
        layout.faults |= dict.fromkeys(cycle, _cycle_message([nodes[id] for id in cycle]))
    while ready := sorter.get_ready():
        for id in sorted(ready):
            _place(nodes[id], layout, id in stepwise)
        sorter.done(*ready)

    if not layout.fault and graph.output.id not in layout.forms:
        layout.faults[graph.output.id] = "The links before the output form a cycle."
    if layout.weight_count() > MAX_WEIGHTS:
        largest = max(layout.order, key=lambda node: layout.weight_count(node.id))
        layout.faults[largest.id] = (
            f"The network has {layout.weight_count():,} weights; the limit is {MAX_WEIGHTS:,}."
        )
    return layout


def _place(node: Node, layout: Layout, stepwise: bool) -> None:
    layer, sources = node.layer, layout.sources[node.id]
    if node.id not in layout.unused:
        layout.order.append(node)
    if any(source not in layout.forms for source in sources):
        return
    inputs = [layout.forms[source] for source in sources]
    try:
        if layer.place != "first" and not sources:
            raise NnsimError(f"Nothing is linked into {layer.title}.")
        if len(sources) > (0 if layer.place == "first" else 1) and not layer.merges:
            raise NnsimError(f"Too many links lead into {layer.title}.")
        if layer.frozen and layout.graph.node(sources[0]).layer.place != "first":
            raise NnsimError(f"{layer.title} must come straight after the input.")
        if layer.frozen and layout.data.mirrored:
            raise NnsimError(f"{layer.title} needs data with a target.")
        for source in inputs:
            if source.kind not in layer.takes:
                raise NnsimError(f"{layer.title} cannot take {_UNFIT[source.kind]}")
        form = (layer.output_by_step if stepwise else layer.output)(inputs, layout.data)
        layout.parameters[node.id] = layer.parameters(inputs, form)
        layout.forms[node.id] = form
    except NnsimError as error:
        layout.faults[node.id] = str(error)


def _cycle_message(cycle: list[Node]) -> str:
    names = " → ".join(node.layer.title for node in cycle)
    return f"The links form a cycle ({names}). Signals must flow one way, from input to output."


def link_objection(graph: Graph, link: Link, data: Forms) -> str | None:
    """Why a link cannot be drawn, or None if it can."""
    source, target = graph.node(link.source), graph.node(link.target)
    if source.layer.place == "last":
        return "The output is the last layer: nothing can follow it."
    if target.layer.place == "first":
        return "The input is the first layer: nothing can lead into it."
    if link in graph.links:
        return "These two are linked already."
    if link.target in graph.upstream(link.source):
        return (
            f"That would make a cycle: {target.layer.title} would feed itself. "
            "Signals must flow one way, from input to output."
        )
    if target.layer.place == "last" and data.target is None:
        return None  # the missing target is no fault of this link
    return lay_out(graph.linked(link), data).faults.get(link.target)
