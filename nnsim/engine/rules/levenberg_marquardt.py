"""Levenberg-Marquardt. The Jacobian J has a row d(output)/d(weights) for each example's output.

    (JᵀJ + damping × I) · change = -gradient

A change that lowers the loss is kept, and the damping falls: the next is more like Newton's.
Otherwise it is taken back and tried with more damping, which makes it a short step downhill.
For cross-entropy, each row of J is weighted by how sharply that loss curves (Gauss-Newton).
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.losses import curvature
from nnsim.engine.ops.arrays import clear
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import Learner, Rule, RuleContext
from nnsim.engine.rules.full_batch import FullBatchLearner, why_not_full_batch
from nnsim.engine.shards import Shard
from nnsim.jit.kernels import Program, aligned, as_flat, kernel
from nnsim.settings import setting
from nnsim.tensors import Array, Rows

MOST_WEIGHTS = 3000
MOST_WORK = 1e11  # multiply-adds for JᵀJ: an epoch of seconds, which Stop has to wait for
ROWS_AT_ONCE = 512  # of J
LEAST_DAMPING = 1e-12


class LevenbergMarquardt(Rule):
    """Uses the curvature of the loss over all the examples, and needs very few epochs.

    It fits small networks very closely, but its memory grows with the square of the number of
    parameters. Dropout and data augmentation are switched off.
    """

    kind: Literal["lm"] = "lm"
    title = "Levenberg-Marquardt"
    stride = 40
    is_optimiser = True

    damping: Annotated[
        float,
        setting(
            "Damping",
            "How cautious the first step is. It then adjusts itself.",
            ge=LEAST_DAMPING,
            le=1e10,
        ),
    ] = 0.001
    lowering: Annotated[
        float,
        setting("Lowering", "Multiplies the damping after a good step.", more=True, gt=0, le=1),
    ] = 0.1
    raising: Annotated[
        float,
        setting("Raising", "Multiplies the damping after a bad step.", more=True, ge=1.5, le=1000),
    ] = 10.0
    most_damping: Annotated[
        float,
        setting("Max damping", "Beyond this, the weights stay put.", more=True, ge=1, le=1e20),
    ] = 1e10

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        target, weights = resolved.data.target, resolved.weight_count()
        if reason := why_not_full_batch(self.title, resolved, example_count):
            return reason
        if target is None or target.is_sequence:
            return f"{self.title} needs one answer for an example, not one at every step."
        if weights > MOST_WEIGHTS:
            gigabytes = 3 * 8 * weights**2 / 1e9  # JᵀJ, its damped copy, and a piece being added
            return (
                f"{self.title} would need {gigabytes:,.1f} GB of memory for {weights:,} "
                f"parameters. It takes at most {MOST_WEIGHTS:,}."
            )
        most = int(MOST_WORK / (target.size * max(weights**2, 10 * resolved.tail().work())))
        if example_count > most:
            return (
                f"{self.title} would be too slow: with {weights:,} parameters it takes at most "
                f"{most:,} training examples."
            )
        return None

    def start(self, ctx: RuleContext) -> Learner:
        return _Learner(self, ctx)


@kernel
def _seed(outputs: Array, formulas: Array, weight: Array, row: Rows, seed: Array) -> None:
    """Makes the next backward pass give one output's row of J."""
    unit = row[0] % len(outputs)
    seed.fill(0)
    seed[unit] = np.sqrt(weight[0] * curvature(outputs[unit], formulas[unit]))


@kernel
def _keep_row(gradient: Array, row: Rows, jacobian: Array) -> None:
    for i in range(len(gradient)):
        jacobian[row[0], i] = gradient[i]
    row[0] += 1


class _Learner(FullBatchLearner):
    def __init__(self, rule: LevenbergMarquardt, ctx: RuleContext) -> None:
        super().__init__(ctx)
        self._rule, self._damping = rule, rule.damping
        self._stuck_at: float | None = None  # a loss that no damping could lower
        import scipy.linalg  # noqa: F401  its BLAS has to be loaded for the trainer to limit it

        network, loss, loader, *_ = ctx
        gradient = aligned(network.flat.shape, network.dtype)
        bound = network.tail().bind(1, gradient)
        batch, forward = loader.forward(bound, Shard.whole(1), True)
        outputs, seed = as_flat(bound.output.data), bound.output.gradient
        assert seed is not None
        self._at_once, self._row = max(ROWS_AT_ONCE // len(outputs), 1), np.zeros(1, np.int64)
        self._jacobian = np.zeros((self._at_once * len(outputs), len(gradient)))
        weight = np.ones(1, network.dtype) if batch.weights is None else batch.weights
        one_output = [
            _seed.bind(outputs, loss.formulas, weight, self._row, as_flat(seed)),
            clear(gradient),
            *bound.backward,
            _keep_row.bind(gradient, self._row, self._jacobian),
        ]
        self._one_example = Program([*forward, *one_output * len(outputs), loader.advance(1)])

    def _curvature(self, free: Array) -> Array:
        """JᵀJ, for the weights that may move."""
        count, total = len(self.loader.order), np.zeros((free.sum(), free.sum()))
        self.loader.cursor[0] = 0
        for start in range(0, count, self._at_once):
            self._row[0] = 0
            self._one_example(min(self._at_once, count - start))
            rows = self._jacobian[: self._row[0], free]
            total += rows.T @ rows
        return total

    def update(self, loss: float) -> None:
        from scipy.linalg import LinAlgError, cho_factor, cho_solve

        rule, flat, free = self._rule, self.network.flat, self.network.free()
        if loss == self._stuck_at or not free.any():
            return
        before, gradient, curved = flat[free], self.gradient[free], self._curvature(free)
        while True:
            damped = curved.copy()
            damped[np.diag_indices_from(damped)] += self._damping
            try:
                factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
            except LinAlgError:  # too little damping to outweigh the rounding
                pass
            else:
                flat[free] = before - cho_solve(factor, gradient, check_finite=False)
                if self.measure() < loss:
                    self._damping = max(self._damping * rule.lowering, LEAST_DAMPING)
                    return
            if self._damping * rule.raising > rule.most_damping:
                flat[free], self._damping, self._stuck_at = before, rule.damping, loss
                return
            self._damping *= rule.raising
