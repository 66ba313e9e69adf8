"""The one trainer. The command line, the API and the window all loop over it."""

from collections.abc import Generator, Iterator, Sequence
from itertools import chain
from math import nan
from time import perf_counter
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.batch_loader import BatchLoader
from nnsim.engine.early_stopping import EarlyStopping
from nnsim.engine.feature_cache import FeatureCache
from nnsim.engine.inference import Inference
from nnsim.engine.init_from_data import init_from_examples
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import Rule, RuleContext
from nnsim.engine.rules import RULES
from nnsim.engine.training_settings import MAX_EPOCHS, EpochLoss, Progress, Stop, Training
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Chunks
from nnsim.tensors import Array, Examples, Rows, by_last_axis

SAMPLE = 1024  # training examples that stand for all of them where a rough figure will do
BLOWN_UP = 1e4  # times the initial loss


def why_not(resolved: ResolvedGraph, training: Training, example_count: int) -> str | None:
    """Why this training cannot start, if it cannot."""
    try:
        _loss(resolved.checked(), training)
    except NnsimError as error:
        return str(error)
    reason = training.rule.why_not(resolved, example_count)
    if not reason and training.rule.planned and not (training.epochs or training.most_epochs):
        return "A learning rate schedule needs the length of training. Set Epochs or Max epochs."
    other = working_rule(resolved, example_count) if reason else None
    if other and other.kind != training.rule.kind:
        return f'{reason} The rule "{other.kind}" can train this network.'
    return reason


def working_rule(resolved: ResolvedGraph, example_count: int) -> Rule | None:
    """The first that can train a sound graph with its usual settings."""
    rules = (kind.checked() for kind in RULES.values())
    return next((rule for rule in rules if not rule.why_not(resolved, example_count)), None)


def _loss(resolved: ResolvedGraph, training: Training) -> Loss:
    assert resolved.data.target is not None  # the output layer has a fault otherwise
    return Loss(training.loss, resolved.specs[resolved.graph.output.id], resolved.data.target)


class Refit(NamedTuple):
    """A last training on more rows, which follows however the epochs were chosen."""

    examples: Examples
    rows: Rows
    start: Weights | None = None  # an earlier refit's weights, where a run is continued
    owed: int = 0  # epochs of the continued run that no refit has had
    held: Rows | None = None  # of its rows, for early stopping of its own


class Trainer:
    """Iterate to train: it yields about every 20 ms and after each epoch.

    How the work is cut into pieces has no effect on the weights.
    """

    def __init__(
        self,
        network: Network,
        training: Training,
        examples: Examples,
        rows: Rows,
        validation_rows: Rows,
        history: Sequence[EpochLoss] = (),
        final_rows: Rows | None = None,
    ) -> None:
        """Trains `network` in place. Give the `history` so far to continue a run.

        `final_rows` are those to refit on, by default the training and validation rows.
        """
        if reason := why_not(network.resolved, training, len(rows)):
            raise NnsimError(reason)
        self.training, self.history = training, list(history)
        self.stop: Stop | None = None
        self.stepping = False  # yield after every update
        self.wants_best = training.epochs is None  # rather than the latest weights
        self.refit: Refit | None = None  # set it before iterating
        self.baselines = nan, nan  # training and validation loss of answering the average
        self._first_epoch = self.best_epoch = history[-1].epoch if history else 0

        rng = np.random.default_rng([training.seed, self._first_epoch])
        self._loss = _loss(network.resolved, training)
        self._most = training.epochs or training.most_epochs or MAX_EPOCHS
        self._features = FeatureCache(network, examples, varied=rows)
        self._seen_rows = np.concatenate([rows, validation_rows])
        self._preparing: float | None = None
        ctx = RuleContext(network, self._loss, BatchLoader(self._features, rows), self._most, rng)
        self._learner = training.rule.start(ctx)
        self.network = self._learner.network
        # With the epochs set, the sample has no say in when to stop, and fewer will do.
        most = SAMPLE // 4 if training.epochs and len(rows) > SAMPLE else SAMPLE
        sample = rows[:: -(-len(rows) // most)]
        if examples.specs.stream:
            sample = rows[:most]  # unbroken, so that state is carried
        self._sample = Inference(self.network, examples, sample, True)
        self._validation = None
        if len(validation_rows):
            self._validation = Inference(self.network, examples, validation_rows, True)
        self._losses = {
            runner: self._loss.meter(runner.outputs, runner.targets, runner.weights)
            for runner in filter(None, (self._sample, self._validation))
        }
        self._best = self.network.snapshot()
        self._count, self._seconds = len(rows), 0.0
        self._raw, self._examples, self._rows = network, examples, rows
        self._unfitted, self._initial = list(network.unfitted), self._best
        self._final_rows = np.sort(self._seen_rows) if final_rows is None else final_rows
        self._second: Trainer | None = None
        self._final: Weights | None = None
        self._refitting: float | None = None
        self._rate: float | None = None

    def set_rate(self, rate: float) -> None:
        self._rate = rate
        (self._second or self._learner).set_rate(rate)

    def weights(self) -> Weights:
        """The weights to keep: the refit's, once that is finished, or else those from before it."""
        return self._final or self.weights_before_refit()

    def weights_before_refit(self) -> Weights:
        """From the training rows alone: the best so far, unless the user chose where it ends."""
        return self._best if self.keeps_best() else self.network.snapshot()

    @property
    def refitted(self) -> bool:
        """Whether `weights` have learnt from the validation examples."""
        return self._final is not None

    def keeps_best(self) -> bool:
        if self.stop in ("settled", "diverged") or not np.isfinite(self.network.flat).all():
            return True
        had_its_turn = self.best_epoch > self._first_epoch or self.stop == "epochs"
        # A start fitted to the target is a candidate in its own right.
        graph = self.network.resolved.graph
        had_its_turn |= any(graph.node(id).layer.fitted for id in self._unfitted)
        return self.wants_best and self.stop != "target" and had_its_turn

    def end(self) -> None:
        """Stop here, unless training has already stopped."""
        self.stop = self.stop or "asked"
        if not self.history:
            self.history.append(EpochLoss(0, nan, nan))

    def latest_outputs(self) -> tuple[Rows, Array]:
        """The validation examples as last measured or, without any, some training examples."""
        if self._validation:
            return self._validation.rows, self._validation.outputs
        return self._sample.rows, self._sample.run()

    def dead_share(self) -> float:
        """The largest share of any hidden layer's neurons that are dead: no example moves them."""
        if self._preparing is not None:
            return 0.0
        next(self._sample.pieces(), None)  # one batch is enough
        shares = [0.0]
        for node in self.network.resolved.order:
            if self._is_bypassed(node.id):  # a branch with nothing to add does well to fall silent
                continue
            function = node.layer.function()
            # Linear neurons cannot die: a gradient always reaches their weights.
            if node.layer.place == "hidden" and function and function[0] != ACTIVATIONS["linear"]:
                # A filter is one neuron, wherever in the picture it looks.
                batch = [bound.values[node.id].data for bound in self._sample.passes]
                outputs = by_last_axis(np.concatenate(batch))
                if len(outputs) > 1:
                    with np.errstate(invalid="ignore", over="ignore"):  # in a run that blew up
                        shares.append(float(np.mean(np.ptp(outputs, axis=0) < 1e-6)))
        return max(shares)

    def _is_bypassed(self, id: str) -> bool:
        resolved, reached = self.network.resolved, set[str]()
        for node in resolved.order:
            sources = resolved.sources[node.id]
            if node.id != id and (not sources or reached.intersection(sources)):
                reached.add(node.id)
        return resolved.graph.output.id in reached

    def __iter__(self) -> Iterator[Progress]:
        # Where rules solve equations, BLAS's threads gain little, and stall on a busy machine.
        with threadpool_limits(1, "blas"):
            started = perf_counter()
            for epochs, point in chain(self._train(), self._run_refit()):
                self._seconds += perf_counter() - started
                seen = round((epochs - self._first_epoch) * self._count)
                yield Progress(epochs, seen, self._seconds, point, self._preparing, self._refitting)
                started = perf_counter()

    def _prepare(self) -> Iterator[tuple[float, None]]:
        for self._preparing in self._features.compute(self._seen_rows):  # noqa: B020
            yield self._first_epoch, None
        self._preparing = None
        seed = self.training.seed
        for id in self._raw.unfitted:
            for _ in init_from_examples(self._raw, id, self._examples, self._rows, seed):
                yield self._first_epoch, None
            for name, array in self._raw.weights[id].items():
                self.network.weights[id][name][...] = array
            self._best = self.network.snapshot()
        self._raw.unfitted = []

    def _refit(self, rows: Rows, applies: bool = True) -> Refit | None:
        """The one that was set or else, where `relearn` applies, one on these rows."""
        relearn = Refit(self._examples, rows) if self.training.relearn and applies else None
        refit = self.refit or relearn
        more = refit is not None and len(refit.rows) > self._count
        return refit if more and self.stop != "diverged" else None

    def _run_refit(self) -> Iterator[tuple[float, None]]:
        """From the same start, on more examples, for as many epochs as proved best."""
        stops_early = self.training.epochs is None and self.stop != "target"
        refit = self._refit(self._final_rows, stops_early)
        if refit is None or self.stop == "asked":
            return
        last = self.history[-1].epoch
        if stops_early and refit.held is not None:
            yield from self._refit_afresh(refit, refit.held, last)
            return
        # A schedule only works whole.
        chosen = self.best_epoch if self.keeps_best() else last
        epochs = chosen - self._first_epoch
        if epochs and self.training.rule.planned:
            epochs = last - self._first_epoch
        epochs += refit.owed
        training = self.training.changed(epochs=epochs or 1, target_error=None)
        start = refit.start or self._initial
        second = self._second = self._like(start, training, refit, refit.rows, refit.rows[:0])
        self._refitting = 0.0
        yield last, None
        for done, _ in second._train() if epochs else second._prepare():
            self._refitting = done / (epochs or 1)
            yield last, None
        if second.stop != "diverged":
            self._final = second.network.snapshot()

    def _refit_afresh(self, refit: Refit, held: Rows, last: int) -> Iterator[tuple[float, None]]:
        """A whole training, which chooses its epochs on `held` and then learns those rows too."""
        rows, training = np.setdiff1d(refit.rows, held), self.training.changed(relearn=True)
        second = self._second = self._like(self._initial, training, refit, rows, held)
        self._refitting = 0.0
        for done, _ in chain(second._train(), second._run_refit()):
            # Its length is not known, so the first half only ever nears its end.
            again = second._refitting
            self._refitting = (done / (done + last + 1) if again is None else 1 + again) / 2
            yield last, None
        if second.stop != "diverged":
            self._final = second.weights()

    def _like(
        self, start: Weights, training: Training, refit: Refit, rows: Rows, held: Rows
    ) -> "Trainer":
        raw = self._raw
        network = Network(raw.resolved, start, dtype=raw.dtype, overrides=raw.overrides)
        network.unfitted = list(self._unfitted)
        trainer = Trainer(network, training, refit.examples, rows, held)
        if self._rate:
            trainer.set_rate(self._rate)
        return trainer

    def _train(self) -> Iterator[tuple[float, EpochLoss | None]]:
        learner, chunks, epoch = self._learner, Chunks(), self._first_epoch
        yield from self._prepare()
        loss = yield from self._measure(self._sample, epoch)
        point = EpochLoss(epoch, loss, (yield from self._measure(self._validation, epoch)))
        baseline = self._loss.of_average(self._sample.targets, self._sample.weights)
        held = self._validation
        held_out = self._loss.of_average(held.targets, held.weights) if held else nan
        self.baselines = baseline, held_out
        steps = learner.steps_per_epoch * self.training.rule.stride
        stopping = EarlyStopping(point, steps, baseline)
        if not self.history:
            self.history.append(point)
            yield epoch, point

        limit = BLOWN_UP * max(loss, baseline)
        while not self.stop:
            learner.begin_epoch()
            for piece in chunks.of(learner.steps_per_epoch, lambda: self.stepping):
                chunks.run(learner.run, len(piece))
                loss = learner.mean_loss()
                if not loss <= limit:  # also true of NaN
                    self.stop = "diverged"
                    return
                if piece.stop < learner.steps_per_epoch:
                    yield epoch + piece.stop / learner.steps_per_epoch, None
            epoch += 1
            point = EpochLoss(epoch, loss, (yield from self._measure(self._validation, epoch)))
            if not np.isfinite(self.network.flat).all():
                self.stop = "diverged"
                return
            judged = point
            if not self._validation:
                # An epoch's own loss is from before its last update, which may have been ruinous.
                judged = point._replace(training=(yield from self._measure(self._sample, epoch)))
            self.history.append(point)
            self._judge(point, judged, stopping)
            yield epoch, point

    def _measure(
        self, runner: Inference | None, epoch: int
    ) -> Generator[tuple[float, None], None, float]:
        if runner is None:
            return nan
        for _ in runner.pieces():
            if not self.stepping:
                yield epoch, None
        return self._losses[runner]()

    def _judge(self, point: EpochLoss, judged: EpochLoss, stopping: EarlyStopping) -> None:
        if stopping.is_best(judged):
            self._best, self.best_epoch = self.network.snapshot(), point.epoch
        done, wanted = point.epoch - self._first_epoch, self.training
        if wanted.target_error is not None and point.training <= wanted.target_error:
            self.stop = "target"
        elif done == self._most:
            self.stop = "epochs"
        elif not (wanted.epochs or wanted.rule.planned) and (
            point.training == 0 or stopping.exhausted(point, wanted.target_error is not None)
        ):
            self.stop = "settled"
