"""How wrong the outputs y are against the targets t, summed over one example's outputs:

    squared         (y - t)² / 2
    absolute        |y - t|
    cross-entropy   -t log y among competing classes, and also -(1 - t) log(1 - y) for yes or no

Where a target is softened, the least cross-entropy that it allows is subtracted, so that a perfect
answer always scores 0. A batch's error is the mean over its examples, or over their steps, each
times its weight. Those of weight 0, or with the class index -1, are not counted.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from nnsim.engine.activations import EDGE, HALF, ONE, ZERO
from nnsim.engine.shards import Shard
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Call, as_flat, formula, kernel
from nnsim.tensors import Array, TensorSpec, by_last_axis

Name = Literal["auto", "squared", "absolute", "cross-entropy"]
SQUARED, ABSOLUTE, COMPETING, YES_OR_NO = range(4)


@formula
def _error_and_slope(y: Any, t: Any, which: int) -> tuple[Any, Any]:
    if which == SQUARED:
        return HALF * (y - t) * (y - t), y - t
    if which == ABSOLUTE:
        return abs(y - t), ONE if y > t else -ONE if y < t else ZERO
    error, slope = ZERO, ZERO
    if t > 0:
        error -= t * np.log(y / t)
        slope -= t / y
    if t < 1 and which == YES_OR_NO:
        error -= (ONE - t) * np.log((ONE - y) / (ONE - t))
        slope += (ONE - t) / (ONE - y)
    return error, slope


@formula
def curvature(y: Any, which: int) -> Any:
    """How sharply the error curves at an output, on average over the targets that y expects."""
    if which == COMPETING:
        return ONE / y
    return ONE / (y * (ONE - y)) if which == YES_OR_NO else ONE


@kernel
def _compare(
    outputs: Array,
    targets: Array,
    weights: Array,
    formulas: Array,
    count: Array,
    gradient: Array,
    tally: Array,
) -> None:
    total, counted = 0.0, 0
    for i in range(len(outputs)):
        if weights[i] == 0:
            gradient[i].fill(0)
            continue
        share = outputs.dtype.type(weights[i] / count[0])
        for j in range(len(formulas)):
            error, slope = _error_and_slope(outputs[i, j], targets[i, j], formulas[j])
            total += weights[i] * error
            gradient[i, j] = slope * share
        counted += 1
    tally[0] += total
    tally[1] += counted


@kernel
def _compare_with_classes(
    outputs: Array,
    classes: Array,
    weights: Array,
    formulas: Array,
    count: Array,
    gradient: Array,
    tally: Array,
) -> None:
    """The target is 1 at the class's index and 0 elsewhere."""
    total, counted = 0.0, 0
    gradient.fill(0)
    for i in range(len(outputs)):
        right = classes[i, 0]
        if weights[i] == 0 or right < 0:
            continue
        share = outputs.dtype.type(weights[i] / count[0])
        # Among competing classes, only the right one's chance is in the formula.
        start, stop = (right, right + 1) if formulas[right] == COMPETING else (0, len(formulas))
        for j in range(start, stop):
            error, slope = _error_and_slope(outputs[i, j], ONE if j == right else ZERO, formulas[j])
            total += weights[i] * error
            gradient[i, j] = slope * share
        counted += 1
    tally[0] += total
    tally[1] += counted


@kernel
def _count(weights: Array, count: Array) -> None:
    count[0] = 0
    for i in range(len(weights)):
        count[0] += weights[i] != 0


class Loss:
    """A formula for each output. Auto is cross-entropy for classes and squared for the rest.

    A number whose median is asked for gets the absolute loss instead.
    """

    def __init__(self, name: Name, output: TensorSpec, target: TensorSpec) -> None:
        """Raises `NnsimError` if the output or the target does not suit the loss."""
        width, self._indexed = output.shape[-1], target.kind == "ids"
        classes, probs = np.zeros(width, bool), np.full(width, SQUARED, np.int64)
        for start, stop in target.probs:
            classes[start:stop] = True
        for start, stop in output.probs:
            probs[start:stop] = YES_OR_NO if stop - start == 1 else COMPETING

        if name in ("squared", "absolute"):
            self.formulas = np.full(width, SQUARED if name == "squared" else ABSOLUTE, np.int64)
            return
        if name == "cross-entropy" and not classes.any():
            raise NnsimError("Cross-entropy is for classes. For a number, use squared error.")
        if name == "cross-entropy" and (probs[classes] == SQUARED).any():
            raise NnsimError(
                "Cross-entropy needs probabilities: set the output's activation to auto, sigmoid "
                "or softmax, or use squared error."
            )
        self.formulas = np.where(classes, probs, SQUARED)
        self.formulas[list(target.medians)] = ABSOLUTE

    def bind(self, outputs: Array, targets: Array, gradient: Array, tally: Array) -> Call:
        """Writes dL/d(output), and adds (summed error, examples) to the two-number `tally`."""
        whole = Shard.whole(len(outputs))
        return self.bind_shard(outputs, targets, None, gradient, tally, whole)[0]

    def bind_shard(
        self,
        outputs: Array,
        targets: Array,
        weights: Array | None,
        gradient: Array,
        tally: Array,
        shard: Shard,
    ) -> list[Call]:
        """The same for a part of a batch, with a weight for each example or step, if given."""
        outputs, gradient = by_last_axis(outputs), by_last_axis(gradient)
        count, calls = np.array([len(outputs) / shard.share]), []
        if weights is None:
            weights = np.ones(len(outputs), outputs.dtype)
        else:
            calls = [_count.bind(as_flat(weights), count), *shard.pooling(count)]
        compare = _compare_with_classes if self._indexed else _compare
        given = outputs, targets.reshape(len(outputs), -1, copy=False), as_flat(weights)
        return [*calls, compare.bind(*given, self.formulas, count, gradient, tally)]

    def gauge(self, outputs: Array, targets: Array, weights: Array | None) -> Callable[[], float]:
        """Gives the mean error of what these arrays hold whenever it is called."""
        tally, whole = np.zeros(2), Shard.whole(len(outputs))
        calls = self.bind_shard(outputs, targets, weights, np.empty_like(outputs), tally, whole)

        def mean_error() -> float:
            tally.fill(0)
            for call in calls:
                call()
            return float(tally[0] / max(tally[1], 1))

        return mean_error

    def __call__(self, outputs: Array, targets: Array, weights: Array | None = None) -> float:
        """The mean error."""
        return self.gauge(outputs, targets, weights)()

    def of_average(self, targets: Array, weights: Array | None = None) -> float:
        """The error of giving the average target as the answer to everything."""
        width = len(self.formulas)
        rows = as_flat(targets) if self._indexed else by_last_axis(targets)
        shares = np.ones(len(rows)) if weights is None else as_flat(weights)
        counted = (shares != 0) & (rows >= 0 if self._indexed else True)
        if not counted.any():
            return 0.0
        rows, shares = rows[counted], shares[counted]
        sums = np.bincount(rows, shares, width) if self._indexed else shares @ rows
        average = (sums / shares.sum()).astype(np.float32)
        is_chance = self.formulas >= COMPETING
        average[is_chance] = average[is_chance].clip(EDGE, 1 - EDGE)
        return self(np.tile(average, (len(rows), 1)), rows, shares.astype(np.float32))
