"""A network as columns of neurons and bundles of connections.

It goes by the names and shapes of a layer's parameters, never by the layer's kind.
"""

from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

from nnsim.data.dataset import Encoding
from nnsim.data.targets import ClassTarget, TagsTarget
from nnsim.engine.activations import ACTIVATIONS, Function
from nnsim.engine.layer import Param
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.project.teaching.weight_editing import WeightIndex

_LETTERS = "hklmnpqrsuv"  # for hidden columns, in their order


class Unit(NamedTuple):
    column: str
    number: int


@dataclass(frozen=True)
class Column:
    key: str  # the node's id, and a suffix where a node has several columns
    node: str
    title: str
    size: int
    depth: int
    bias: str | None = None
    last_step: bool = False  # of a sequence, rather than all its steps
    shown: str | None = None  # its name in `Calls.shown`; None for the node's output
    letter: str = "c"  # which the context units keep
    names: tuple[str, ...] = ()
    is_context: bool = False

    def name(self, number: int) -> str:
        return self.names[number] if self.names else f"{self.letter}{number + 1}"


@dataclass(frozen=True)
class Bundle:
    """With `weights`, each to each. With `start`, one to one. With neither, too tangled to draw."""

    source: str
    target: str
    weights: str | None = None
    start: int | None = None
    transposed: bool = False  # its weights are (targets, sources)

    @property
    def multiplies(self) -> bool:
        """Whether an input is multiplied by its weight, and not compared with it."""
        return self.weights in ("weights", "feedback", "readout")

    def at(self, source: int, target: int) -> tuple[int, int]:
        return (target, source) if self.transposed else (source, target)


class Connection(NamedTuple):
    source: Unit | None  # None is the bias, whose input is always 1
    place: WeightIndex


class Wiring:
    def __init__(self, resolved: ResolvedGraph, encoding: Encoding) -> None:
        self.resolved = resolved
        self.columns: dict[str, Column] = {}
        self.bundles: list[Bundle] = []
        self.inputs = [node.id for node in resolved.order if not resolved.sources[node.id]]
        self.output = resolved.graph.output.id
        inputs = tuple(text for _, text in getattr(encoding, "input_names", ()))
        self._names = {self.inputs[0]: inputs, self.output: _output_names(encoding) or inputs}
        for node in resolved.order:
            self._add(node.id)

    def name(self, unit: Unit) -> str:
        return self.columns[unit.column].name(unit.number)

    def about(self, column: Column) -> str:
        """What its layer does, in one line."""
        return (self.resolved.graph.node(column.node).layer.__doc__ or "").splitlines()[0]

    def into(self, column: str) -> list[Bundle]:
        return [bundle for bundle in self.bundles if bundle.target == column]

    def multiplies(self, unit: Unit) -> bool:
        return all(bundle.multiplies for bundle in self.into(unit.column))

    def connections(self, unit: Unit) -> list[Connection]:
        """The weights that make a neuron's sum, with its bias last."""
        column = self.columns[unit.column]
        found = [
            Connection(Unit(b.source, i), WeightIndex(column.node, b.weights, b.at(i, unit.number)))
            for b in self.into(column.key)
            if b.weights
            for i in range(self.columns[b.source].size)
        ]
        if found and column.bias:
            found.append(Connection(None, WeightIndex(column.node, column.bias, (unit.number,))))
        return found

    def function(self, unit: Unit) -> tuple[Function, float] | None:
        column = self.columns[unit.column]
        if column.is_context or column.bias == "readout_bias":
            return None
        own = self.resolved.graph.node(column.node).layer.function()
        if own or column.key != self.output or not column.bias:
            return own
        for start, stop in self.resolved.specs[column.node].probs:
            if start <= unit.number < stop:
                return ACTIVATIONS["sigmoid" if stop - start == 1 else "softmax"], 1.0
        return ACTIVATIONS["linear"], 1.0

    def has_threshold(self, unit: Unit) -> bool:
        """A neuron that fires or not is told by its threshold, which is minus its bias."""
        return self.function(unit) == (ACTIVATIONS["step"], 1.0)

    def _add(self, id: str) -> None:
        resolved = self.resolved
        title, spec = resolved.graph.node(id).layer.title, resolved.specs[id]
        params = resolved.parameters[id]
        sources = [self.columns[source] for source in resolved.sources[id]]
        readers = [node for node in resolved.order if id in resolved.sources[node.id]]
        flattened = any(
            not (node.layer.feedback or resolved.specs[node.id].is_sequence) for node in readers
        )
        last_step = spec.is_sequence and not flattened
        size = spec.shape[-1] if last_step else spec.size
        depth = max((source.depth + 1 for source in sources), default=0)
        key = id
        if readout := params.get("readout"):  # the neurons come first, then what is read from them
            key = f"{id} state"
            self._put(Column(key, id, title, readout.shape[0], depth, "bias", shown="state"))
            self._put(Column(id, id, "Readout", size, depth + 1, "readout_bias", last_step))
            self.bundles.append(Bundle(key, id, "readout"))
        elif prototypes := params.get("prototypes"):  # they compete, and the winner's is given out
            key = f"{id} neurons"
            self._put(Column(key, id, title, prod(prototypes.shape[:-1]), depth, shown="winners"))
            self._put(Column(id, id, "Winner's prototype", size, depth + 1))
            self.bundles.append(Bundle(key, id))
        else:
            bias = "bias" if _fits(params.get("bias"), size) else None
            self._put(Column(id, id, title, size, depth, bias, last_step))
        own, start = self.columns[key], 0
        side_by_side = sum(source.size for source in sources) == own.size
        for source in sources:
            name, transposed = _weights_between(params, source.size, own.size)
            plain = all(len(param.shape) == 1 for param in params.values())
            straight = plain and (side_by_side or source.size == own.size)
            self.bundles.append(
                Bundle(source.key, key, name, start if straight else None, transposed)
            )
            start += source.size * side_by_side
        if feedback := params.get("feedback"):
            context = f"{id} context"
            self.columns[context] = Column(
                context, id, "Context", size, depth - 1, shown="context", is_context=True
            )
            name = "feedback" if _fits(feedback, size, own.size) else None
            self.bundles.append(Bundle(context, key, name))

    def _put(self, column: Column) -> None:
        """Adds the column, with a letter and names for its neurons."""
        key = column.key
        hidden = sum(each.letter in _LETTERS for each in self.columns.values())
        letter = _LETTERS[hidden % len(_LETTERS)]
        letter = "y" if key == self.output else "x" if key in self.inputs else letter
        names = self._names.get(key, ())
        names = names if len(names) == column.size else ()
        self.columns[key] = replace(column, letter=letter, names=names)


def _weights_between(
    params: dict[str, Param], sources: int, targets: int
) -> tuple[str | None, bool]:
    """The parameter that joins each source to each target, and whether it is transposed."""
    for name, param in params.items():
        transposed = param.role == "centres" or name == "prototypes"
        if name != "feedback" and _fits(param, *(sources, targets)[:: -1 if transposed else 1]):
            return name, transposed
    return None, False


def _fits(param: Param | None, *shape: int) -> bool:
    return param is not None and (param.kind, param.shape) == ("trained", shape)


def _output_names(encoding: Encoding) -> tuple[str, ...]:
    names: list[str] = []
    for target in encoding.targets:
        if not isinstance(target, ClassTarget):
            names += target.tags if isinstance(target, TagsTarget) else target.output_names()
        elif target.width == len(target.classes):
            names += target.classes
        elif target.width > 1:
            names += [f"{target.name}, bit {bit + 1}" for bit in range(target.width)]
        elif target.classes == ("0", "1"):
            names.append(target.name)
        else:
            names.append(f"{target.name} is {target.classes[1]}")
    return tuple(names)
