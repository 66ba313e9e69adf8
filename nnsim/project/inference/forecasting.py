"""Forecasts past the end of a series: each prediction becomes an input to the next."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np
from scipy.special import stdtrit

from nnsim.data.cells import NumberCells
from nnsim.data.series.channels import change
from nnsim.data.series.dataset import SPLIT, TINY
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.examples import Windows
from nnsim.data.series.series import Series
from nnsim.data.targets import plain_number
from nnsim.data.writing import Sheet
from nnsim.engine.inference import Inference
from nnsim.engine.network import Network, fixed
from nnsim.engine.trainer import Trainer
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.metrics.baseline import CLEAR_GAIN
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.tensors import Array, Rows

if TYPE_CHECKING:
    import pandas as pd

MAX_STEPS = 10_000
COVERAGE = 0.9  # the share of values that the band is meant to hold
NO_BETTER = 'On held-out values, such forecasts did not clearly beat "same as last value".'
_MOST_ORIGINS = 300
_FEWEST_ERRORS = 4  # to measure one horizon by


@dataclass(frozen=True, eq=False)
class Forecast:
    series: Series
    times: Array  # (steps,)
    values: Array  # (steps, columns), the target first
    margins: Array  # (steps,): half the band's width, NaN if there is none
    example_errors: Array  # MAE on held-out values 1, 2... steps ahead, as far as they reach
    remarks: tuple[str, ...]

    def numbers(self) -> dict[str, Array]:
        target = self.values[:, 0]
        band = {"lower": target - self.margins, "upper": target + self.margins}
        others = zip(self.series.names[1:], self.values.T[1:], strict=True)
        return {"prediction": target, **band} | {f"prediction_{n}": v for n, v in others}

    def _sheet(self) -> Sheet:
        added = {
            name: NumberCells(plain_number(x, 7) for x in each.tolist())
            for name, each in self.numbers().items()
        }
        return Sheet(self.series.table_of(self.times), added)

    def write(self, file: TextIO) -> None:
        self._sheet().write(file)

    def save(self, path: Path) -> str:
        return self._sheet().save(path)

    def value(self) -> "pd.DataFrame":
        """Indexed by time."""
        import pandas as pd

        times = self.times
        if self.series.dated:
            times = (times * 86_400_000).round().astype("datetime64[ms]")
        elif not (times % 1).any():
            times = times.astype(np.int64)
        return pd.DataFrame(self.numbers(), pd.Index(times, name=self.series.time_name))


class Forecaster:
    """Learns from the whole series once, and then forecasts any number of steps."""

    def __init__(self, project: Project, series: Series, on_progress: OnProgress = silent) -> None:
        model, series = project.required_model(), series.in_time_order()
        encoding = model.encoding
        assert isinstance(encoding, SeriesEncoding)
        self.series, self._encoding, self._project = series, encoding, project
        self._end = int(series.steps[series.length - 1]) + 1 if series.length else 0
        if not encoding.ready(series)[self._end]:
            raise encoding.too_short(series)
        last = series.filled[self._end - 1]
        for channel, value in zip(encoding.channels, last, strict=True):
            if np.isnan(value):
                raise NnsimError(f'The model needs values of "{channel.name}", and there are none.')
        if encoding.channels[0].values == "percent" and not last[0]:
            raise NnsimError(
                "The last value is zero, and a change from zero has no percent. "
                "Train again with differences for the values."
            )
        encoded = encoding.encode(series).examples
        assert isinstance(encoded, Windows)
        self._windows = encoded

        # A few recent rows, given only to be continued, are no match for what the model has learnt.
        self._whole = series.length >= encoding.learnt_points
        self._final = self._judged = model
        seen = int(series.times.searchsorted(encoding.learnt_until, "right"))
        if not series.calendar.dated and encoding.calendar.dated:
            seen = series.length  # bare values: there is no telling which were learnt
        if self._whole:
            self._final = self._learn(series.length, "Learning from the whole series", on_progress)
            if series.length - seen < 2 * _FEWEST_ERRORS and series.length >= TINY:
                seen = int(series.length * (1 - SPLIT.test))
                self._judged = self._learn(seen, "Measuring the errors", on_progress)
        origins = series.steps[seen : series.length]
        origins = origins[encoding.ready(series)[origins]]
        self._origins = origins[:: len(origins) // _MOST_ORIGINS + 1]

    def forecast(self, steps: int, on_progress: OnProgress = silent) -> Forecast:
        check_steps(steps)
        series = self.series
        times = series.calendar.after(series.times[series.length - 1], steps)
        values = self._roll(self._final, np.array([self._end]), steps, on_progress)[0]
        if not np.isfinite(values).all():
            raise NnsimError("The forecast grows without bound. Ask for fewer steps.")
        truth, tried = self._try_held_out(steps, on_progress)
        margins, remarks = self._band(values[:, 0], truth, tried)
        errors = np.ma.masked_invalid(np.abs(truth - tried))
        example_errors = errors.mean(axis=0).compressed() if truth.size else np.empty(0)
        learnt = f"Forecast after learning from all {series.length:,} values."
        if not self._whole:
            learnt = "This series is shorter than the one learnt, so the model is used as it is."
        return Forecast(series, times, values, margins, example_errors, (learnt, *remarks))

    def _learn(self, points: int, doing: str, on_progress: OnProgress) -> Model:
        """The model's graph, trained afresh in the project's way on the series' first points."""
        model, training = self._project.required_model(), self._project.training
        held = 0 if training.epochs or points < TINY else round(points * SPLIT.validation)
        rows, validation, _ = (
            r for _, r in self._encoding.parts(self.series, points - held, points)
        )
        every = self._encoding.parts(self.series, points, points).training
        if len(rows) < 2:
            rows, validation = every, every[:0]
        if not len(rows):
            raise self._encoding.too_short(self.series)
        network = Network(model.resolved, fixed(model.resolved, model.weights), training.seed)
        training = training.changed(relearn=True)
        trainer = Trainer(network, training, self._windows, rows, validation, final_rows=every)
        for progress in trainer:
            on_progress(doing, progress.refitting)
        if trainer.stop == "diverged":
            raise NnsimError("Learning from the whole series blew up. Lower the learning rate.")
        return replace(model, weights=trainer.weights())

    def _roll(self, model: Model, origins: Rows, steps: int, on_progress: OnProgress) -> Array:
        """(origins, steps, columns): the forecasts from each step in `origins` on."""
        encoding, paths = self._encoding, np.arange(len(origins))
        span, ahead, width = encoding.span, encoding.ahead, len(encoding.channels)
        recent = self._windows.values[origins[:, None] + np.arange(-span, 0)]
        levels = [self.series.filled[origins - 1]]
        while len(levels) <= steps:
            on_progress("Forecasting", len(levels) / steps)
            firsts = paths * span
            windows = replace(
                self._windows, values=recent.reshape(-1, width), firsts=firsts, nexts=firsts
            )
            outputs = Inference(model.network, windows, paths, targets=False).run()
            fed = np.empty((len(paths), ahead, width), np.float32)
            for step, answers in enumerate(outputs.reshape(fed.shape).swapaxes(0, 1)):
                before, now = levels[-1], np.empty_like(levels[-1])
                with np.errstate(all="ignore"):
                    for c, channel in enumerate(encoding.channels):
                        now[:, c] = channel.decode(answers[:, c], before[:, c])
                        changed = change(before[:, c], now[:, c], channel.values)
                        fed[:, step, c] = channel.encode(changed)
                levels.append(now)
            recent = np.ascontiguousarray(np.concatenate([recent, fed], axis=1)[:, -span:])
        return np.stack(levels[1 : steps + 1], axis=1)

    def _try_held_out(self, steps: int, on_progress: OnProgress) -> tuple[Array, Array]:
        """True values (NaN past the end) and forecasts, each (origins, horizons); or none."""
        origins, actual = self._origins, self.series.actual[: self._end, 0]
        horizons = 0
        if len(origins) >= _FEWEST_ERRORS:
            # Further on, the few forecasts that fit overlap so much that they count as one.
            horizons = min(steps, (self._end - origins[0] + 1) // 2)
        ahead = origins[:, None] + np.arange(horizons)
        truth = np.where(ahead < self._end, actual[ahead.clip(max=self._end - 1)], np.nan)
        if np.isfinite(truth[:, :1]).sum() < _FEWEST_ERRORS:
            return truth[:, :0], truth[:, :0]
        return truth, self._roll(self._judged, origins, horizons, on_progress)[:, :, 0]

    def _band(self, values: Array, truth: Array, tried: Array) -> tuple[Array, list[str]]:
        """From the errors that forecasts of each length made on values that were held out."""
        origins, horizons = self._origins, truth.shape[1]
        if not horizons:
            return np.full(len(values), np.nan), ["Too few values were held out to give a band."]
        counts = (~np.isnan(truth)).sum(axis=0)
        # Errors in a series that moves by percents grow with its level.
        relative = self._encoding.channels[0].values == "percent"
        with np.errstate(all="ignore"):
            errors = (truth - tried) / (np.where(tried, tried, np.nan) if relative else 1)
            rmse = np.sqrt(np.nansum(errors**2, axis=0) / counts.clip(1))
        # Student's t widens the band where it rests on few forecasts that do not overlap.
        apart = (self._end - origins[0]) / np.arange(1, horizons + 1)
        freedom = np.minimum(counts, apart).clip(_FEWEST_ERRORS)
        margins = np.fmax.accumulate(rmse * stdtrit(freedom, (1 + COVERAGE) / 2))
        beyond = margins[-1] * np.sqrt(np.arange(horizons + 1, len(values) + 1) / horizons)
        margins = np.concatenate([margins, beyond]) * (np.abs(values) if relative else 1)

        band = f"The band should hold about {COVERAGE:.0%} of values, going by held-out errors."
        band += f" Past step {horizons:,} its width is extrapolated." * bool(len(beyond))
        naive = np.nansum(np.abs(truth - self.series.filled[origins - 1, :1]))
        if np.nansum(np.abs(truth - tried)) > (1 - CLEAR_GAIN) * naive:
            return margins, [band, NO_BETTER]
        return margins, [band]


def check_steps(steps: int) -> None:
    if not 1 <= steps <= MAX_STEPS:
        raise NnsimError(f"The steps must be from 1 to {MAX_STEPS:,}, not {steps:,}.")


def forecast(
    project: Project, raw: Series, steps: int, on_progress: OnProgress = silent
) -> Forecast:
    check_steps(steps)
    return Forecaster(project, raw, on_progress).forecast(steps, on_progress)
