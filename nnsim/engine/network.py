"""A graph with weights, ready to run."""

import zlib
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from math import prod

import numpy as np

from nnsim.engine.layer import Site, Value
from nnsim.engine.layout import Layout
from nnsim.engine.shards import Shard, total
from nnsim.errors import NnsimError
from nnsim.examples import Array
from nnsim.kernels import Call, aligned

Weights = Mapping[str, Mapping[str, Array]]
"""Arrays by node id and parameter name."""


@dataclass
class Pass:
    """A network bound to buffers for one batch size."""

    inputs: dict[str, Array] = field(default_factory=dict)  # by the data's name for each
    values: dict[str, Value] = field(default_factory=dict)  # each node's output
    shown: dict[str, dict[str, Array]] = field(default_factory=dict)
    forward: list[Call] = field(default_factory=list)
    backward: list[Call] = field(default_factory=list)  # starts from the output's gradient

    @property
    def output(self) -> Value:
        return next(reversed(self.values.values()))


def fitting(layout: Layout, weights: Weights) -> Weights:
    """Those of the weights whose layers are in the layout with the same shapes."""
    return {
        id: arrays
        for id, arrays in weights.items()
        if {name: array.shape for name, array in arrays.items()}
        == {name: param.shape for name, param in layout.parameters.get(id, {}).items()}
    }


def missing(layout: Layout, weights: Weights) -> list[str]:
    """The nodes that need weights and have none that fit."""
    have = fitting(layout, weights)
    return [n.id for n in layout.order if layout.parameters.get(n.id) and n.id not in have]


def fixed(layout: Layout, weights: Weights) -> Weights:
    """Those of the weights that are given rather than learnt, which a fresh start must keep."""
    frozen = layout.frozen().values()
    return {id: arrays for id, arrays in fitting(layout, weights).items() if id in frozen}


class Network:
    """Trained weights lie in one flat array, so that a rule updates them all in one loop.

    Those that decay come first. Layers get views of it, and of the gradient beside it.
    """

    def __init__(
        self,
        layout: Layout,
        weights: Weights | None = None,
        seed: int = 0,
        dtype: type[np.floating] = np.float32,
    ) -> None:
        """Layers that find no fitting arrays in `weights` draw first weights from the seed."""
        self.layout, self.dtype = layout.checked(), dtype
        self._params = [
            (node.id, name, param)
            for node in layout.order
            for name, param in layout.parameters[node.id].items()
        ]
        self.flat = aligned((layout.weight_count(),), dtype)
        self.decaying = sum(prod(param.shape) for *_, param in self._params if param.decays)
        self.weights = self.views(self.flat)
        given = fitting(layout, weights or {})
        for id, name, param in self._params:
            if param.kind == "fixed":
                if id not in given:
                    title = layout.graph.node(id).layer.title
                    raise NnsimError(f"{title} cannot run: its weights have not been loaded.")
                self.weights[id][name] = np.ascontiguousarray(given[id][name], dtype)
                continue
            if param.kind == "statistic":
                self.weights[id][name] = aligned(param.shape, dtype)
            if id in given:
                self.weights[id][name][...] = given[id][name]

        for node in layout.order:
            if self.weights[node.id] and node.id not in given:
                # A stream per node: adding a layer does not change the others' first weights.
                rng = np.random.default_rng([seed, zlib.crc32(node.id.encode())])
                node.layer.initialise(self.weights[node.id], rng)

    def views(self, flat: Array) -> dict[str, dict[str, Array]]:
        """An array shaped like `self.flat`, cut up by node and parameter."""
        views: dict[str, dict[str, Array]] = {node.id: {} for node in self.layout.order}
        start = 0
        for id, name, param in sorted(self._params, key=lambda entry: not entry[2].decays):
            if param.kind == "trained":
                views[id][name] = flat[start : start + prod(param.shape)].reshape(param.shape)
                start += prod(param.shape)
        return views

    def twin(self) -> "Network":
        """A network with its own copy of the trained weights, and the same statistics."""
        twin = Network(self.layout, self.weights, dtype=self.dtype)
        for id, name, param in self._params:
            if param.kind == "statistic":
                twin.weights[id][name] = self.weights[id][name]
        return twin

    def statistics(self) -> list[Array]:
        """What layers measure while training. Set to zero, it is measured anew."""
        return [self.weights[id][name] for id, name, p in self._params if p.kind == "statistic"]

    def snapshot(self) -> Weights:
        """A read-only copy of the weights. Fixed ones are shared."""
        weights: dict[str, dict[str, Array]] = {}
        for id, name, param in self._params:
            array = self.weights[id][name]
            array = array if param.kind == "fixed" else array.copy()
            array.flags.writeable = False
            weights.setdefault(id, {})[name] = array
        return weights

    def head(self, id: str) -> "Network":
        """The same weights, run only as far as one node. It is for answering."""
        return self._part(self.layout.head(id))

    def tail(self) -> "Network":
        """The same weights, with the frozen layers' outputs as inputs."""
        return self._part(self.layout.tail())

    def _part(self, layout: Layout) -> "Network":
        part = copy(self)
        part.layout = layout
        return part

    def bind(
        self,
        part: int | Shard,
        gradient: Array | None = None,
        rng: np.random.Generator | None = None,
        everywhere: bool = False,
    ) -> Pass:
        """Buffers and calls for a whole batch of some size, or for one shard of a batch.

        With `gradient`, an array like `self.flat`, there is a backward pass that fills it. With
        `rng`, layers behave as in training. `everywhere` takes the backward pass to the inputs.
        """
        shard = part if isinstance(part, Shard) else Shard(0, part, part)
        layout, bound = self.layout, Pass()
        gradients = {} if gradient is None else self.views(gradient)
        readers = [source for node in layout.order for source in layout.sources[node.id]]
        branches: dict[str, list[Array]] = {}
        backward: list[tuple[str, list[Call]]] = []

        def read(id: str) -> Value:
            # Layers overwrite their input's gradient, so each branch needs one of its own.
            value = bound.values[id]
            if value.gradient is None or readers.count(id) == 1:
                return value
            branches.setdefault(id, []).append(aligned(value.data.shape, self.dtype))
            return Value(value.data, branches[id][-1])

        for node in layout.order:
            inputs, form = [read(id) for id in layout.sources[node.id]], layout.forms[node.id]
            own = gradients.get(node.id, {})
            learns = own or everywhere or any(value.gradient is not None for value in inputs)
            shape = (shard.size, *form.shape)
            output = Value(
                aligned(shape, self.dtype), aligned(shape, self.dtype) if learns else None
            )
            weights, training = self.weights[node.id], rng is not None
            calls = node.layer.bind(
                Site(inputs, output, form, weights, own, training, rng or _IDLE, shard)
            )
            if calls.fed:
                output = Value(bound.inputs.setdefault(calls.fed, output.data), output.gradient)
            bound.values[node.id], bound.shown[node.id] = output, calls.shown
            bound.forward += calls.forward
            backward.append((node.id, calls.backward))

        for id, layer_calls in reversed(backward):
            joined = bound.values[id].gradient
            if id in branches and joined is not None:
                bound.backward += total(branches[id], joined)
            bound.backward += layer_calls
        return bound


_IDLE = np.random.default_rng(0)  # layers draw nothing outside training
