"""What a network answers all over a plane of two inputs, or along one."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from nnsim.data.dataset import Encoding
from nnsim.data.readers import table_from_memory
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.entries import typical_cell
from nnsim.data.tables.features import NumberFeature
from nnsim.data.targets import Answer
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.jit.kernels import Program
from nnsim.tensors import Array

_FINEST, _COARSEST = 88, 16  # cells along a side
_WORK = 40_000_000  # multiply-adds that one picture may take


@dataclass(frozen=True)
class Axis:
    """A stretch of one column, in the user's units."""

    name: str
    low: float
    high: float

    @classmethod
    def around(cls, name: str, values: Array) -> "Axis":
        """With a margin, which is wider for a few points, such as the corners of a truth table."""
        values = values[np.isfinite(values)]
        if not len(values):
            return cls(name, -6.0, 6.0)
        low, high = float(values.min()), float(values.max())
        margin = (high - low) * (0.25 if len(values) < 10 else 0.07) or max(abs(low) / 10, 1.0)
        return cls(name, low - margin, high + margin)

    def at(self, fraction: Array) -> Array:
        return self.low + fraction * (self.high - self.low)

    def fraction(self, values: Array) -> Array:
        return (values - self.low) / (self.high - self.low)


def numbers_of(encoding: Encoding | None) -> dict[str, NumberFeature]:
    """The inputs that can be an axis, by name."""
    if not isinstance(encoding, TableEncoding) or encoding.kind != "table":
        return {}
    numbers = (f for f in encoding.features if isinstance(f, NumberFeature))
    return {f.column.name: f for f in numbers if f.column.type == "number"}


def side_for(resolved: ResolvedGraph) -> int:
    """A larger network gets a coarser grid, so that it is drawn as quickly."""
    return min(max(isqrt(_WORK // max(resolved.work(), 1)), _COARSEST), _FINEST)


@dataclass(frozen=True)
class PlaneAnswers:
    """One set of weights on a plane. Cells are in the order of a picture: top row first."""

    plane: "Plane"
    answers: tuple[Answer, ...]  # for each target, one for each cell
    lines: Array  # (neurons, 3): a, b, c of a·x + b·y + c = 0, in the user's units
    prototypes: Array  # (neurons, axes), in the user's units
    widths: Array  # the same shape: how far each prototype reaches along each axis


class Plane:
    """The centres of a grid's cells, encoded once. It is for one thread at a time.

    Inputs that are on no axis are held at their typical values.
    """

    def __init__(self, encoding: TableEncoding, axes: Sequence[Axis], side: int) -> None:
        self.encoding, self.axes, self._side = encoding, tuple(axes), side
        self.shape = (side, side) if len(axes) == 2 else (1, 4 * side)
        down, across = np.indices(self.shape).reshape(2, -1) + 0.5
        fractions = across / self.shape[1], 1 - down / self.shape[0]
        self.places = np.stack([a.at(f) for a, f in zip(axes, fractions, strict=False)], axis=1)
        cells: dict[str, object] = {
            feature.column.name: [typical_cell(feature)] * len(self.places)
            for feature in encoding.features
        }
        cells |= {axis.name: values for axis, values in zip(axes, self.places.T, strict=True)}
        self.examples = encoding.encode(table_from_memory(cells)).examples
        self._rows = np.arange(len(self.places))
        self._network: Network | None = None

    def suits(self, encoding: TableEncoding, axes: Sequence[Axis], side: int) -> bool:
        return (self.encoding, self.axes, self._side) == (encoding, tuple(axes), side)

    def run(self, resolved: ResolvedGraph, weights: Weights) -> None:
        """Every layer needs weights. The buffers are kept for as long as the graph is the same."""
        if self._network is None or self._network.resolved is not resolved:
            self._network = Network(resolved, weights)
            self._bound = self._network.bind(len(self._rows))
            for call in self.examples.fill(self._bound.batch(self._rows)):
                call()
            self._forward = Program(self._bound.forward)
        for id, arrays in self._network.weights.items():
            for name, array in arrays.items():
                if array is not weights[id][name]:
                    array[...] = weights[id][name]
        self._forward()

    def responses(self, id: str) -> Array:
        """A node's outputs in the last run: (height, width, units), until the next."""
        return self._bound.values[id].data.reshape(*self.shape, -1)

    def survey(self, resolved: ResolvedGraph, weights: Weights) -> PlaneAnswers:
        self.run(resolved, weights)
        outputs = np.nan_to_num(self._bound.output.data)
        answers = self.encoding.decode(outputs, self.examples, self._rows)
        inputs = {node.id for node in resolved.order if node.layer.place == "first"}
        first = [node.id for node in resolved.order if inputs & set(resolved.sources[node.id])]
        lines = [np.empty((0, 3)), *map(self._lines, first)]
        prototypes = [np.empty((2, 0, len(self.axes)))]
        for id in first:
            roles = {p.role: weights[id][name] for name, p in resolved.parameters[id].items()}
            if "centres" in roles:
                prototypes.append(self._in_units(roles["centres"], roles.get("widths")))
        centres, widths = np.concatenate(prototypes, axis=1)
        return PlaneAnswers(self, answers, np.concatenate(lines), centres, widths)

    def _lines(self, id: str) -> Array:
        """Where each neuron's sum is zero, for those whose sum is flat over the plane.

        Measuring the sums covers scaling and held inputs, and leaves out what bins have bent.
        """
        sums = self._bound.shown[id].get("sums")
        if sums is None or sums.ndim != 2 or len(self.axes) != 2:
            return np.empty((0, 3))
        some = np.linspace(0, len(sums) - 1, 61).astype(np.int64)
        sums, origin = np.nan_to_num(sums[some]).astype(np.float64), self.places[some[30]]
        spans = np.array([axis.high - axis.low for axis in self.axes])
        places = np.column_stack([(self.places[some] - origin) / spans, np.ones(len(some))])
        fit = np.linalg.lstsq(places, sums)[0]
        rise = np.ptp(sums, axis=0)
        flat = (np.abs(places @ fit - sums).max(axis=0) <= 1e-3 * rise) & (rise > 0)
        slopes = fit[:2].T / spans
        return np.asarray(np.column_stack([slopes, fit[2] - slopes @ origin])[flat])

    def _in_units(self, centres: Array, widths: Array | None) -> Array:
        """Centres (neurons, network inputs) and widths (neurons,), as (2, neurons, axes)."""
        columns = [name for name, _ in self.encoding.input_names]
        features = [numbers_of(self.encoding)[axis.name] for axis in self.axes]
        scales, offsets = np.array([(feature.scale, feature.offset) for feature in features]).T
        places = centres[:, [columns.index(axis.name) for axis in self.axes]] * scales + offsets
        reaches = np.outer(np.zeros(len(centres)) if widths is None else widths, scales)
        return np.asarray(np.nan_to_num(np.stack([places, np.abs(reaches)])))
