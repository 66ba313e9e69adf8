"""Loss functions: how far the outputs y are from the targets t, summed over one example's outputs:

    squared         (y - t)² / 2
    absolute        |y - t|
    cross-entropy   -t log y among competing classes, and also -(1 - t) log(1 - y) for yes or no

With label smoothing, the least cross-entropy that a target allows is subtracted, so that a perfect
answer always scores 0. A batch's loss is the mean over its examples, or over their steps, each
times its weight. Those of weight 0, or with the class index -1, are not counted, nor is a
target that is NaN.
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
def _loss_and_derivative(y: Any, t: Any, which: int) -> tuple[Any, Any]:
    if which == SQUARED:
        return HALF * (y - t) * (y - t), y - t
    if which == ABSOLUTE:
        return abs(y - t), ONE if y > t else -ONE if y < t else ZERO
    loss, dl_dy = ZERO, ZERO
    if t > 0:
        loss -= t * np.log(y / t)
        dl_dy -= t / y
    if t < 1 and which == YES_OR_NO:
        loss -= (ONE - t) * np.log((ONE - y) / (ONE - t))
        dl_dy += (ONE - t) / (ONE - y)
    return loss, dl_dy


@formula
def curvature(y: Any, which: int) -> Any:
    """How sharply the loss curves at an output, on average over the targets that y expects."""
    if which == COMPETING:
        return ONE / y
    return ONE / (y * (ONE - y)) if which == YES_OR_NO else ONE


@kernel
def _compare(
    y: Array, t: Array, weights: Array, formulas: Array, count: Array, d_y: Array, tally: Array
) -> None:
    total, counted = 0.0, 0
    for i in range(len(y)):
        if weights[i] == 0:
            d_y[i].fill(0)
            continue
        share = y.dtype.type(weights[i] / count[0])
        for j in range(len(formulas)):
            if np.isnan(t[i, j]):
                d_y[i, j] = 0
                continue
            loss, dl_dy = _loss_and_derivative(y[i, j], t[i, j], formulas[j])
            total += weights[i] * loss
            d_y[i, j] = dl_dy * share
        counted += 1
    tally[0] += total
    tally[1] += counted


@kernel
def _compare_with_classes(
    y: Array, t: Array, weights: Array, formulas: Array, count: Array, d_y: Array, tally: Array
) -> None:
    """`t` holds each class's index, which stands for a one-hot target."""
    total, counted = 0.0, 0
    d_y.fill(0)
    for i in range(len(y)):
        right = t[i, 0]
        if weights[i] == 0 or right < 0:
            continue
        share = y.dtype.type(weights[i] / count[0])
        # Among competing classes, only the right one's probability is in the formula.
        start, stop = (right, right + 1) if formulas[right] == COMPETING else (0, len(formulas))
        for j in range(start, stop):
            loss, dl_dy = _loss_and_derivative(y[i, j], ONE if j == right else ZERO, formulas[j])
            total += weights[i] * loss
            d_y[i, j] = dl_dy * share
        counted += 1
    tally[0] += total
    tally[1] += counted


@kernel
def _count(weights: Array, count: Array) -> None:
    count[0] = 0
    for i in range(len(weights)):
        count[0] += weights[i] != 0


def mean_of(tally: Array) -> float:
    """A tally is (summed loss, examples)."""
    return float(tally[0] / max(tally[1], 1))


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
        """Writes dL/d(output), and adds (summed loss, examples) to the two-number `tally`."""
        whole = Shard.whole(len(outputs))
        return self.bind_shard(outputs, targets, None, gradient, tally, whole)[0]

    def bind_shard(
        self, y: Array, t: Array, weights: Array | None, d_y: Array, tally: Array, shard: Shard
    ) -> list[Call]:
        """The same for a part of a batch, with a weight for each example or step, if given."""
        y, d_y = by_last_axis(y), by_last_axis(d_y)
        count, calls = np.array([len(y) / shard.share]), []
        if weights is None:
            weights = np.ones(len(y), y.dtype)
        else:
            calls = [_count.bind(as_flat(weights), count), *shard.pooling(count)]
        compare = _compare_with_classes if self._indexed else _compare
        given = y, t.reshape(len(y), -1, copy=False), as_flat(weights)
        return [*calls, compare.bind(*given, self.formulas, count, d_y, tally)]

    def meter(self, outputs: Array, targets: Array, weights: Array | None) -> Callable[[], float]:
        """Gives the mean loss of what these arrays hold whenever it is called."""
        tally, whole = np.zeros(2), Shard.whole(len(outputs))
        calls = self.bind_shard(outputs, targets, weights, np.empty_like(outputs), tally, whole)

        def mean_loss() -> float:
            tally.fill(0)
            for call in calls:
                call()
            return mean_of(tally)

        return mean_loss

    def __call__(self, outputs: Array, targets: Array, weights: Array | None = None) -> float:
        """The mean loss."""
        return self.meter(outputs, targets, weights)()

    def of_average(self, targets: Array, weights: Array | None = None) -> float:
        """The loss of giving the average target as the answer to everything."""
        width = len(self.formulas)
        rows = as_flat(targets) if self._indexed else by_last_axis(targets)
        shares = np.ones(len(rows)) if weights is None else as_flat(weights)
        counted = (shares != 0) & (rows >= 0 if self._indexed else True)
        if not counted.any():
            return 0.0
        rows, shares = rows[counted], shares[counted]
        totals = shares.sum()
        if not self._indexed and np.isnan(rows).any():
            totals = np.maximum(shares @ ~np.isnan(rows), 1e-30)
        sums = np.bincount(rows, shares, width) if self._indexed else shares @ np.nan_to_num(rows)
        average = (sums / totals).astype(np.float32)
        is_prob = self.formulas >= COMPETING
        average[is_prob] = average[is_prob].clip(EDGE, 1 - EDGE)
        return self(np.tile(average, (len(rows), 1)), rows, shares.astype(np.float32))
