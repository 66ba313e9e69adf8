"""What every neuron makes of one example, and of the whole plane where there are two inputs."""

from dataclasses import dataclass, field, replace

import numpy as np

from nnsim.data.dataset import Encoding, Prepared, Raw
from nnsim.data.tables.encoding import TableEncoding
from nnsim.engine.layer import Tensor
from nnsim.engine.network import BoundNetwork, Network, Weights
from nnsim.engine.probe import Probe
from nnsim.jit.kernels import Program
from nnsim.project.teaching.wiring import Column, Unit, Wiring
from nnsim.tensors import Array, Examples, TensorSpec

MAP_SIDE = 24  # points each way of a neuron's response
MOST_MAPPED = 24  # neurons in a column
_SPANNING = 256  # examples that set the maps' extent


@dataclass(frozen=True)
class Example:
    examples: Examples | None  # None is all zeros
    row: int = 0
    has_target: bool = False


def example_of(chosen: int | Raw, prepared: Prepared | None, encoding: Encoding) -> Example:
    """A row of the data or an example that was tried. With no data, typical values."""
    if not isinstance(chosen, int):
        return Example(encoding.encode(chosen).examples)
    if prepared is not None:
        row = min(chosen, len(prepared.encoded.examples) - 1)
        known = not any(np.isnan(truth[row]).all() for truth in prepared.truths)
        return Example(prepared.encoded.examples, row, known)
    if type(encoding) is TableEncoding:
        typical = {feature.column.name: feature.typical for feature in encoding.features}
        return Example(encoding.encode(encoding.read(typical)).examples)
    return Example(None)


@dataclass(frozen=True, eq=False)
class NeuronValues:
    """Each mapping but the weights is by column."""

    wiring: Wiring
    weights: Weights
    values: dict[str, Array]
    sums: dict[str, Array]
    maps: dict[str, Array] = field(default_factory=dict)  # (neurons, down, across)
    targets: Array | None = None

    def value(self, unit: Unit | None) -> float:
        """The bias unit's is 1."""
        return 1.0 if unit is None else float(self.values[unit.column][unit.number])


def read_values(
    wiring: Wiring, weights: Weights, bound: BoundNetwork, targets: Array | None
) -> NeuronValues:
    """Of a pass of one example that has been run."""
    values, sums = {}, {}
    for key, column in wiring.columns.items():
        values[key] = _values(wiring, column, bound)
        own = bound.shown[column.node].get("sums")
        alone = sum(each.node == column.node for each in wiring.columns.values()) == 1
        if own is not None and alone and own.size == column.size:
            sums[key] = own.ravel().copy()
    fits = targets is not None and targets.size == wiring.columns[wiring.output].size
    return NeuronValues(wiring, weights, values, sums, targets=targets if fits else None)


def _values(wiring: Wiring, column: Column, bound: BoundNetwork) -> Array:
    resolved, value = wiring.resolved, bound.values[column.node]
    if column.shown == "winners":
        return np.array(np.arange(column.size) == bound.shown[column.node]["winners"][0], float)
    if column.shown:
        shown, source = bound.shown[column.node], bound.values[resolved.sources[column.node][0]]
        steps = shown.get(column.shown, shown["state"])[0, : _length(source)]
        back = 2 if column.is_context else 1  # the last step reads the context of the one before
        return np.array(steps[-back]) if len(steps) >= back else np.zeros(column.size, np.float32)
    numbers = _numbers(value, resolved.specs[column.node], column.last_step)
    return np.array(numbers.ravel(), np.float32)


def _length(value: Tensor) -> int | None:
    return None if value.lengths is None else int(value.lengths[0])


def _numbers(value: Tensor, spec: TensorSpec, last_step: bool) -> Array:
    """One example in full, with zeros for padding."""
    if value.entries:
        numbers, count = np.zeros(spec.size), value.entries.starts[1]
        numbers[value.entries.columns[:count]] = value.data.ravel()[:count]
        return numbers
    data = np.array(value.data[0])
    if spec.is_sequence:
        length = len(data[: _length(value)])
        data[length:] = -1 if spec.kind == "ids" else 0
        data = data[max(length - 1, 0)] if last_step else data
    return np.equal.outer(data, np.arange(spec.shape[-1])) if spec.kind == "ids" else data


def takes_typed_inputs(wiring: Wiring) -> bool:
    spec = wiring.resolved.specs[wiring.inputs[0]]
    return len(wiring.inputs) == 1 and spec == TensorSpec((spec.size,))


class NeuronReader:
    """Bound once, and good for any weights and examples. It is for one thread at a time."""

    def __init__(self, wiring: Wiring, network: Network, prepared: Prepared | None) -> None:
        self.wiring, self._network = wiring, network
        self._bound = Probe(network).bound
        self._forward = Program(self._bound.forward)
        self._plane: tuple[BoundNetwork, Program] | None = None
        self._mapped = [key for key, c in wiring.columns.items() if c.size <= MOST_MAPPED]
        if takes_typed_inputs(wiring) and wiring.columns[wiring.inputs[0]].size == 2:
            self._plane = self._bind_plane(prepared)

    def look(self, weights: Weights, example: Example, typed: Array | None = None) -> NeuronValues:
        """`typed` inputs take the place of the example's."""
        network, bound = self._network, self._bound
        for id, own in network.weights.items():
            for name, array in own.items():
                if id in weights and array is not weights[id][name] and array.flags.writeable:
                    array[...] = weights[id][name]
        batch, spec = bound.batch(np.array([example.row], np.int64)), network.resolved.data.target
        if example.has_target and typed is None and spec and spec.kind == "dense":
            batch = replace(batch, target=spec.buffer(1, np.float32))
        for call in example.examples.fill(batch) if example.examples is not None else ():
            call()
        if typed is not None:
            bound.values[self.wiring.inputs[0]].data[0] = typed
        self._forward()
        targets = None if batch.target is None else batch.target.ravel()
        seen = read_values(self.wiring, weights, bound, targets)
        if self._plane:
            plane, forward = self._plane
            forward()
            for key in set(self._mapped) & set(plane.values):
                seen.maps[key] = plane.values[key].data.T.reshape(-1, MAP_SIDE, MAP_SIDE).copy()
        return seen

    def _bind_plane(self, prepared: Prepared | None) -> tuple[BoundNetwork, Program]:
        low, high = np.zeros(2), np.ones(2)
        if prepared is not None:
            rows = prepared.parts.training
            rows = np.array(rows[:: -(-len(rows) // _SPANNING)])
            some = self._network.head(self.wiring.inputs[0]).bind(len(rows))
            for call in prepared.encoded.examples.fill(some.batch(rows)):
                call()
            low, high = some.output.data.min(axis=0), some.output.data.max(axis=0)
        margin = np.where(high > low, high - low, 1) * 0.15
        across, up = np.linspace(low - margin, high + margin, MAP_SIDE).T
        plane = self._network.bind(MAP_SIDE**2)
        grid = np.stack(np.meshgrid(across, up[::-1]), axis=-1)
        plane.values[self.wiring.inputs[0]].data[...] = grid.reshape(-1, 2)
        return plane, Program(plane.forward)
