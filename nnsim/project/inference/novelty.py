"""Novelty detection: telling when an example is unfamiliar, unlike all that a network learnt.

Two signs are watched, for every kind of data: the last hidden layer's sums lie far from those of
every class (by Mahalanobis distance), or no output neuron responds strongly. How far is too far is
set by examples that were held out of training.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from math import log
from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.tables.examples import TableExamples
from nnsim.data.targets import ClassTarget
from nnsim.engine.inference import Inference
from nnsim.engine.network import BoundNetwork, Network
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Examples, Rows

NOVEL = "I have not seen anything like this."
FALSE_ALARMS = 0.015  # the share of ordinary examples that each sign may flag
_WIDEST = 512  # wider layers are folded to this
_MOST_FITTED = 5000
_FEWEST_HELD_OUT = 30
_FOLDS = 5
_Bound = tuple[Inference, Array, Array, Array]  # with the outputs, hidden values and sums it fills


class Activations(NamedTuple):
    """What a network made of some examples, one row each."""

    outputs: Array
    hidden: Array
    sums: Array  # of the output neurons


def _watched(resolved: ResolvedGraph) -> str:
    """The node before the output, looking back past those that only pass values on."""
    id = resolved.sources[resolved.graph.output.id][0]
    while not resolved.parameters[id] and len(sources := resolved.sources[id]) == 1:
        if resolved.specs[sources[0]].shape != resolved.specs[id].shape:
            break
        id = sources[0]
    # Words or letters that go straight into the output have no hidden values.
    return id if resolved.specs[id].kind == "dense" else resolved.graph.output.id


def buffers(resolved: ResolvedGraph, bound: BoundNetwork) -> tuple[Array, Array]:
    """Those of a pass that hold the hidden values, and the output's sums."""
    id, output = _watched(resolved), resolved.graph.output.id
    return bound.shown[id].get("sums", bound.values[id].data), bound.shown[output]["sums"]


def activations_of(
    resolved: ResolvedGraph, outputs: Array, hidden: Array, sums: Array
) -> Activations:
    hidden = hidden.reshape(len(hidden), -1)
    if hidden.shape[1] > _WIDEST:
        starts = np.arange(_WIDEST) * hidden.shape[1] // _WIDEST
        hidden = np.add.reduceat(hidden, starts, axis=1)
    id = _watched(resolved)
    of_pictures = any(resolved.specs[source].is_picture for source in resolved.sources[id])
    if of_pictures and not resolved.weight_count(id):
        # Pooled maps all fade together on a foreign picture, which would put it near every class.
        hidden = hidden / (np.linalg.norm(hidden, axis=1, keepdims=True) + 1e-6)
    return Activations(outputs, hidden, sums)


def record(
    network: Network, examples: Examples, rows: Rows, on_progress: OnProgress = silent
) -> Iterator[Activations]:
    """In stretches of rows, so that the hidden values never take much memory."""
    resolved = network.resolved
    step = max(2**17 // resolved.specs[_watched(resolved)].size, 256)
    for start in range(0, len(rows), step):
        inference, *values = _bound(network, examples, rows[start : start + step])
        for fraction in inference.pieces():
            on_progress("Answering", (start + fraction * len(inference.rows)) / len(rows))
        yield activations_of(resolved, *values)


def _bound(network: Network, examples: Examples, rows: Rows) -> _Bound:
    inference = Inference(network, examples, rows, targets=False)
    watched, output = _watched(network.resolved), network.resolved.graph.output.id
    kept = inference.keep(watched, "sums" if "sums" in inference.passes[0].shown[watched] else None)
    return inference, inference.outputs, kept, inference.keep(output, "sums")


class ActivationRecorder:
    """`record` for one network. Binding takes longer than answering one row, so that is kept."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._may_keep = not network.resolved.precomputed()  # precomputed layers cache each example
        self._idle: list[tuple[TableExamples, _Bound]] = []

    def __reduce__(self) -> tuple[type["ActivationRecorder"], tuple[Network]]:
        """A copy binds anew, since bound calls hold addresses."""
        return ActivationRecorder, (self._network,)

    def __call__(
        self, examples: Examples, rows: Rows, on_progress: OnProgress
    ) -> Iterable[Activations]:
        lone = len(examples) == len(rows) == 1
        if not (lone and self._may_keep and isinstance(examples, TableExamples)):
            return record(self._network, examples, rows, on_progress)
        try:
            own, bound = self._idle.pop()  # each thread takes its own
            if own.hot.shape != examples.hot.shape:  # another number of tags
                raise IndexError
        except IndexError:
            own = deepcopy(examples)
            bound = _bound(self._network, own, rows)
        own.overwrite(examples)
        inference, *values = bound
        inference.run()
        activations = activations_of(self._network.resolved, *(each.copy() for each in values))
        self._idle.append((own, bound))
        return [activations]


class NoveltyDetector(NamedTuple):
    whitening: Array  # (hidden, hidden): makes the variance within classes the same every way
    centres: Array  # (classes, hidden), whitened
    middle: Array  # (hidden,), taken off first
    limits: Array  # for the two signs

    def signs(self, activations: Activations) -> Array:
        """(examples, 2), each higher the more novel the example."""
        with np.errstate(all="ignore"):
            points = (activations.hidden - self.middle) @ self.whitening
            nearest = ((self.centres**2).sum(axis=1) - 2 * points @ self.centres.T).min(axis=1)
            distances = np.sqrt(np.maximum((points**2).sum(axis=1) + nearest, 0))
            weakness = activations.sums.mean(axis=1) - activations.sums.max(axis=1)
        return np.stack([distances, weakness], axis=1)

    def is_novel(self, activations: Activations) -> Array:
        return np.asarray(~(self.signs(activations) <= self.limits).all(axis=1))

    def checked(self, resolved: ResolvedGraph) -> "NoveltyDetector":
        """For one that was read from a file."""
        width = _WIDEST if resolved.fault else min(resolved.specs[_watched(resolved)].size, _WIDEST)
        shapes = self.whitening.shape, self.centres.shape[1:], self.middle.shape, self.limits.shape
        if shapes != ((width, width), (width,), (width,), (2,)) or not len(self.centres):
            raise ValueError("the novelty detector does not fit its network")
        return self


def fit_novelty(
    network: Network, prepared: Prepared, on_progress: OnProgress = silent
) -> NoveltyDetector | None:
    """None where the network's values are not finite, or say nothing of this kind of data."""
    if not prepared.encoding.judges_strangeness:
        return None

    def sample(rows: Rows) -> tuple[Rows, Activations]:
        rows = rows[:: len(rows) // _MOST_FITTED + 1]
        pieces = record(network, prepared.encoded.examples, rows, on_progress)
        return rows, Activations(*map(np.concatenate, zip(*pieces, strict=True)))

    parts, targets = prepared.parts, prepared.encoding.targets
    rows, training = sample(parts.training)
    if not all(np.isfinite(values).all() for values in training):
        return None
    by_class = len(targets) == 1 and isinstance(targets[0], ClassTarget)
    classes = prepared.truths[0][rows] if by_class else np.zeros(len(rows))
    novelty = _fit_gaussians(training.hidden, classes)
    own = novelty.signs(training)

    held_out = np.concatenate([parts.validation, parts.test])
    enough = len(held_out) >= _FEWEST_HELD_OUT
    witnesses = [own, *([novelty.signs(sample(held_out)[1])] if len(held_out) else [])]
    if not enough and len(rows) > 2:
        # Each fifth also stands in as held out, though the network has seen it.
        crossed, folds = own.copy(), np.arange(len(rows)) % _FOLDS
        for fold in np.unique(folds):
            rest = _fit_gaussians(training.hidden[folds != fold], classes[folds != fold])
            crossed[folds == fold] = rest.signs(training)[folds == fold]
        witnesses.append(crossed)
    limits = np.max([[_limit(sign) for sign in signs.T] for signs in witnesses], axis=0) + 1e-2
    # Between two classes a weak response is mere doubt, and for numbers it means nothing.
    if not (enough and by_class and training.sums.shape[1] > 2):
        limits[1] = np.inf
    return novelty._replace(limits=limits)


def _fit_gaussians(hidden: Array, classes: Array) -> NoveltyDetector:
    middle = hidden.mean(axis=0, dtype=np.float64).astype(np.float32)
    points, codes = hidden - middle, np.unique(classes, return_inverse=True)[1]
    scale = float(np.ptp(points)) or 1.0
    points /= scale  # so that float32 holds the squares
    variance = float(np.vdot(points, points)) / points.size
    # The fewer the examples for the width, the less their own covariance is trusted.
    ridge = (1e-3 + points.shape[1] / len(points) / 10) * variance + 1e-8 / scale**2
    centres = np.array([points[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    for code, centre in enumerate(centres):
        points[codes == code] -= centre  # what is left is the variation within classes
    values, vectors = np.linalg.eigh((points.T @ points).astype(np.float64) / len(points))
    whitening = vectors / np.sqrt(values.clip(0) + ridge)
    arrays = whitening / scale, centres @ whitening, middle, np.zeros(2)
    return NoveltyDetector(*(np.ascontiguousarray(array, np.float32) for array in arrays))


def _limit(values: Array) -> float:
    """What only `FALSE_ALARMS` of further examples should pass.

    A new example beats the k-th highest of n with probability k / (n + 1). Where even the highest
    is beaten too often, the tail is taken to go on falling exponentially.
    """
    ordered = np.sort(values)
    allowed = FALSE_ALARMS * (len(values) + 1)
    if allowed >= 1:
        return float(ordered[-int(allowed)])
    upper = ordered[len(values) // 2 :]
    return float(ordered[-1] - log(allowed) * (upper - np.median(ordered)).mean())
