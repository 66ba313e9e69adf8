"""Splits a table's series in time and fits their encoding, or says why nothing can be learnt."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from nnsim.data.dataset import Encoded, Prepared
from nnsim.data.series import fitting, origins
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.examples import Windows
from nnsim.data.series.origins import TINY, choose_cuts, cuts_at, typical_length
from nnsim.data.series.series import Series
from nnsim.data.series.settings import SeriesSettings
from nnsim.data.series.windowing import Cuts, Windowing
from nnsim.data.split import Parts
from nnsim.data.table import Reading
from nnsim.data.tables.summary import counted
from nnsim.data.targets import NumberTarget
from nnsim.errors import NnsimError
from nnsim.tensors import Array

_FEWEST = 4  # values in the training part
_SEEN_AS = {"differences": " (as differences)", "percent": " (as percent change)"}
_CYCLES = {"day": "the day of the month", "year": "the time of year"}


def prepare(dataset: SeriesSettings, series: Series) -> Prepared:
    with threadpool_limits(1):  # on fits this small, more threads only wait for each other
        series, encoding, cuts = _fit(dataset, series)
    panel = series.panel
    points = np.full(len(panel.values), -1)  # of each step
    points[series.steps[series.steps >= 0]] = np.flatnonzero(series.steps >= 0)
    parts = Parts(
        points[origins.training_origins(panel, encoding, cuts.validation)],
        points[origins.validation_origins(panel, encoding, *cuts)],
        points[origins.latest_origins(panel, encoding, cuts.test)],
        tiny=_count(series) < TINY,
        # Set epochs leave nothing for the validation part to decide, and nothing else learns it.
        refit=encoding.relative and dataset.split.refit and cuts.validation > 0,
    )
    if len(parts.training) < 2:
        raise _too_short(series, cuts, encoding)
    remarks = _in_words(encoding, len(panel))
    if parts.tiny:
        remarks.append(f"With fewer than {TINY} values, none is kept for testing.")
    encoded, truths = encoding.encode(series, cuts=cuts), (series.values[:, 0],)
    uncut = _uncut(encoded) if parts.refit else None
    return Prepared(dataset, series, parts, encoding, encoded, truths, tuple(remarks), uncut)


def _uncut(encoded: Encoded) -> Encoded:
    """For the refit: targets reach as far as their series do, like the plan."""
    windows = encoded.examples
    assert isinstance(windows, Windows)
    targets = windows.targets._replace(stops=windows.plan.stops)
    return replace(encoded, examples=replace(windows, targets=targets))


def _fit(dataset: SeriesSettings, series: Series) -> tuple[Series, SeriesEncoding, Cuts]:
    panel, stepwise = series.panel, dataset.is_stepwise
    if panel.lengths.sum() < _FEWEST:
        raise _too_short(series, Cuts(0, 0))
    # Whatever horizon is chosen, the training part holds all that is older than these cuts.
    cuts = choose_cuts(panel, typical_length(panel), dataset.split)
    if stepwise:
        cuts = cuts_at(series, *dataset.bounds(series.length))
    season = series.calendar.season or fitting.find_season(panel, cuts.validation)
    ahead = dataset.ahead or fitting.usual_ahead(panel, season)
    if not stepwise:
        cuts = choose_cuts(panel, ahead, dataset.split)
    known = _learnable_values(dataset, series, cuts)

    given = dataset.window, dataset.spacing, dataset.values, dataset.inputs is not None
    windowing, used = fitting.fit_windowing(
        panel, cuts.validation, series.names, season, ahead, fitting.Wanted(*given)
    )
    series = series.keeping(used) if len(used) < len(series.names) else series
    # A stationary series cannot drift. With no calendar or plan to follow, its few examples are
    # better spent on one step, which is then fed back (recursive forecasting).
    stationary = windowing.channels[0].values == "plain" and len(panel) == 1
    if stationary and not (dataset.ahead or panel.clock or panel.planned):
        windowing = windowing.changed(ahead=1)
    if stepwise:
        windowing = windowing.changed(stepwise=True, floor=None, intermittent=False)
    else:
        if (cycles := dataset.cycles) is None:
            cycles = fitting.helpful_cycles(windowing, series.panel.before(cuts.validation))
        windowing = windowing.changed(cycles=cycles, cuts=cuts)

    learnt = series_ages(series) > cuts.test
    if stepwise:
        learnt = np.arange(len(learnt)) < dataset.bounds(series.length)[1]
    mean = float(known.mean())
    encoding = SeriesEncoding(
        **dict(windowing),
        targets=(NumberTarget(name=series.names[0], offset=mean, scale=known.std(), mean=mean),),
        columns=dataset.columns_in_use().changed(others=series.names[1 : windowing.predicted]),
        calendar=series.calendar,
        learnt_until=series.times[learnt].max(),
        learnt_points=int(learnt.sum()),
        names=tuple(column.name for column in series.table.columns),
        reading=Reading(decimal=dataset.reading.decimal),
    )
    return series, encoding, cuts


def series_ages(series: Series) -> Array:
    """(points,): see `Panel.ages`. Those before their series' first target are older than any."""
    return np.where(series.steps < 0, np.inf, series.panel.ages[series.steps])


def _learnable_values(dataset: SeriesSettings, series: Series, cuts: Cuts) -> Array:
    """The target's, in the training part."""
    name, training = series.names[0], series_ages(series) > cuts.validation
    known = series.values[training, 0]
    if len(known := known[~np.isnan(known)]) < _FEWEST:
        raise _too_short(series, cuts)
    if np.ptp(known) == 0:
        raise NnsimError(f'"{name}" never changes in the training part: there is nothing to learn.')
    if np.nanmax(np.abs(series.values[training])) > 1e100:
        raise NnsimError("The series has values past the limit of 1e100.")
    if dataset.values == "percent" and not known.all():
        line = series.table.line(int(series.first_rows[np.argmax(series.values[:, 0] == 0)]))
        raise NnsimError(
            f'"{name}" is zero on line {line:,}, and a change from zero has no percent. '
            "Use differences for the values."
        )
    return np.asarray(known)


def _count(series: Series) -> int:
    return series.length if len(series.panel) == 1 else int(series.panel.lengths.sum())


def _too_short(series: Series, cuts: Cuts, windowing: Windowing | None = None) -> NnsimError:
    length = series.length if len(series.panel) == 1 else typical_length(series.panel)
    end = max(length - cuts.validation, 0)
    if len(series.panel) == 1 and cuts.validation:
        end = int((series_ages(series) > cuts.validation).sum())
    which = "The" if len(series.panel) == 1 else "A typical"
    has = f'{which} series has {counted(length, "value")} of "{series.names[0]}"'
    has += f", {end:,} of them for training" * (end < length)
    if windowing is None or end < _FEWEST:
        return NnsimError(f"{has}, which is too few to learn from. Add more rows.")
    whole = windowing.ahead if windowing.stepwise else 1  # the targets that an example needs
    if (takes := windowing.needs + whole) < end:
        return NnsimError(f"{has}, with too many gaps between them. Fill some, or add more rows.")
    most = (end - whole - 3) // windowing.spacing + 1
    cure = f"Set the window to {most:,} or less" if most > 0 else "Predict fewer steps at once"
    return NnsimError(
        f"{has}. That is too short for its window: one example takes {takes:,}. "
        f"{cure}, or add more rows."
    )


def _in_words(encoding: SeriesEncoding, count: int) -> list[str]:
    past = encoding.channels[: encoding.predicted]
    seen = ", ".join(f'"{each.name}"{_SEEN_AS.get(each.values, "")}' for each in past)
    seen += f", {encoding.spacing:,} steps apart" * (encoding.spacing > 1)
    seen += ", relative to their own level" * encoding.relative
    seen += f", and predicts the next {encoding.ahead:,}" * (encoding.ahead > 1)
    sentences = [f"One network learns all {count:,} series."] * (count > 1)
    sentences.append(f"The network sees the last {counted(encoding.window, 'value')} of {seen}.")
    known = [f'"{each.name}"' for each in encoding.channels[encoding.predicted :]]
    known += [_CYCLES.get(each, f"the {each}") for each in encoding.cycles]
    return sentences + [f"Known ahead: {', '.join(known)}."] * bool(known)
