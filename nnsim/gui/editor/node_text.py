"""What a node says, as a value, so that a node is repainted only when its text differs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nnsim.engine.graph import Node
from nnsim.engine.layer import Layer
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.tensors import Array

LOOSE = "Not used yet. Drag it onto a link."
UNUSED = "Not used: it does not lead to the output."


@dataclass(frozen=True)
class NodeText:
    kind: str
    title: str
    subtitle: str
    weights: int = 0
    fault: str = ""
    unused: str = ""  # why, if it is
    takes_input: bool = True
    gives_output: bool = True
    feedback: bool = False

    @property
    def note(self) -> str:
        return self.fault or self.unused

    @property
    def has_picture(self) -> bool:
        return self.weights > 0 and not self.note


def text_of(node: Node, resolved: ResolvedGraph, names: Mapping[str, str]) -> NodeText:
    """`names` has the data's name for the "first" place and the target's for the "last"."""
    layer = node.layer
    unused = node.id in resolved.unused and layer.place == "hidden"
    # That nothing leads into a layer just put down is no mistake yet.
    waiting = unused and not resolved.sources[node.id]
    loose = waiting and not resolved.graph.targets(node.id)
    return NodeText(
        kind=layer.kind,
        title=layer.title,
        subtitle=" · ".join(filter(None, (names.get(layer.place), layer.summary()))),
        weights=resolved.weight_count(node.id),
        fault="" if waiting else resolved.faults.get(node.id, ""),
        unused=(LOOSE if loose else UNUSED) if unused else "",
        takes_input=layer.place != "first",
        gives_output=layer.place != "last",
        feedback=layer.feedback,
    )


def description(layer: type[Layer]) -> str:
    """The layer's docstring, with its lines joined so that it can be wrapped afresh."""
    return "\n\n".join(" ".join(part.split()) for part in (layer.__doc__ or "").split("\n\n"))


def weight_sample(
    layer: Layer, weights: Mapping[str, Array] | None, rows: int, columns: int
) -> Array | None:
    """The layer's picture, thinned to at most this size, with most values within ±1."""
    picture = layer.picture(weights) if weights else None
    if picture is None:
        return None
    if layer.tiled:  # thinning would cut through its tiles
        return scaled(picture)
    if picture.shape[1] == 1:  # the space for it is wide
        picture = picture.T
    down, across = -(-picture.shape[0] // rows), -(-picture.shape[1] // columns)
    return scaled(np.nan_to_num(picture[::down, ::across], posinf=0, neginf=0))


def scaled(picture: Array) -> Array:
    """With most values within ±1. Gaps stay NaN."""
    sample = picture.astype(np.float64)
    # Scaling by the largest weight alone would let one outlier bleach the rest.
    sizes = np.abs(sample[np.isfinite(sample)])
    limit = min(sizes.max(), 3 * sizes.mean()) if sizes.size else 0
    return np.asarray(sample / (limit or 1.0))


def same_sample(first: Array | None, second: Array | None) -> bool:
    if first is None or second is None:
        return first is second
    return np.array_equal(first, second, equal_nan=True)
