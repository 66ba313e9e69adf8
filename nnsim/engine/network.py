"""A graph with weights, ready to run."""

import zlib
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

import numpy as np

from nnsim.engine.layer import BindContext, Param, Tensor
from nnsim.engine.ops.arrays import total
from nnsim.engine.ops.sequences import spans_of
from nnsim.engine.overrides import NO_OVERRIDES, WeightMasks, WeightOverrides, restore
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.shards import Shard
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call, Spans, aligned, is_kernel
from nnsim.tensors import Array, Batch, Rows, SparseIndices, TensorSpec

Weights = Mapping[str, Mapping[str, Array]]
"""Arrays by node id and parameter name."""


@dataclass
class BoundNetwork:
    """A network bound to buffers for one batch size."""

    carried: Rows | None = None  # in a stream, 1 where an example goes on from the last batch's
    fed: dict[str, Tensor] = field(default_factory=dict)  # by the data's name for each input
    values: dict[str, Tensor] = field(default_factory=dict)  # each node's output
    shown: dict[str, dict[str, Array]] = field(default_factory=dict)
    forward: list[Call] = field(default_factory=list)
    backward: list[Call] = field(default_factory=list)  # starts from the output's gradient
    touched: dict[tuple[str, str], Spans] = field(default_factory=dict)  # by node and parameter

    @property
    def inputs(self) -> dict[str, Array]:
        return {name: value.data for name, value in self.fed.items()}

    def batch(self, rows: Rows) -> Batch:
        """The pass's inputs, for examples to fill."""
        lengths = {name: v.lengths for name, v in self.fed.items() if v.lengths is not None}
        entries = {name: v.entries for name, v in self.fed.items() if v.entries}
        return Batch(rows, self.inputs, None, lengths=lengths, entries=entries)

    @property
    def output(self) -> Tensor:
        return next(reversed(self.values.values()))


def fitting(resolved: ResolvedGraph, weights: Weights) -> Weights:
    """Those of the weights whose layers are in the graph with the same shapes."""
    return {
        id: arrays
        for id, arrays in weights.items()
        if {name: array.shape for name, array in arrays.items()}
        == {name: param.shape for name, param in resolved.parameters.get(id, {}).items()}
    }


def missing(resolved: ResolvedGraph, weights: Weights) -> list[str]:
    """The nodes that need weights and have none that fit."""
    have = fitting(resolved, weights)
    return [n.id for n in resolved.order if resolved.parameters.get(n.id) and n.id not in have]


def fixed(resolved: ResolvedGraph, weights: Weights) -> Weights:
    """Those of the weights that are given rather than learnt, which a fresh start must keep."""
    precomputed = resolved.precomputed().values()
    return {id: arrays for id, arrays in fitting(resolved, weights).items() if id in precomputed}


def _rank(param: Param) -> int:
    """Where a parameter lies in the flat array."""
    return 2 if param.frozen or param.by_row else 0 if param.decays else 1


def _on_clear_padding(calls: list[Call], read: list[Tensor]) -> list[Call]:
    """Kernels skip the padding of what they read. Other calls find zeros there."""
    if all(map(is_kernel, calls)):
        return calls
    return [*(value.clear_padding for value in read if value.lengths is not None), *calls]


class Network:
    """Trained weights lie in one flat array, so that a rule updates them all in one loop.

    Those that decay come first, and those that the loop leaves alone, frozen or updated by row,
    last. Layers get views of it, and of the gradient beside it.
    """

    def __init__(
        self,
        resolved: ResolvedGraph,
        weights: Weights | None = None,
        seed: int = 0,
        dtype: type[np.floating] = np.float32,
        overrides: WeightOverrides = NO_OVERRIDES,
    ) -> None:
        """Layers that find no fitting arrays in `weights` draw initial weights from the seed."""
        self.resolved, self.dtype = resolved.checked(), dtype
        self.overrides = overrides
        self._params = [
            (node.id, name, param)
            for node in resolved.order
            for name, param in resolved.parameters[node.id].items()
        ]
        self.flat = aligned((resolved.weight_count(),), dtype)
        trained = [param for *_, param in self._params if param.kind == "trained"]
        self.decaying = sum(prod(param.shape) for param in trained if _rank(param) == 0)
        self.moving = self.flat[: sum(prod(param.shape) for param in trained if _rank(param) < 2)]
        self.weights = self.views(self.flat)
        given = fitting(resolved, weights or {})
        for id, name, param in self._params:
            if param.kind == "fixed":
                if id not in given:
                    title = resolved.graph.node(id).layer.title
                    raise NnsimError(f"{title} cannot run: its weights have not been loaded.")
                self.weights[id][name] = np.ascontiguousarray(given[id][name], dtype)
                continue
            if param.kind == "statistic":
                self.weights[id][name] = aligned(param.shape, dtype)
            if id in given:
                self.weights[id][name][...] = given[id][name]

        self.unfitted: list[str] = []  # nodes whose initial weights have yet to come from the data
        for node in resolved.order:
            if (node.layer.fitted or node.layer.samples) and node.id not in given:
                self.unfitted.append(node.id)
            if self.weights[node.id] and node.id not in given:
                # A stream per node: adding a layer does not change the others' initial weights.
                rng = np.random.default_rng([seed, zlib.crc32(node.id.encode())])
                node.layer.initialise(self.weights[node.id], rng)
                self.apply_overrides(node.id)
            self._write(overrides.pinned, node.id, self.weights)

    def apply_overrides(self, id: str) -> None:
        """Put what was set by hand over a node's initial weights."""
        for masks in (self.overrides.initial, self.overrides.pinned):
            self._write(masks, id, self.weights)

    def _write(self, masks: WeightMasks, id: str, into: Weights) -> None:
        """Masks of another shape were made before the layer was changed, and do not count."""
        for name, marked in masks.get(id, {}).items():
            param = self.resolved.parameters[id].get(name)
            if param and (param.kind, param.shape) == ("trained", marked.shape):
                np.copyto(into[id][name], marked, where=~np.isnan(marked))

    @cached_property
    def pinned(self) -> Rows:
        """The places in `self.flat` of the weights that are pinned."""
        if not self.overrides.pinned:
            return np.zeros(0, np.int64)
        marked = np.full_like(self.flat, np.nan)
        views = self.views(marked)
        for id in views:
            self._write(self.overrides.pinned, id, views)
        return np.flatnonzero(~np.isnan(marked))

    def restore_pinned(self) -> list[Call]:
        """The calls that have to follow every update, to keep pinned weights as they are now."""
        places = self.pinned
        return [restore.bind(places, self.flat[places], self.flat)] if len(places) else []

    def views(self, flat: Array) -> dict[str, dict[str, Array]]:
        """An array shaped like `self.flat`, cut up by node and parameter."""
        views: dict[str, dict[str, Array]] = {node.id: {} for node in self.resolved.order}
        shapes = {(id, name): param.shape for id, name, param in self._params}
        for (id, name), place in self.places().items():
            views[id][name] = flat[place].reshape(shapes[id, name])
        return views

    def places(self) -> dict[tuple[str, str], slice]:
        """Where each trained parameter lies in `self.flat`, in order."""
        places, stop = {}, 0
        for id, name, param in sorted(self._params, key=lambda entry: _rank(entry[2])):
            if param.kind == "trained":
                places[id, name] = slice(stop, stop := stop + prod(param.shape))
        return places

    def free(self) -> Array:
        """Which weights of `self.flat` a rule may move."""
        free = np.ones(len(self.flat), bool)
        views = self.views(free)
        for id, name, param in self._params:
            if param.frozen:
                views[id][name].fill(False)
        free[self.pinned] = False
        return free

    def by_row(self) -> list[tuple[str, str]]:
        """The node and name of each parameter that is updated one row at a time."""
        return [(id, name) for id, name, p in self._params if p.by_row and not p.frozen]

    def twin(self) -> "Network":
        """A network with its own copy of the trained weights, and the same statistics."""
        twin = Network(self.resolved, self.weights, dtype=self.dtype, overrides=self.overrides)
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
        return self.on(self.resolved.head(id))

    def tail(self) -> "Network":
        """The same weights, with the precomputed layers' outputs as inputs."""
        return self.on(self.resolved.tail())

    def on(self, resolved: ResolvedGraph) -> "Network":
        """The same weights, in another graph that they fit."""
        part = copy(self)
        part.resolved = resolved
        return part

    def bind(
        self,
        part: int | Shard,
        gradient: Array | None = None,
        rng: np.random.Generator | None = None,
        everywhere: bool = False,
    ) -> BoundNetwork:
        """Buffers and calls for a whole batch of some size, or for one shard of a batch.

        With `gradient`, an array like `self.flat`, there is a backward pass that fills it. With
        `rng`, layers behave as in training. `everywhere` takes the backward pass to the inputs.
        """
        shard = part if isinstance(part, Shard) else Shard.whole(part)
        resolved = self.resolved
        bound = BoundNetwork(np.zeros(shard.size, np.int64) if resolved.data.stream else None)
        gradients = {} if gradient is None else self.views(gradient)
        readers = [source for node in resolved.order for source in resolved.sources[node.id]]
        branches: dict[str, list[Array]] = {}
        backward: list[tuple[str, list[Call]]] = []

        def read(id: str) -> Tensor:
            # Layers overwrite their input's gradient, so each branch needs one of its own.
            value = bound.values[id]
            if value.gradient is None or readers.count(id) == 1:
                return value
            branches.setdefault(id, []).append(aligned(value.data.shape, self.dtype))
            return replace(value, gradient=branches[id][-1])

        for node in resolved.order:
            inputs, spec = [read(id) for id in resolved.sources[node.id]], resolved.specs[node.id]
            own = gradients.get(node.id, {})
            learns = own or everywhere or any(value.gradient is not None for value in inputs)
            output = self._value(spec, shard.size, bool(learns))
            if spec.ragged and inputs and not node.layer.resizes:
                output = replace(output, lengths=inputs[0].lengths, real=inputs[0].real)
            sources = [resolved.specs[id] for id in resolved.sources[node.id]]
            mode = rng is not None, rng or _IDLE, shard
            weights = self.weights[node.id]
            ctx = BindContext(inputs, output, spec, weights, own, *mode, sources, bound.carried)
            calls = node.layer.bind(ctx)
            if calls.fed:
                held = output.data.reshape(shard.size, *resolved.data.inputs[calls.fed].held)
                fed = bound.fed.setdefault(calls.fed, replace(output, data=held))
                data = fed.data.reshape(output.data.shape)
                output = replace(fed, data=data, gradient=output.gradient)
                bound.forward += spans_of(output)
            bound.touched |= {(node.id, name): rows for name, rows in calls.touched.items()}
            bound.values[node.id], bound.shown[node.id] = output, calls.shown
            bound.forward += _on_clear_padding(calls.forward, inputs)
            backward.append((node.id, _on_clear_padding(calls.backward, [output])))

        for id, layer_calls in reversed(backward):
            joined = bound.values[id].gradient
            if id in branches and joined is not None:
                bound.backward += total(branches[id], joined)
            bound.backward += layer_calls
        return bound

    def _value(self, spec: TensorSpec, size: int, learns: bool) -> Tensor:
        data = spec.buffer(size, self.dtype)
        if spec.kind == "sparse":  # room for full rows, of which only the part in use takes memory
            entries = SparseIndices(np.zeros(size + 1, np.int64), np.zeros(data.size, np.int32))
            return Tensor(data, None, entries=entries)
        gradient = spec.buffer(size, self.dtype) if learns and spec.kind == "dense" else None
        if spec.ragged:
            return Tensor(data, gradient, np.zeros(size, np.int64), Spans.room_for(size))
        return Tensor(data, gradient)


_IDLE = np.random.default_rng(0)  # layers draw nothing outside training
