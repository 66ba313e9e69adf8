"""A back-test: forecasts from several origins in the test part, scored beside the naive ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nnsim.data.dataset import Raw
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import SPLIT, typical_length
from nnsim.data.series.series import Series
from nnsim.data.tables.summary import counted
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.metrics.baseline import CLEAR_GAIN, Standing, against_baseline
from nnsim.project.forecasting.calibration import COVERAGE, Calibration, Prediction, naive_name
from nnsim.project.forecasting.rolling import encoding_of
from nnsim.project.forecasting.trials import Trials, mean_known, try_between
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.tensors import Array, Rows

Of = Literal["model", "network", "last", "seasonal"]
"""Whose forecasts: the model's are the network's after any blend."""
Measure = Literal["mae", "mase", "wape"]
MEASURES: tuple[Measure, ...] = ("mae", "mase", "wape")


@dataclass(frozen=True, eq=False)
class Backtest:
    """MAE is in the target's units. MASE divides each error by the seasonal naive forecast's MAE
    before its origin. WAPE is the sum of the errors, as a share of the sum of the true values.
    """

    series: Series
    season: int | None
    trials: Trials
    calibration: Calibration
    prediction: Prediction

    @property
    def steps(self) -> int:
        return int(self.trials.truth.shape[1])

    @property
    def origins(self) -> int:
        """How many a series has at most."""
        return int(np.bincount(self.trials.candidates.series).max())

    @cached_property
    def times(self) -> Array:
        """(forecasts, steps)"""
        tried = self.trials.candidates
        return times_from(self.series, tried.series, tried.origins, self.steps)

    def errors(self, of: Of = "model") -> Array:
        """(forecasts, steps), absolute. NaN where no true value is known."""
        values = self.prediction.values if of == "model" else getattr(self.trials.candidates, of)
        return np.asarray(np.abs(values - self.trials.truth))

    def _measured(self, of: Of, measure: Measure, groups: Rows, count: int) -> Array:
        """For each group of errors. `groups` broadcasts to (forecasts, steps)."""
        errors, units = self.errors(of), self.trials.candidates.naive_errors[:, None]
        if measure == "mase":
            errors = errors / np.where(units > 0, units, np.nan)
        known = np.isfinite(errors)
        groups = np.broadcast_to(groups, errors.shape)[known]
        sizes = np.abs(self.trials.truth[known]) if measure == "wape" else None
        totals = np.bincount(groups, sizes, count)
        return np.bincount(groups, errors[known], count) / np.where(totals, totals, np.nan)

    def figures(self, of: Of = "model") -> dict[str, float]:
        return {m: float(self._measured(of, m, np.zeros(1, np.int64), 1)[0]) for m in MEASURES}

    def by_step(self, of: Of = "model", measure: Measure = "mae") -> Array:
        return self._measured(of, measure, np.arange(self.steps), self.steps)

    def by_series(self, of: Of = "model", measure: Measure = "mae") -> Array:
        """NaN for one that had no origin."""
        series = self.trials.candidates.series[:, None]
        return self._measured(of, measure, series, len(self.series.panel))

    def worst(self) -> Rows:
        """All the series, by MASE, which does not grow with their size. Untried ones come last."""
        return np.argsort(-self.by_series(measure="mase"), kind="stable")

    @property
    def coverage(self) -> float:
        """The share of true values that the band held. NaN if there was none."""
        truth, (_, lower, upper) = self.trials.truth, self.prediction
        inside = (lower <= truth) & (truth <= upper)
        return float(mean_known(np.where(np.isnan(truth + lower), np.nan, inside)))

    def baselines(self) -> dict[Of, str]:
        named: dict[Of, str] = {"last": naive_name(None), "seasonal": naive_name(self.season)}
        return named if self.season else {"last": named["last"]}

    def scope(self) -> str:
        ahead = f"{'1 to ' * (self.steps > 1)}{counted(self.steps, 'step')} ahead"
        series = len(np.unique(self.trials.candidates.series))
        each = f" in each of {series:,} series" * (series > 1)
        return f"{ahead}, from {counted(self.origins, 'origin')}{each}"

    def standing(self) -> Standing:
        """Against the better of the naive forecasts, by MAE."""
        errors = {name: self.figures(of)["mae"] for of, name in self.baselines().items()}
        name, error = min(errors, key=errors.__getitem__), self.figures()["mae"]
        if against_baseline(error, errors[name])[0]:
            gain = int(round(100 * (1 - error / errors[name]), 6))
            return True, f'The forecast\'s error is {gain}% smaller than that of "{name}".'
        clearly = f" by as much as {CLEAR_GAIN:.0%}" * (error < errors[name])
        return False, f'The forecast does not beat "{name}"{clearly}.'

    def remarks(self) -> list[str]:
        band = f"The {COVERAGE:.0%} band held {self.coverage:.0%} of the true values."
        blend = self.calibration.blend_in_words(self.season)
        return blend + [band] * (not np.isnan(self.coverage))

    def facts(self) -> dict[str, Any]:
        """For JSON: a figure that cannot be given is None."""

        def plain(values: Array | float) -> Any:
            return np.where(np.isfinite(values), values, np.array(None)).tolist()

        def listed(of: Of) -> dict[str, Any]:
            figures = {name: plain(value) for name, value in self.figures(of).items()}
            return figures | {"mae_by_step": plain(self.by_step(of))}

        naive = {name[8:].replace(" ", "_"): listed(of) for of, name in self.baselines().items()}
        facts = {"steps": self.steps, "origins": self.origins, **listed("model"), **naive}
        facts |= {"coverage": plain(self.coverage), "naive_share": self.calibration.naive_share}
        if len(self.series.panel) > 1:
            each = {measure: plain(self.by_series(measure=measure)) for measure in MEASURES}
            facts["by_series"] = [
                {"series": self.series.label(i), **{m: each[m][i] for m in MEASURES}}
                for i in self.worst().tolist()
            ]
        return facts


def times_from(series: Series, which: Rows, origins: Rows, steps: int) -> Array:
    """(origins, steps)"""
    ahead = origins[:, None] + np.arange(steps)
    return series.times_at(which.repeat(steps), ahead.ravel()).reshape(ahead.shape)


def unlearnt_steps(encoding: SeriesEncoding, series: Series) -> int:
    """How many of the latest steps lie after all that the model learnt before it was tested."""
    panel = series.panel
    if series.dated != encoding.calendar.dated:  # bare values: there is no telling
        return 0
    if len(panel) > 1 and panel.aligned_at_ends:  # no one time parts them
        return encoding.cuts.test
    later = series.steps[(series.times > encoding.learnt_until) & (series.steps >= 0)]
    steps = int(panel.ages[later].max(initial=0))
    # The first origin needs a past, also in a file that holds only later values.
    length = typical_length(panel)
    return min(steps, length - min(encoding.reach, length // 2)) if len(panel) > 1 else steps


def tested_model(project: Project) -> Model:
    """The one that has not learnt the test part. Only `relative` models are refit on that."""
    model = project.required_model()
    return (encoding_of(model).relative and project.model_before_refit) or model


def backtest(
    project: Project, series: Raw, steps: int | None = None, on_progress: OnProgress = silent
) -> Backtest | None:
    """On the values that the model has not learnt, if this is a series and it has any.

    The blend and the band are fitted on the validation part, so their scores are fair too.
    """
    if not isinstance(series, Series) or (earlier := project.model_before_refit) is None:
        return None
    encoding, panel = encoding_of(earlier), series.panel
    steps, test = steps or encoding.ahead, unlearnt_steps(encoding, series)
    trials = try_between(tested_model(project), panel, test, 0, steps, on_progress)
    if trials is None:
        return None
    held = encoding.cuts.validation - encoding.cuts.test
    if encoding.stepwise:
        held = round(
            series.length * (project.dataset.split if project.dataset else SPLIT).validation
        )
    validation = try_between(earlier, panel, test + held, test, steps, on_progress)
    calibration = Calibration.fit(encoding, validation)
    prediction = calibration.apply(encoding, trials.candidates)
    return Backtest(series, encoding.season, trials, calibration, prediction)


def backtest_facts(tested: Backtest | None) -> dict[str, Any]:
    """What it adds to a command's JSON, and to the API's figures."""
    return {"backtest": tested.facts()} if tested else {}
