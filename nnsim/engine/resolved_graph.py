"""A graph resolved against a dataset's specs: the order of its layers, their shapes and faults."""

from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from math import prod

from nnsim.engine.graph import Graph, Link, Node
from nnsim.engine.layer import Param
from nnsim.engine.layers.input import Input
from nnsim.engine.shards import Shard, cut
from nnsim.errors import NnsimError
from nnsim.tensors import DataSpec, TensorSpec

MAX_WEIGHTS = 200_000_000
NO_DATA = DataSpec({}, None)
_ONE_WAY = "Signals must flow one way, from input to output."
_UNFIT = {
    "dense": "numbers: it needs letters or words, straight from the input.",
    "ids": "letters or words as they are. Put an Embedding before it.",
    "sparse": "a bag of words as it is, nor thousands of categories. Put a Dense layer before it.",
}


@dataclass
class ResolvedGraph:
    """Every mapping is by node id. A node after a fault has neither a spec nor a fault."""

    graph: Graph
    data: DataSpec
    order: list[Node] = field(default_factory=list)  # those that feed the output, sources first
    sources: dict[str, list[str]] = field(default_factory=dict)
    specs: dict[str, TensorSpec] = field(default_factory=dict)
    parameters: dict[str, dict[str, Param]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    unused: set[str] = field(default_factory=set)  # not on the way to the output, so left out

    def weight_count(self, id: str | None = None) -> int:
        """Trainable parameters of one node, or of the whole network."""
        ids = [node.id for node in self.order] if id is None else [id]
        params = [param for id in ids for param in self.parameters.get(id, {}).values()]
        return sum(prod(param.shape) for param in params if param.kind == "trained")

    def work(self) -> int:
        """Roughly the multiply-adds of one example's forward pass, as far as the first fault."""
        return sum(
            node.layer.work([self.specs[id] for id in self.sources[node.id]], self.specs[node.id])
            for node in self.order
            if node.id in self.specs
        )

    def shards(self, batch_size: int) -> list[Shard]:
        params = [param for node in self.order for param in self.parameters[node.id].values()]
        if any(param.by_row for param in params):  # adding up whole gradients would undo the gain
            return [Shard.whole(batch_size)]
        values = sum(self.specs[node.id].size for node in self.order[1:])
        return cut(batch_size, self.work(), self.weight_count(), values, self.has_feedback)

    @property
    def has_feedback(self) -> bool:
        return any(node.layer.feedback for node in self.order)

    def precomputed(self) -> dict[str, str]:
        """Their node ids, each under the name of the input that stands for it in `tail`."""
        return {f"@{node.id}": node.id for node in self.order if node.layer.precomputed}

    def head(self, id: str) -> "ResolvedGraph":
        """Only what it takes to compute one node."""
        needed = self.graph.upstream(id)
        return replace(self, order=[node for node in self.order if node.id in needed])

    def tail(self) -> "ResolvedGraph":
        """With an input in place of each precomputed node."""
        if not self.precomputed():
            return self
        graph, inputs = self.graph, dict(self.data.inputs)
        for name, id in self.precomputed().items():
            inputs[name] = self.specs[id]
            graph = graph.with_layer(id, Input(name=name))
            graph = graph.unlinked(link for link in graph.links if link.target == id)
        return resolve(graph, replace(self.data, inputs=inputs))

    @property
    def fault(self) -> str | None:
        """The first reason why the network cannot run, if there is one."""
        return next((fault for id, fault in self.faults.items() if id not in self.unused), None)

    def checked(self) -> "ResolvedGraph":
        if self.fault:
            raise NnsimError(self.fault)
        return self


def resolve(graph: Graph, data: DataSpec) -> ResolvedGraph:
    nodes = {node.id: node for node in graph.nodes}
    resolved = ResolvedGraph(graph, data, sources={id: [] for id in nodes})
    for link in graph.links:
        resolved.sources[link.target].append(link.source)
    resolved.unused = set(nodes) - graph.upstream(graph.output.id)

    stepwise = set(nodes) if data.target and data.target.is_sequence else set()
    for node in graph.nodes:
        if node.layer.reads_steps and node.id not in resolved.unused:
            stepwise |= graph.upstream(node.id) - {node.id}

    sorter = TopologicalSorter(resolved.sources)
    try:
        sorter.prepare()
    except CycleError as error:  # the sorter still hands out every node before the cycle
        cycle: list[str] = error.args[1]
        names = " → ".join(nodes[id].layer.title for id in cycle)
        resolved.faults |= dict.fromkeys(cycle, f"The links form a cycle ({names}). {_ONE_WAY}")
    while ready := sorter.get_ready():
        for id in sorted(ready):
            _place(nodes[id], resolved, id in stepwise)
        sorter.done(*ready)

    if not resolved.fault and graph.output.id not in resolved.specs:
        resolved.faults[graph.output.id] = "The links before the output form a cycle."
    if (count := resolved.weight_count()) > MAX_WEIGHTS:
        largest = max(resolved.order, key=lambda node: resolved.weight_count(node.id))
        fault = f"The network has {count:,} parameters; the limit is {MAX_WEIGHTS:,}."
        resolved.faults[largest.id] = fault
    return resolved


def _place(node: Node, resolved: ResolvedGraph, stepwise: bool) -> None:
    layer, sources = node.layer, resolved.sources[node.id]
    if node.id not in resolved.unused:
        resolved.order.append(node)
    if any(source not in resolved.specs for source in sources):
        return
    inputs = [resolved.specs[source] for source in sources]
    try:
        if layer.place != "first" and not sources:
            raise NnsimError(f"Nothing is linked into {layer.title}.")
        if len(sources) > (0 if layer.place == "first" else 1) and not layer.merges:
            raise NnsimError(f"Too many links lead into {layer.title}.")
        if layer.precomputed and resolved.graph.node(sources[0]).layer.place != "first":
            raise NnsimError(f"{layer.title} must come straight after the input.")
        if layer.precomputed and resolved.data.mirrored:
            raise NnsimError(f"{layer.title} needs data with a target.")
        for source in inputs:
            if source.kind not in layer.takes:
                raise NnsimError(f"{layer.title} cannot take {_UNFIT[source.kind]}")
        spec = (layer.output_by_step if stepwise else layer.output)(inputs, resolved.data)
        resolved.parameters[node.id] = layer.parameters(inputs, spec)
        resolved.specs[node.id] = spec
    except NnsimError as error:
        resolved.faults[node.id] = str(error)


def why_not_link(graph: Graph, link: Link, data: DataSpec) -> str | None:
    """Why a link cannot be drawn, or None if it can."""
    source, target = graph.node(link.source), graph.node(link.target)
    if source.layer.place == "last":
        return "The output is the last layer: nothing can follow it."
    if target.layer.place == "first":
        return "The input is the first layer: nothing can lead into it."
    if link in graph.links:
        return "These two are linked already."
    if link.target in graph.upstream(link.source):
        return f"That would make a cycle: {target.layer.title} would feed itself. {_ONE_WAY}"
    if target.layer.place == "last" and data.target is None:
        return None  # the missing target is no fault of this link
    return resolve(graph.linked(link), data).faults.get(link.target)
