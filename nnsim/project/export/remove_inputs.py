"""A trained model with some of its inputs taken away, together with their weights."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import NumberFeature
from nnsim.data.text.encoding import TextEncoding
from nnsim.data.text.examples import COLUMNS_INPUT
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.input import Input
from nnsim.engine.overrides import WeightMasks, WeightOverrides
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.errors import NnsimError
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT, Array, Rows

_Kept = tuple[Rows, int]  # where each channel was before, and how many there were
_NEW = -1  # the place of an input that the model did not have: that of an empty vocabulary


def pruned(
    model: Model, overrides: WeightOverrides, encoding: TableEncoding
) -> tuple[Model, WeightOverrides]:
    """`encoding` is the model's own, less some terms, categories or columns."""
    assert isinstance(model.encoding, TableEncoding)
    before, after = _inputs(model.encoding), _inputs(encoding)
    old, new = model.resolved, resolve(model.graph, encoding.specs).checked()
    kept = _kept(old, {name: _places(before[name], after[name]) for name in before})

    def cut(layers: WeightMasks) -> WeightMasks:
        """Layers that lead nowhere are left out."""
        return {
            id: {
                name: _taken(array, new.parameters[id][name].shape, *kept[id])
                for name, array in layers[id].items()
                if array.shape == getattr(old.parameters[id].get(name), "shape", None)
            }
            for id in kept
            if id in layers
        }

    result = Model(encoding, model.graph, cut(_with_numbers_fixed(model, encoding)))
    with suppress(ValueError):  # it no longer fits where it watched the inputs themselves
        result = replace(result, novelty=model.novelty and model.novelty.checked(new))
    return result, overrides.mapped(cut)


def _inputs(encoding: TableEncoding) -> dict[str, Sequence[Hashable]]:
    """What each channel of each of the network's inputs stands for."""
    if not isinstance(encoding, TextEncoding):
        return {MAIN_INPUT: encoding.input_names}
    if encoding.encoding == "bag":
        return {MAIN_INPUT: [*encoding.dictionary.terms, *encoding.input_names]}
    return {MAIN_INPUT: encoding.dictionary.terms, COLUMNS_INPUT: encoding.input_names}


def _places(before: Sequence[Hashable], after: Sequence[Hashable]) -> _Kept:
    """Names that repeat match in order."""
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(before):
        places.setdefault(name, []).append(place)
    return np.array([(places.get(name) or [_NEW]).pop(0) for name in after], int), len(before)


def _kept(resolved: ResolvedGraph, inputs: dict[str, _Kept]) -> dict[str, _Kept]:
    """For each node, the same for the channels that reach it."""
    reaching: dict[str, _Kept] = {}
    leaving: dict[str, _Kept] = {}
    for node in resolved.order:
        sources = [leaving[id] for id in resolved.sources[node.id]]
        if isinstance(node.layer, Input):
            own = inputs[node.layer.name]
        elif isinstance(node.layer, Concatenate):
            starts = np.cumsum([0, *(width for _, width in sources)]).tolist()
            places = [each + start for (each, _), start in zip(sources, starts, strict=False)]
            own = np.concatenate(places), starts[-1]
        else:
            own = sources[0]
        reaching[node.id] = leaving[node.id] = own
        if any(len(param.shape) > 1 for param in resolved.parameters[node.id].values()):
            width = resolved.specs[node.id].shape[-1]  # its neurons are its own
            leaving[node.id] = np.arange(width), width
    if resolved.data.mirrored:  # the outputs stand for the inputs
        reaching[resolved.graph.output.id] = inputs[MAIN_INPUT]
    return reaching


def _taken(array: Array, shape: tuple[int, ...], places: Rows, width: int) -> Array:
    """An axis that shrinks runs over the channels, once for each step of any window."""
    for axis in np.flatnonzero(np.subtract(array.shape, shape)).tolist():
        steps = array.shape[axis] // width
        if (steps * width, steps * len(places)) != (array.shape[axis], shape[axis]):
            raise NnsimError(
                "This network holds words or categories of single examples, and they cannot be "
                "taken out of it. Open its data afresh and train again."
            )
        array = array.take((width * np.arange(steps)[:, None] + places).ravel(), axis)
    return array


def _with_numbers_fixed(model: Model, encoding: TableEncoding) -> WeightMasks:
    """A number column that goes is held at its median, which the next biases take up."""
    assert isinstance(model.encoding, TableEncoding)
    staying, names = {f.column.name for f in encoding.features}, model.encoding.input_names
    values: dict[Hashable, float] = {}
    for feature in model.encoding.features:
        if isinstance(feature, NumberFeature) and feature.column.name not in staying:
            scaled = (feature.typical - feature.offset) / feature.scale
            bins = ((scaled - np.array(feature.edges[:-1])) / np.diff(feature.edges)).clip(0, 1)
            own_names = (name for name in names if name[0] == feature.column.name)
            values |= zip(own_names, [scaled, *[0] * feature.marks_missing, *bins], strict=True)
    weights, inputs = dict(model.weights), _inputs(model.encoding)
    for link in model.graph.links if values else ():
        source, own = model.graph.node(link.source).layer, weights.get(link.target, {})
        if isinstance(source, Input) and {"weights", "bias"} <= own.keys():
            row = np.array([values.get(name, 0) for name in inputs[source.name]], np.float32)
            if len(row) == len(own["weights"]):
                weights[link.target] = {**own, "bias": own["bias"] + row @ own["weights"]}
    return weights
