"""Edits of single weights and neurons, and networks that are built with no data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Encoding, Prepared
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import NumberFeature
from nnsim.data.targets import NumberTarget
from nnsim.engine.activations import Name
from nnsim.engine.graph import Graph
from nnsim.engine.init_from_data import init_from_examples
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.network import Network, Weights, fitting
from nnsim.engine.overrides import NO_OVERRIDES, WeightMasks, WeightOverrides
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project.model import Model
from nnsim.project.pretrained import given_weights
from nnsim.project.project import BY_HAND, Checkpoint, Project
from nnsim.tensors import Array

LARGEST = 1e6  # of a weight that is typed
MOST_NAMES = 64


class WeightIndex(NamedTuple):
    """Where one weight is."""

    node: str
    name: str
    at: tuple[int, ...]

    def of(self, weights: Weights) -> float:
        return float(weights[self.node][self.name][self.at])


def network_of(project: Project, resolved: ResolvedGraph, weights: Weights) -> Network:
    """A layer that lacks `weights` has the initial weights that Train would give it."""
    weights = {**weights, **given_weights(resolved.checked(), project.weights)}
    return Network(resolved, weights, project.training.seed, overrides=project.overrides)


def current(project: Project, resolved: ResolvedGraph, prepared: Prepared | None = None) -> Weights:
    """The project's weights or, before training, those that Train starts from.

    With `prepared`, initial weights that come from the data are there too, which may take a while.
    """
    network = network_of(project, resolved, project.weights)
    if prepared is not None:
        examples, rows = prepared.encoded.examples, prepared.parts.training
        for id in network.unfitted:
            for _ in init_from_examples(network, id, examples, rows, project.training.seed):
                pass
    return network.snapshot()


def encoding_of(project: Project, prepared: Prepared | None) -> Encoding | None:
    """The one that goes with the current weights."""
    if project.checkpoint:
        encoding = project.checkpoint.model.encoding
        if prepared is None or encoding.specs == prepared.encoding.specs:
            return encoding
    return prepared.encoding if prepared else None


class WeightEditor:
    """A project as the user sees it. Each edit gives a new project, whose weights are no run's."""

    def __init__(
        self, project: Project, prepared: Prepared | None, live: Weights | None = None
    ) -> None:
        """`live` are the weights on show, where they are not the project's own."""
        encoding = encoding_of(project, prepared)
        if encoding is None:
            raise NnsimError("There is no data yet, so the network has no weights.")
        self._project, self._encoding = project, encoding
        self.resolved = resolve(project.graph, encoding.specs)
        self.weights = network_of(project, self.resolved, live or project.weights).snapshot()
        checkpoint = project.checkpoint
        self._before_refit = fitting(self.resolved, (checkpoint and checkpoint.before_refit) or {})
        # What was learnt from other examples must not pass for learnt from these.
        source = checkpoint or prepared
        self._fingerprint = source.fingerprint if source else ""

    def set(self, place: WeightIndex, value: float) -> Project:
        if not abs(value) <= LARGEST:  # also true of NaN
            raise NnsimError(f"A weight is a number from −{LARGEST:,.0f} to {LARGEST:,.0f}.")
        return self._put(place, value, is_pinned(self._project.overrides, self.weights, place))

    def freeze(self, place: WeightIndex, pinned: bool = True) -> Project:
        return self._put(place, place.of(self.weights), pinned)

    def cut(self, place: WeightIndex) -> Project:
        return self._put(place, 0.0, True)

    def step(self, before: Weights, after: Weights) -> Project:
        """With the changes of one learning step. Like a run, it leaves the start as it is."""

        def moved(weights: Weights) -> Weights:
            return {
                id: {n: after[id][n] + (each - before[id][n]) for n, each in own.items()}
                for id, own in weights.items()
            }

        return self._with(moved, self._project.overrides)

    def forget(self) -> Project:
        """Nothing is pinned, and Train starts from fresh weights again."""
        return replace(self._project, overrides=NO_OVERRIDES)

    def add_neuron(self, id: str) -> Project:
        """Its outgoing weights are 0, so that the answers stay as they are."""
        return self._resized(id, self._units(id), 1)

    def remove_neuron(self, id: str, unit: int) -> Project:
        if self._units(id) == 1:
            raise NnsimError("A layer needs a neuron. Delete the layer in the Network tab.")
        return self._resized(id, unit, -1)

    def _units(self, id: str) -> int:
        if not can_resize(self.resolved, id):
            raise NnsimError("This layer's size follows the data or its settings.")
        return int(self.resolved.graph.node(id).layer.model_dump()["units"])

    def _put(self, place: WeightIndex, value: float, pinned: bool) -> Project:
        def put(arrays: WeightMasks, value: float) -> WeightMasks:
            shape = self.weights[place.node][place.name].shape
            own = dict(arrays.get(place.node, {}))
            old = own.get(place.name)
            fits = old is not None and old.shape == shape
            own[place.name] = np.array(old) if fits else np.full(shape, np.nan, np.float32)
            own[place.name][place.at] = value
            return {**arrays, place.node: own}

        overrides = self._project.overrides
        pins = _marked(put(overrides.pinned, value if pinned else np.nan))
        overrides = WeightOverrides(put(overrides.initial, value), pins)
        return self._with(lambda weights: put(weights, value), overrides)

    def _resized(self, id: str, unit: int, by: int) -> Project:
        project, old = self._project, self.resolved
        layer = old.graph.node(id).layer.changed(units=self._units(id) + by)
        new = resolve(old.graph.with_layer(id, layer), old.data).checked()
        fresh = Network(new, given_weights(new, self.weights), project.training.seed).weights
        positions = _positions(old, new, id, unit)

        def resized(arrays: WeightMasks, masks: bool = False) -> WeightMasks:
            def one(node: str, name: str, array: Array) -> Array:
                wanted = fresh[node][name]
                if array.shape == wanted.shape:
                    return array
                outgoing = array.ndim > 1 and (node != id or name in ("feedback", "readout"))
                filling = np.full_like(wanted, np.nan if masks else 0)
                return _spliced(array, filling if masks or outgoing else wanted, positions[node])

            return {
                node: {
                    name: one(node, name, array)
                    for name, array in own.items()
                    if name in self.weights[node] and array.shape == self.weights[node][name].shape
                }
                for node, own in arrays.items()
                if node in self.weights
            }

        overrides = project.overrides.mapped(lambda masks: resized(masks, True))
        first = network_of(project, old, {}).weights[id]
        if all(np.array_equal(array, self.weights[id][name]) for name, array in first.items()):
            # These are still the initial weights, which a draw in the new size would all change.
            kept = {n: own for n, own in resized(self.weights).items() if n in positions}
            overrides = replace(overrides, initial={**overrides.initial, **kept})
        return self._with(resized, overrides, new.graph)

    def _with(
        self,
        change: Callable[[Weights], Weights],
        overrides: WeightOverrides,
        graph: Graph | None = None,
    ) -> Project:
        graph = graph or self._project.graph
        model = Model(self._encoding, graph, change(self.weights))
        before_refit = (
            change({**self.weights, **self._before_refit}) if self._before_refit else None
        )
        checkpoint = Checkpoint(model, self._fingerprint, BY_HAND, before_refit)
        return replace(self._project, graph=graph, checkpoint=checkpoint, overrides=overrides)


def is_pinned(overrides: WeightOverrides, weights: Weights, place: WeightIndex) -> bool:
    masks = overrides.pinned.get(place.node, {}).get(place.name)
    fits = masks is not None and masks.shape == weights[place.node][place.name].shape
    return fits and not np.isnan(place.of(overrides.pinned))


def can_resize(resolved: ResolvedGraph, id: str) -> bool:
    layer = resolved.graph.node(id).layer
    fields = layer.model_dump()
    return layer.place == "hidden" and "units" in fields and fields.get("sized_by") != "target"


def _marked(masks: WeightMasks) -> WeightMasks:
    """Without the arrays that mark nothing."""
    kept = {
        id: {name: array for name, array in own.items() if not np.isnan(array).all()}
        for id, own in masks.items()
    }
    return {id: own for id, own in kept.items() if own}


def _positions(old: ResolvedGraph, new: ResolvedGraph, id: str, unit: int) -> dict[str, int]:
    """For each node that the neuron's output reaches unweighted, where among its inputs it is."""
    positions = {id: unit}
    for node in old.order:
        start, sources = 0, old.sources[node.id]
        widths = [old.specs[source].shape[-1] for source in sources]
        for source, width in zip(sources, widths, strict=True):
            if old.specs[source] != new.specs[source]:
                if node.id in positions:
                    raise NnsimError("This layer reaches another twice. Set its Units instead.")
                positions[node.id] = start + positions[source]
            start += width
    return positions


def _spliced(array: Array, filling: Array, position: int) -> Array:
    """In the shape of `filling`, with one more or one fewer along each axis that differs.

    An axis may hold the neurons several times over, once for each gate or step.
    """
    kept, into = [], []
    for old, new in zip(array.shape, filling.shape, strict=True):
        longer, shorter = np.arange(max(old, new)), np.arange(min(old, new))
        if old != new:
            longer = np.delete(longer, longer.reshape(abs(old - new), -1)[:, position])
        kept.append(longer if old > new else shorter)
        into.append(shorter if old > new else longer)
    spliced = filling.copy()
    spliced[np.ix_(*into)] = array[np.ix_(*kept)]
    return spliced


def new_network(
    inputs: Sequence[str],
    outputs: Sequence[str],
    hidden: int = 0,
    activation: Name = "step",
    values: Sequence[float] = (),
) -> Project:
    """Plain numbers in and out, and every weight 0. `values` are the inputs that it opens with."""
    names = [*inputs, *outputs]
    if not inputs or not outputs:
        raise NnsimError("Name at least one input and one output.")
    if len(names) > MOST_NAMES:
        raise NnsimError(f"A network built by hand has at most {MOST_NAMES} inputs and outputs.")
    if len({name.casefold() for name in names}) < len(names):
        raise NnsimError("Each input and output needs a name of its own.")
    plain = {"offset": 0, "scale": 1}
    bounds = {"lowest": 0, "highest": 1, "fitted": False}
    columns = {name: ColumnSettings(name=name, scaling="none") for name in names}
    encoding = TableEncoding.checked(
        features=[
            NumberFeature.checked(column=columns[name], typical=value, **plain, **bounds)
            for name, value in zip(inputs, values or [1] * len(inputs), strict=True)
        ],
        targets=[NumberTarget.checked(name=name, mean=0, **plain) for name in outputs],
        target_columns=[columns[name].changed(role="target") for name in outputs],
        names=names,
        had_header=True,
    )
    layers = [Dense(units=hidden, activation=activation)] if hidden else []
    graph = Graph.chain(layers, Output(activation=activation))
    weights = {
        id: {name: np.zeros(param.shape, np.float32) for name, param in params.items()}
        for id, params in resolve(graph, encoding.specs).parameters.items()
        if params
    }
    checkpoint = Checkpoint(Model(encoding, graph, weights), "", BY_HAND)
    return Project(None, graph, Training(rule=Sgd(rate=0.1)), checkpoint=checkpoint)
