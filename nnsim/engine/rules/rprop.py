"""Resilient backpropagation (Riedmiller and Braun, 1993; the form iRPROP⁻ of Igel and Hüsken).

Each weight has its own step, and moves by it against the sign of its gradient:

    the sign is as last time    step = step × growth
    the sign has changed        step = step × shrinking, and the weight rests for this epoch
"""

from typing import Annotated, Literal

import numpy as np

from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import Learner, Rule, RuleContext
from nnsim.engine.rules.full_batch import FullBatchLearner, why_not_full_batch
from nnsim.settings import setting


class Rprop(Rule):
    """Uses only the sign of each gradient over all the examples, with a step for every weight.

    It has no learning rate, and is quick on small tables. Dropout and augmentation are off.
    """

    kind: Literal["rprop"] = "rprop"
    title = "RPROP"
    stride = 4
    is_optimiser = True

    first_step: Annotated[
        float, setting("Initial step", "How far each weight moves at first.", gt=0, le=100)
    ] = 0.1
    growth: Annotated[
        float,
        setting("Growth", "Multiplies a step while its direction holds.", more=True, ge=1, le=10),
    ] = 1.2
    shrinking: Annotated[
        float,
        setting("Shrinking", "Multiplies a step when its direction turns.", more=True, gt=0, le=1),
    ] = 0.5
    least_step: Annotated[
        float, setting("Min step", "No step shrinks below this.", more=True, gt=0, le=1)
    ] = 1e-6
    largest_step: Annotated[
        float, setting("Max step", "No step grows beyond this.", more=True, gt=0, le=1000)
    ] = 50.0

    def why_not(self, resolved: ResolvedGraph, example_count: int) -> str | None:
        return why_not_full_batch(self.title, resolved, example_count)

    def start(self, ctx: RuleContext) -> Learner:
        return _Learner(self, ctx)


class _Learner(FullBatchLearner):
    def __init__(self, rule: Rprop, ctx: RuleContext) -> None:
        super().__init__(ctx)
        self._rule = rule
        self._steps = np.full(len(ctx.network.flat), rule.first_step)
        self._signs = np.zeros(len(ctx.network.flat))

    def update(self, loss: float) -> None:
        rule, signs = self._rule, np.sign(self.gradient) * self.network.free()
        held, turned = signs * self._signs > 0, signs * self._signs < 0
        self._steps[held] *= rule.growth
        self._steps[turned] *= rule.shrinking
        self._steps = self._steps.clip(rule.least_step, rule.largest_step)
        self._signs = np.where(turned, 0, signs)
        self.network.flat -= self._signs * self._steps
