"""Forecasts past the end of every series, after learning from all of it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import ceil

import numpy as np

from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import (
    MOST_AHEAD,
    SPLIT,
    TINY,
    choose_cuts,
    cuts_at,
    training_origins,
    typical_length,
)
from nnsim.data.series.panel import Panel
from nnsim.data.series.series import Series
from nnsim.data.series.windowing import MAX_WINDOW
from nnsim.data.tables.summary import counted
from nnsim.errors import NnsimError
from nnsim.jit.threads import team_size
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.metrics.baseline import CLEAR_GAIN
from nnsim.project.forecasting.backtest import Backtest, tested_model, times_from, unlearnt_steps
from nnsim.project.forecasting.calibration import COVERAGE, Calibration, band_widths
from nnsim.project.forecasting.forecast import Forecast
from nnsim.project.forecasting.rolling import encoding_of, learn, plan_ahead
from nnsim.project.forecasting.trials import (
    FEW,
    MANY,
    UNBOUNDED,
    Candidates,
    Trials,
    try_between,
    try_learnt,
)
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.tensors import Array, Rows

MAX_STEPS = 10_000
_AT_ONCE = 2  # networks that learn side by side. Each holds its own examples
NO_BETTER = 'On held-out values, such forecasts did not clearly beat "same as last value".'
LEARNT = "the whole series (too little of it could be held out)"
WINDOWS = (1, 0.375, 0.5, 0.75, 1.5)  # of the ensemble's networks, as multiples of the model's


class Forecaster:
    """Learns from the whole series once, and then forecasts any number of steps."""

    def __init__(
        self, project: Project, series: Series, steps: int = 0, on_progress: OnProgress = silent
    ) -> None:
        """Relative windows are learnt for the `steps` wanted, unless the user set the horizon.

        Fed their own smooth forecasts, they would soon lose the pattern.
        """
        model, panel = project.required_model(), series.panel
        encoding = encoding_of(model)
        _check_usable(encoding, series)
        self.series, self._project, self._saved = series.in_time_order(), project, encoding
        # A few recent rows, given only to be continued, are no match for what the model has learnt.
        self._whole = series.length >= encoding.learnt_points
        self._ahead = self._horizon(steps)
        self._models, self._tested = [model], tested_model(project)
        self._unlearnt = unlearnt_steps(encoding, series)
        self._unedited: dict[int, Candidates] = {}  # by steps, with the series' own plan
        self._backtests: dict[int, Backtest | None] = {}
        self._fallbacks: dict[int, tuple[int, Calibration] | None] = {}
        # A series that stopped over a horizon ago goes on from its own end.
        stopped = (panel.presents - panel.ends > encoding.ahead) & (panel.lengths > 0)
        self._origins = np.where(stopped, panel.ends, panel.presents)
        if not self._whole:
            return
        model = replace(model, encoding=_for_any_sign(encoding, series))
        self._models = self._ensemble(model, on_progress)
        too_few = self._unlearnt * len(panel) < 2 * FEW and panel.lengths.sum() >= TINY
        if too_few or model.encoding is not encoding:
            self._unlearnt = choose_cuts(panel, encoding.ahead).test
            tested = self._learn(model, self._unlearnt, 0, "Measuring the errors", on_progress)
            self._tested, self._unlearnt = tested or model, self._unlearnt * bool(tested)

    def suits(self, steps: int) -> bool:
        """Whether one that was made for these steps would give the same forecast."""
        return self._horizon(steps) == self._ahead

    def _is_set(self, setting: str) -> bool:
        dataset = self._project.dataset
        return isinstance(dataset, SeriesDataset) and getattr(dataset, setting) is not None

    def _horizon(self, steps: int) -> int:
        if not (self._whole and self._saved.relative) or self._is_set("ahead"):
            return self._saved.ahead
        longest = min(typical_length(self.series.panel) // 3, MOST_AHEAD)
        return max(self._saved.ahead, min(steps, longest))

    def _ensemble(self, model: Model, on_progress: OnProgress) -> list[Model]:
        """Of one network, unless the windows are relative and that is no ensemble itself."""
        encoding = encoding_of(model)
        several = encoding.relative and not self._project.training.branches
        multiples = WINDOWS if several else (1,)
        model, done = _reshaped(model, ahead=self._ahead), [0.0] * len(multiples)
        doing = "Learning from the whole series" + f": {len(multiples)} networks" * several

        def member(number: int) -> Model | None:
            def report(_: str, fraction: float | None) -> None:
                done[number] = fraction or done[number]
                on_progress(doing, sum(done) / len(done) or None)

            own = model
            if number and not self._is_set("window"):
                window = max(round(encoding.window * multiples[number]), encoding.season or 2)
                own = _reshaped(model, window=min(window, MAX_WINDOW))
            return self._learn(own, 0, number, doing, report)

        with ThreadPoolExecutor(min(team_size(), _AT_ONCE)) as threads:
            members = list(filter(None, threads.map(member, range(len(multiples)))))
        if not members:
            raise encoding.too_short(self.series)
        return members

    def _learn(
        self, model: Model, newest: int, number: int, doing: str, on_progress: OnProgress
    ) -> Model | None:
        """In the project's way, on the steps older than `newest`."""
        training, panel, saved = self._project.training, self.series.panel, self._saved
        held = 0
        if not training.epochs:
            cuts = choose_cuts(panel.before(newest), saved.ahead)
            if saved.stepwise and not newest and (points := self.series.length) >= TINY:
                cuts = cuts_at(self.series, points - round(points * SPLIT.validation), points)
            held = cuts.validation - cuts.test
        elif saved.relative and not training.branches:  # about as many updates as the model had
            before = len(training_origins(panel, saved, saved.cuts.validation))
            now = len(training_origins(panel, encoding_of(model), newest))
            training = training.changed(epochs=max(ceil(training.epochs * before / max(now, 1)), 1))
        training = training.changed(seed=training.seed + number)
        return learn(model, training, panel, newest, held, lambda _, done: on_progress(doing, done))

    def _backtest(self, steps: int, on_progress: OnProgress) -> Backtest | None:
        """On all that was held out. It sets the blend and the band, and so is no test of those."""
        if steps not in self._backtests:
            series, encoding, found = self.series, encoding_of(self._tested), None
            trials = try_between(self._tested, series.panel, self._unlearnt, 0, steps, on_progress)
            if trials and (calibration := Calibration.fit(encoding, trials)).widths:
                calibration = calibration.pooled(encoding, self._validated(steps, on_progress))
                prediction = calibration.apply(encoding, trials.candidates)
                found = Backtest(series, encoding.season, trials, calibration, prediction)
            self._backtests = {steps: found}
        return self._backtests[steps]

    def _validated(self, steps: int, on_progress: OnProgress) -> Trials | None:
        """A lone series' forecasts of its validation part, by the model that had not learnt it."""
        earlier, panel = self._project.model_before_refit, self.series.panel
        if earlier is None or len(panel) > 1 or self._tested is not tested_model(self._project):
            return None
        oldest = self._unlearnt + self._saved.cuts.validation - self._saved.cuts.test
        return try_between(earlier, panel, oldest, self._unlearnt, steps, on_progress)

    def _fallback(
        self, tried: Backtest | None, steps: int, on_progress: OnProgress
    ) -> tuple[int, Calibration] | None:
        """Where too little was held out: the season and a blend, if last season did best."""
        saved, panel = self._saved, self.series.panel
        season = saved.season or self.series.calendar.season
        if saved.stepwise or not season or not self._whole:
            return None
        if tried and saved.season and (len(panel) >= MANY or tried.steps >= min(steps, season)):
            return None
        trials = try_learnt(self._models[0], panel, steps, season, on_progress)
        found = Calibration.fit(encoding_of(self._models[0]), trials, fewest=2)
        held_out = tried.calibration if tried else Calibration()
        # A small share may be luck, and a large one is understated, as the network is flattered.
        share = 1.0 if found.naive_share > 0.5 else found.naive_share
        if trials is None or share < 0.5 or (saved.season and share == 0.5 <= held_out.naive_share):
            return None
        # Only the seasonal naive forecast's errors on learnt values are a fair guide to the band.
        widths = held_out.widths
        if share == 1 and np.isfinite(trials.truth[:, 0]).sum() >= FEW:
            widths = band_widths(encoding_of(self._models[0]), trials, share)
        return season, Calibration(share, widths, LEARNT)

    def forecast(
        self, steps: int, plan: Series | None = None, on_progress: OnProgress = silent
    ) -> Forecast:
        """`plan` is the series with other planned values. It needs no new training."""
        check_steps(steps)
        series = self.series if plan is None else plan
        encoding, panel = encoding_of(self._models[0]), series.panel
        tried = self._backtest(steps, on_progress)
        season, calibration = encoding.season, tried.calibration if tried else Calibration()
        said = _band_remarks(tried, steps)
        if steps not in self._fallbacks:
            self._fallbacks = {steps: self._fallback(tried, steps, on_progress)}
        if fallback := self._fallbacks[steps]:
            season, calibration = fallback
            said = [*calibration.blend_in_words(season), _band_in_words(calibration, steps)]
        origins = self._origins - self.series.panel.starts + panel.starts  # a plan may add steps
        where = np.arange(len(panel)), origins
        candidates = self._candidates(panel, origins, steps, season, on_progress)
        values, lower, upper = calibration.apply(encoding, candidates)
        if (new := panel.lengths == 0).any():  # with no past, it may be like any of the others
            for each, share in [(values, 0.5), (lower, 0.05), (upper, 0.95)]:
                each[new] = np.quantile(each[~new], share, axis=0)
        if not (np.abs(values) < UNBOUNDED / 100).all():
            raise NnsimError("The forecast grows without bound. Ask for fewer steps.")
        given = panel.following(*where, steps)
        remarks = self._how_learnt(), *self._plan_remarks(given), *said
        return Forecast(
            series,
            origins,
            times_from(series, *where, steps),
            values,
            lower,
            upper,
            candidates.others,
            plan_ahead(encoding, panel, *where, steps),
            tried.by_step("network")[~np.isnan(tried.by_step())] if tried else np.empty(0),
            tried.by_series(measure="mase") if tried else np.full(len(panel), np.nan),
            (*remarks, *self._series_remarks()),
        )

    def _candidates(
        self, panel: Panel, origins: Rows, steps: int, season: int | None, on_progress: OnProgress
    ) -> Candidates:
        """After an edit, only the series whose plan differs are forecast again."""
        own, every = self.series.panel, np.arange(len(panel))
        if steps not in self._unedited:
            found = Candidates.of(
                self._models, own, every, self._origins, steps, on_progress, season
            )
            self._unedited = {steps: found}
        known, seen = self._unedited[steps], steps + self._ahead  # a network sees a whole horizon
        before = own.following(every, self._origins, seen)
        now = panel.following(every, origins, seen)
        edited = every[~np.isclose(before, now, 0, 0, equal_nan=True).all(axis=(1, 2))]
        if not len(edited):
            return known
        few = replace(
            panel,
            values=panel.values[np.isin(panel.owners, edited)],
            bounds=np.append(0, np.diff(panel.bounds)[edited].cumsum()),
            first_ticks=panel.first_ticks[edited],
        )
        origins = (origins - panel.starts)[edited] + few.starts
        new = Candidates.of(
            self._models, few, every[: len(few)], origins, steps, on_progress, season
        )
        network, others = known.network.copy(), known.others.copy()
        network[edited], others[edited] = new.network, new.others
        return replace(known, network=network, others=others)

    def _how_learnt(self) -> str:
        if not self._whole:
            return "This series is shorter than the one learnt, so the model is used as it is."
        ensemble = f" by an ensemble of {len(self._models)} networks," * (len(self._models) > 1)
        count = np.count_nonzero(~np.isnan(self.series.values[:, 0]))
        return f"Forecast{ensemble} after learning from all {count:,} values."

    def _plan_remarks(self, given: Array) -> list[str]:
        """`given` is (series, steps, columns)."""
        planned = range(self._saved.predicted, given.shape[2] - bool(self.series.panel.holidays))
        used, lacking = [], []
        for column in planned:
            name, missing = f'"{self._saved.channels[column].name}"', np.isnan(given[..., column])
            used += [name] * (not missing.all())
            lacking += [name] * bool(missing.any())
        stand_in = (
            f"Where no plan gives {', '.join(lacking)}, the recent median stands in. "
            "For a plan, add rows with a later time and no target."
        )
        return [f"It uses the plan's {', '.join(used)}."] * bool(used) + [stand_in] * bool(lacking)

    def _series_remarks(self) -> list[str]:
        panel = self.series.panel
        short = (panel.lengths > 0) & (panel.lengths < FEW) & self._saved.relative
        kinds = {
            f"With fewer than {FEW} values, so forecast by their mean": short,
            "With no values yet, so forecast by the median of the others": panel.lengths == 0,
            "Ended early, so forecast from their own last time": self._origins < panel.presents,
        }
        return [
            f"{why}: {counted(int(which.sum()), 'series', 'series')} "
            f"({self.series.label(int(which.argmax()))}{', …' * bool(which.sum() > 1)})."
            for why, which in kinds.items()
            if which.any()
        ]


def _band_in_words(calibration: Calibration, steps: int) -> str:
    if not (known := len(calibration.widths)):
        return "Too few values were held out to give a band."
    errors = "past" if calibration.judged_on == LEARNT else "held-out"
    band = f"The band should hold about {COVERAGE:.0%} of values, going by {errors} errors."
    return band + f" Past step {known:,} its width is extrapolated." * (steps > known)


def _band_remarks(tried: Backtest | None, steps: int) -> list[str]:
    band = _band_in_words(tried.calibration if tried else Calibration(), steps)
    if tried is None:
        return [band]
    no_better = tried.figures()["mae"] > (1 - CLEAR_GAIN) * tried.figures("last")["mae"]
    return [*tried.calibration.blend_in_words(tried.season), band] + [NO_BETTER] * no_better


def _reshaped(model: Model, **sizes: int) -> Model:
    """With another window or horizon, if its graph can take that."""
    other = replace(model, encoding=model.encoding.changed(**sizes))
    return model if other.resolved.fault else other


def _for_any_sign(encoding: SeriesEncoding, series: Series) -> SeriesEncoding:
    """Without its floor and logarithm, if the target has gone negative since the training part."""
    if encoding.floor is None or not (series.panel.values[:, 0] < 0).any():
        return encoding
    target, *others = encoding.channels
    if target.shift is not None:
        target = target.changed(shift=None, limit=0.0, offset=0.0)
    return encoding.changed(floor=None, channels=(target, *others))


def _check_usable(encoding: SeriesEncoding, series: Series) -> None:
    panel = series.panel
    if panel.lengths.max() < encoding.needs:
        raise encoding.too_short(series)
    last = panel.filled[panel.ends[panel.lengths > 0] - 1]
    for channel, values in zip(encoding.channels, last.T, strict=True):
        if np.isnan(values).all():
            raise NnsimError(f'The model needs values of "{channel.name}", and there are none.')
    if encoding.channels[0].values == "percent" and not last[:, 0].all():
        raise NnsimError(
            "The last value is zero, and a change from zero has no percent. "
            "Train again with differences for the values."
        )


def check_steps(steps: int) -> None:
    if not 1 <= steps <= MAX_STEPS:
        raise NnsimError(f"The steps must be from 1 to {MAX_STEPS:,}, not {steps:,}.")


def forecast(
    project: Project, raw: Series, steps: int, on_progress: OnProgress = silent
) -> Forecast:
    check_steps(steps)
    return Forecaster(project, raw, steps, on_progress).forecast(steps, None, on_progress)
