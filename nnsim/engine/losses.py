"""How wrong the outputs y are against the targets t, summed over one example's outputs:

    squared         (y - t)² / 2
    absolute        |y - t|
    cross-entropy   -t log y among competing classes, and also -(1 - t) log(1 - y) for yes or no

Where a target is softened, the least cross-entropy that it allows is subtracted, so that a perfect
answer always scores 0. A batch's error is the mean over its examples.
"""

from typing import Literal

import numpy as np

from nnsim.engine.activations import EDGE, HALF, ONE, ZERO
from nnsim.errors import NnsimError
from nnsim.examples import Array, Form, by_last_axis
from nnsim.kernels import Call, kernel

Name = Literal["auto", "squared", "absolute", "cross-entropy"]
SQUARED, ABSOLUTE, COMPETING, YES_OR_NO = range(4)


@kernel
def _compare(
    outputs: Array, targets: Array, formulas: Array, part: float, gradient: Array, tally: Array
) -> None:
    share = outputs.dtype.type(part / len(outputs))
    error = 0.0
    for i in range(len(outputs)):
        for j in range(len(formulas)):
            y, t = outputs[i, j], targets[i, j]
            if formulas[j] == SQUARED:
                error += HALF * (y - t) * (y - t)
                slope = y - t
            elif formulas[j] == ABSOLUTE:
                error += abs(y - t)
                slope = ONE if y > t else -ONE if y < t else ZERO
            else:
                slope = ZERO
                if t > 0:
                    error -= t * np.log(y / t)
                    slope -= t / y
                if t < 1 and formulas[j] == YES_OR_NO:
                    error -= (ONE - t) * np.log((ONE - y) / (ONE - t))
                    slope += (ONE - t) / (ONE - y)
            gradient[i, j] = slope * share
    tally[0] += error
    tally[1] += len(outputs)


class Loss:
    """A formula for each output. Auto is cross-entropy for classes and squared for the rest."""

    def __init__(self, name: Name, output: Form, target: Form) -> None:
        """Raises `NnsimError` if the output or the target does not suit the loss."""
        width = output.shape[-1]
        classes, chances = np.zeros(width, bool), np.full(width, SQUARED, np.int64)
        for start, stop in target.chances:
            classes[start:stop] = True
        for start, stop in output.chances:
            chances[start:stop] = YES_OR_NO if stop - start == 1 else COMPETING

        if name in ("squared", "absolute"):
            self._formulas = np.full(width, SQUARED if name == "squared" else ABSOLUTE, np.int64)
            return
        if name == "cross-entropy" and not classes.any():
            raise NnsimError("Cross-entropy is for classes. For a number, use squared error.")
        if name == "cross-entropy" and (chances[classes] == SQUARED).any():
            raise NnsimError(
                "Cross-entropy needs chances: set the output's activation to auto, sigmoid or "
                "softmax, or use squared error."
            )
        self._formulas = np.where(classes, chances, SQUARED)

    def bind(
        self, outputs: Array, targets: Array, gradient: Array, tally: Array, share: float = 1.0
    ) -> Call:
        """Writes dE/d(output), and adds (summed error, examples) to the two-number `tally`.

        `share` is the part of the batch that these outputs are.
        """
        outputs, targets, gradient = map(by_last_axis, (outputs, targets, gradient))
        return _compare.bind(outputs, targets, self._formulas, share, gradient, tally)

    def __call__(self, outputs: Array, targets: Array) -> float:
        """The mean error."""
        tally = np.zeros(2)
        self.bind(outputs, targets, np.empty_like(outputs), tally)()
        return float(tally[0] / tally[1])

    def of_average(self, targets: Array) -> float:
        """The error of giving the average target as the answer to everything."""
        average = by_last_axis(targets).mean(axis=0)
        is_chance = self._formulas >= COMPETING
        average[is_chance] = average[is_chance].clip(EDGE, 1 - EDGE)
        return self(np.broadcast_to(average, targets.shape).copy(), targets)
