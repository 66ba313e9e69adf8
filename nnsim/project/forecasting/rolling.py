"""Training on a panel, and forecasts of any length from any origins."""

from dataclasses import replace

import numpy as np

from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.origins import training_origins, validation_origins
from nnsim.data.series.panel import Panel
from nnsim.engine.inference import Inference
from nnsim.engine.network import Network, fixed
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.ensemble import EnsembleTrainer, members_of
from nnsim.project.model import Model
from nnsim.tensors import Array, Rows

_AT_ONCE = 2**21  # values
_RECENT, _MOST_RECENT = 36, 1000  # steps, that show a planned column's usual value


def encoding_of(model: Model) -> SeriesEncoding:
    assert isinstance(model.encoding, SeriesEncoding)
    return model.encoding


def learn(
    model: Model, training: Training, panel: Panel, newest: int, held: int, on_progress: OnProgress
) -> Model | None:
    """Trained afresh on the steps older than `newest`, or None if those hold no example.

    The latest `held` of them are for early stopping, and then join a refit.
    """
    encoding, every = encoding_of(model), training_origins(panel, encoding_of(model), newest)
    if not len(every):
        return None
    if not held or len(rows := training_origins(panel, encoding, newest + held)) < 2:
        rows, held = every, 0
    validation = validation_origins(panel, encoding, newest + held, newest)
    origins = np.unique(np.concatenate([every, rows, validation]))
    cuts = () if encoding.stepwise else (newest + held, newest)
    windows = encoding.windows(panel, panel.owners[origins], origins, cuts)
    network = Network(model.resolved, fixed(model.resolved, model.weights), training.seed)
    rows, validation, every = (origins.searchsorted(each) for each in (rows, validation, every))
    training = training.changed(relearn=True)
    if branches := members_of(model.graph, training):
        trainer: Trainer = EnsembleTrainer(network, training, windows, rows, validation)
    else:
        trainer = Trainer(network, training, windows, rows, validation, final_rows=every)
    planned = sum(own.epochs or 0 for _, own in branches) or training.epochs
    for progress in trainer:
        done = progress.epochs / planned if planned else progress.refitting
        on_progress("Learning", done)
    if trainer.stop == "diverged":
        raise NnsimError("Learning from the whole series blew up. Lower the learning rate.")
    return replace(model, weights=trainer.weights(), novelty=None)


def plan_ahead(
    encoding: SeriesEncoding, panel: Panel, series: Rows, origins: Rows, steps: int
) -> Array:
    """(origins, steps, planned). Where the plan says nothing, the recent median stands in.

    That is the usual price, and no promotion, even if the window holds nothing but one.
    """
    plan = panel.following(series, origins, steps)[..., encoding.predicted :]
    if not np.isnan(plan).any():
        return plan
    recent = max(encoding.reach, _RECENT)
    if panel.clock:  # at least a week, as a promotion outlasts many hours
        days = np.ptp(panel.clock(np.array([0, _RECENT]))) / _RECENT
        recent = max(recent, int(min(7 / days, _MOST_RECENT)))
    past = panel.past(series, origins, recent)[..., encoding.predicted :]
    never = np.asarray(np.isnan(past).all(axis=1))
    usual = np.where(never, np.nan, np.nanmedian(np.where(never[:, None], 0, past), axis=1))
    return np.where(np.isnan(plan), usual[:, None], plan)


def roll(
    model: Model,
    panel: Panel,
    series: Rows,
    origins: Rows,
    steps: int,
    on_progress: OnProgress = silent,
) -> Array:
    """(origins, steps, predicted): forecasts, each horizon of which is an input to the next.

    Each origin gets a copy of its own past and plan, so no later value can reach its forecast.
    """
    encoding = encoding_of(model)
    reach, ahead, predicted = encoding.reach, encoding.ahead, encoding.predicted
    whole = -(-steps // ahead) * ahead
    found = np.empty((len(origins), steps, predicted))
    pieces = min(
        len(origins) * (reach + whole) * len(encoding.channels) // _AT_ONCE + 1, len(origins)
    )
    for piece, some in enumerate(np.array_split(np.arange(len(origins)), pieces)):
        where = series[some], origins[some]
        paths = np.concatenate([panel.past(*where, reach), panel.following(*where, whole)], axis=1)
        paths[:, reach:, :predicted] = np.nan
        paths[:, reach:, predicted:] = plan_ahead(encoding, panel, *where, whole)
        ticks, rows = panel.ticks(origins[some], series[some]) - reach, np.arange(len(some))
        bounds = np.arange(len(some) + 1) * (reach + ahead)
        for done in range(0, steps, ahead):
            on_progress("Forecasting", (piece + done / steps) / pieces)
            values = paths[:, done : done + reach + ahead].reshape(bounds[-1], -1)
            copies = Panel(values, bounds, ticks + done, panel.planned, panel.clock)
            with np.errstate(all="ignore"):  # a forecast may grow without bound
                windows = encoding.windows(copies, rows, copies.starts + reach)
                outputs = Inference(model.network, windows, rows, targets=False).run()
                answers = encoding.values(outputs, windows, rows)
            paths[:, done + reach : done + reach + ahead, :predicted] = answers
        found[some] = paths[:, reach : reach + steps, :predicted]
    return found
