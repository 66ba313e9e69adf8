"""Scores a series' network on all the steps that it predicts, for folds and for Auto-design."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.panel import Panel
from nnsim.data.series.series import Series
from nnsim.data.targets import Answer, Answers, NumberTarget
from nnsim.project.evaluation.evaluate import Evaluation, evaluate_rows
from nnsim.project.evaluation.metrics import SeriesScore
from nnsim.project.forecasting.trials import Candidates
from nnsim.project.model import Model
from nnsim.tensors import Array

_MOST_VALUES = 60_000  # that are predicted in one evaluation


@dataclass(frozen=True, eq=False)
class HorizonScore(SeriesScore):
    """It has an answer for each known step of each forecast."""

    known: Array  # (origins, steps): which of them have a true value
    units: Array  # (origins, 1): what each one's residuals are divided by

    @property
    def residuals(self) -> Array:
        """(origins, steps). The steps of one forecast err together, so they count as one example.

        A row's sum of squares is, on average, the mean squared error.
        """
        residuals = np.zeros(self.known.shape)
        residuals[self.known] = self.answer.values - self.truth
        return np.asarray(residuals / self.units / np.sqrt(self.known.sum(axis=1).mean()))

    def headline(self, folds: Sequence[Any] = ()) -> str:
        steps = int(self.known.shape[1])
        return super().headline(folds) + f" up to {steps:,} steps ahead" * (steps > 1)


def evaluate_test(model: Model, prepared: Prepared) -> Evaluation:
    """On the test part. A series' row is an origin, and has an answer for each step ahead."""
    series, encoding, rows = prepared.raw, model.encoding, prepared.parts.test
    if not isinstance(encoding, SeriesEncoding) or not _has_several_values(encoding):
        return evaluate_rows(model, prepared.encoded, prepared.truths, rows)
    assert isinstance(series, Series)
    if len(rows) > (most := _MOST_VALUES // encoding.ahead):  # every seventh might be a Monday
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    panel, origins = series.panel, series.steps[rows]
    owners = panel.owners[origins]
    truth = panel.following(owners, origins, encoding.ahead)[..., 0]
    known, made = ~np.isnan(truth), Candidates.of([model], panel, owners, origins, encoding.ahead)
    rivals = {"last value": made.last[known]}
    if encoding.season:
        rivals["last season"] = made.seasonal[known]
    target = encoding.targets[0]
    assert isinstance(target, NumberTarget)
    answer = Answer(target, made.network[known], None, rivals=rivals)
    units = _typical_changes(panel)[owners, None] if len(panel) > 1 else np.ones((len(rows), 1))
    score = HorizonScore(target, truth[known], answer, known, units)
    return Evaluation(rows, Answers((answer,), np.full(known.sum(), "", object)), (score,))


def _has_several_values(encoding: SeriesEncoding) -> bool:
    """To predict at one time."""
    return encoding.ahead > 1 or bool(encoding.columns.keys)


def _typical_changes(panel: Panel) -> Array:
    """Each series' root mean square change in one step. RMSSE divides its errors by that, so that
    large series do not decide alone. One that never changes has no say.
    """
    changes = np.diff(panel.filled[:, 0], prepend=np.nan)
    changes[panel.starts] = np.nan
    known = ~np.isnan(changes + panel.values[:, 0])
    squares = np.bincount(panel.owners[known], changes[known] ** 2, len(panel))
    counts = np.bincount(panel.owners[known], minlength=len(panel)).clip(1)
    return np.where(squares > 0, np.sqrt(squares / counts), np.inf)
