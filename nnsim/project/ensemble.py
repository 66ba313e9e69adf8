"""An ensemble: the average of several networks, as one ordinary graph.

Each network is a branch that ends in a linear layer of the target's size. Concatenate puts those
side by side, and the output's weights take their mean before its activation is applied.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nnsim.engine.graph import SPACING, Graph, Link, Node
from nnsim.engine.layer import Layer
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Branch, Progress, Training
from nnsim.tensors import Examples, Rows

_HEAD = Dense(activation="linear", sized_by="target")  # stands for a branch's own output
_JOIN = "branches"
_ROW = 0.8 * SPACING


def can_join(graph: Graph) -> bool:
    """Whether a network can be a member of an ensemble."""
    if graph.output.layer == Output(weighs=False):  # `apart` must know its last layer again
        return _is_head(graph.node(graph.sources(graph.output.id)[0]).layer)
    return graph.output.layer == Output()


def _is_head(layer: Layer) -> bool:
    return layer == _HEAD or layer.merges


def ensemble_of(
    networks: Sequence[tuple[Graph, Training]], seed: int, relearn: bool
) -> tuple[Graph, Training]:
    """The trainings must set their epochs. Inputs and precomputed layers are shared."""
    nodes: dict[str, Node] = {}
    links: dict[Link, None] = {}
    branches, top = [], 0.0
    for number, (graph, training) in enumerate(networks, 1):
        end = graph.output
        if end.layer == Output():
            graph_nodes, last = [*graph.nodes, end.changed(layer=_HEAD)], end.id
        else:
            graph_nodes, last = list(graph.nodes), graph.sources(end.id)[0]
        upstream = graph.upstream(last)
        used = [n for n in graph_nodes if n.layer.place != "last" and n.id in upstream]
        ids = {n.id: _id_in_ensemble(n, number, n.id == end.id) for n in used}
        heights = [node.position[1] for node in used]
        for node in used:
            position = node.position[0], top + node.position[1] - min(heights)
            nodes.setdefault(ids[node.id], node.changed(id=ids[node.id], position=position))
        top += max(heights) - min(heights) + _ROW
        pairs = [(ids[k.source], ids[k.target]) for k in graph.links if k.target in ids]
        links |= {Link(source=a, target=b): None for a, b in [*pairs, (ids[last], _JOIN)]}
        own = training.model_dump(include={"rule", "epochs", "loss"})
        branches.append(Branch.checked(id=ids[last], **own))

    right, middle = max(node.position[0] for node in nodes.values()), (top - _ROW) / 2
    ends = [
        Node(id=_JOIN, layer=Concatenate(), position=(right + SPACING, middle)),
        Node(id="output", layer=Output(), position=(right + 2 * SPACING, middle)),
    ]
    shared = [node for node in nodes.values() if _is_shared(node)]
    links[Link(source=_JOIN, target="output")] = None
    whole = Graph.checked(nodes=[*nodes.values(), *ends], links=list(links))
    whole = whole.moved({n.id: (n.position[0], n.position[1] + middle) for n in shared})
    return whole, _alone(branches[0], seed).changed(branches=branches, relearn=relearn)


def _is_shared(node: Node) -> bool:
    return node.layer.place == "first" or node.layer.precomputed


def _id_in_ensemble(node: Node, number: int, is_head: bool) -> str:
    if _is_shared(node):
        return node.id
    return f"net{number}-{'answer' if is_head else node.id[-50:]}"


def _alone(branch: Branch, seed: int) -> Training:
    return Training(rule=branch.rule, epochs=branch.epochs, loss=branch.loss, seed=seed % 2**31)


def members_of(graph: Graph, training: Training) -> list[tuple[Graph, Training]]:
    """The members of an ensemble, with the ids that they have in it.

    There are none once the user has changed its training or its end: it then learns as a whole.
    """
    branches, seed = {branch.id: branch for branch in training.branches}, training.seed
    plain = training.changed(branches=(), relearn=False)
    if not branches or plain != _alone(training.branches[0], seed):
        return []
    ends = graph.sources(_JOIN)
    if graph.sources(graph.output.id) != [_JOIN] or graph.output.layer != Output():
        return []
    if graph.node(_JOIN).layer != Concatenate() or not set(ends) <= set(branches):
        return []
    if not all(_is_head(graph.node(id).layer) for id in ends):
        return []
    return [(_branch(graph, id), _alone(branches[id], seed + i)) for i, id in enumerate(ends)]


def _branch(graph: Graph, last: str) -> Graph:
    used = graph.upstream(last)
    nodes = [node for node in graph.nodes if node.id in used]
    links = [link for link in graph.links if link.target in used]
    if graph.node(last).layer == _HEAD:
        nodes = [node.changed(layer=Output()) if node.id == last else node for node in nodes]
    else:
        nodes.append(graph.output.changed(layer=Output(weighs=False)))
        links.append(Link(source=last, target=graph.output.id))
    return Graph.checked(nodes=nodes, links=links)


class EnsembleTrainer(Trainer):
    """Trains the members of an ensemble one after another. Its history is theirs, end to end."""

    def __init__(
        self, network: Network, training: Training, examples: Examples, rows: Rows, held: Rows
    ) -> None:
        super().__init__(network, training, examples, rows, held)
        self._data, self._given = (examples, rows, held), network.snapshot()
        self._branches = members_of(network.resolved.graph, training)
        self._current: Trainer | None = None
        self._refitted: Weights | None = None
        self._counted = np.zeros(len(self._branches))  # 1 for each branch that has a say

    def keeps_best(self) -> bool:
        return False

    def weights(self) -> Weights:
        return self._refitted or self.weights_before_refit()

    @property
    def refitted(self) -> bool:
        return self._refitted is not None

    def set_rate(self, rate: float) -> None:
        if self._current and self._current.training.rule.has_rate:
            self._current.set_rate(rate)

    def __iter__(self) -> Iterator[Progress]:
        last = Progress(0, 0, 0.0)
        for last in self._in_turn():
            yield last
        if (refit := self._refit(self._final_rows)) is None:
            return
        network = Network(self.network.resolved, self._given, overrides=self.network.overrides)
        second = EnsembleTrainer(network, self.training, refit.examples, refit.rows, refit.rows[:0])
        for own in second._in_turn():
            done, seconds = own.epochs / max(last.epochs, 1), last.seconds + own.seconds
            yield replace(last, seconds=seconds, point=None, refitting=min(done, 1))
        if second.stop != "diverged":
            self._refitted = second.network.snapshot()

    def _in_turn(self) -> Iterator[Progress]:
        whole, before = self.network, Progress(0, 0, 0.0)
        cached = {id: self._given[id] for id in whole.resolved.precomputed().values()}
        for index, (graph, training) in enumerate(self._branches):
            resolved = resolve(graph, whole.resolved.data)
            network = Network(resolved, cached, training.seed, overrides=whole.overrides)
            trainer = self._current = Trainer(network, training, *self._data)
            trainer.stepping, now = self.stepping, before
            for own in trainer:
                epochs = before.epochs + own.epochs
                point = own.point and own.point._replace(epoch=round(epochs))
                if point and self.history and point.epoch == self.history[-1].epoch:
                    point = None  # a branch's start, at the epoch where the one before it ended
                self.history += [point] if point else []
                self._take(trainer, index, counts=not index)  # a later one, only once it has learnt
                sums = before.examples + own.examples, before.seconds + own.seconds
                yield (now := Progress(epochs, *sums, point, own.preparing))
                trainer.stepping = self.stepping
            self._take(trainer, index, counts=trainer.stop != "diverged")
            before = replace(now, epochs=self.history[-1].epoch)
        self.stop = "epochs" if self._counted.any() else "diverged"

    def _take(self, trainer: Trainer, index: int, counts: bool) -> None:
        """Copy a branch's weights into the whole, which answers with the mean of those so far."""
        resolved, weights = self.network.resolved, self.network.weights
        source = trainer.weights_before_refit() if trainer.stop else trainer.network.weights
        for id, arrays in source.items():
            for name, array in arrays.items():
                if resolved.parameters[id][name].kind != "fixed":
                    weights[id][name][...] = array
        if self._counted[index] != counts:
            self._counted[index] = counts
            output = weights[resolved.graph.output.id]
            shares = self._counted[:, None] / max(self._counted.sum(), 1)
            output["weights"][...] = np.kron(shares, np.eye(len(output["bias"])))
