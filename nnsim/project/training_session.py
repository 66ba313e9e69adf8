"""A run under way: the trainer, joined to a project's data and words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.engine.network import Network, Weights
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.engine.trainer import Refit, Trainer
from nnsim.engine.training_settings import EpochLoss, Progress
from nnsim.progress import OnProgress, silent
from nnsim.project.ensemble import EnsembleTrainer, members_of
from nnsim.project.evaluation.best_run import validation_digest
from nnsim.project.evaluation.diagnosis import Verdict, judge, judge_memory
from nnsim.project.evaluation.evaluate import Evaluation, evaluate_rows
from nnsim.project.evaluation.metrics import ClassScore, Score, reconstruction_score, score
from nnsim.project.evaluation.overlap import example_hashes
from nnsim.project.evaluation.separability import is_inseparable
from nnsim.project.inference.novelty import fit_novelty
from nnsim.project.memory_limits import require_memory
from nnsim.project.model import Model
from nnsim.project.pretrained import given_weights
from nnsim.project.project import Checkpoint, Project, Run
from nnsim.project.thresholds import with_thresholds
from nnsim.tensors import Rows

_MOST_SCORED = 10_000  # training examples in a run's figures; validation and test count in full
_ENSEMBLE = "An ensemble of {} networks, which learn one after another."
_REFIT_VALIDATION = "Then refit with the validation data added."
_REFIT_ALL = "Scored, then refit on all rows."
_ON_KNOWN = "Early stopping watches known groups."
_NOT_REFIT = "It was stopped before the refit on all rows, so it lacks the held-out ones."
KNOWN = "known_groups"  # beside the parts in a run's figures
_FAR_BETTER = 0.75  # times the error that it is compared with


class TrainingSession:
    """Iterate to train, then call `finish`, also after leaving the loop early."""

    def __init__(self, project: Project, prepared: Prepared, resume: bool = False) -> None:
        """Starts from fresh weights or, to `resume`, from the project's.

        Resuming an unchanged network extends its run; otherwise it is a new run.
        """
        resume = resume and project.learnt_from(prepared)
        self._project, self._prepared, self._straight = project, prepared, not resume
        self.number, history = project.next_run_number, []
        self._earlier_seconds, self._ended = 0.0, False
        self.evaluations: dict[str, Evaluation] = {}  # by part, once finished
        if resume and (run := project.model_run):
            self.number, self._earlier_seconds = run.number, run.seconds
            history = [EpochLoss(int(epoch), *losses) for epoch, *losses in run.history.tolist()]
        resumed = project.checkpoint if resume else None
        encoding = resumed.model.encoding if resumed else prepared.encoding
        self._encoding = with_thresholds(encoding, project.thresholds)

        resolved = resolve(project.graph, prepared.encoding.specs)
        given = given_weights(resolved.checked(), project.weights)
        require_memory(resolved, project.training, prepared)
        # Weights that have learnt the validation examples would make those useless from here on.
        start = {**((resumed.before_refit or project.weights) if resumed else {}), **given}
        network = Network(resolved, start, project.training.seed, overrides=project.overrides)
        examples, parts = prepared.encoded.examples, prepared.parts
        training, rows = project.training, (parts.training, parts.watched)
        self._branches = [] if resume else members_of(project.graph, training)
        if self._branches:
            self.trainer: Trainer = EnsembleTrainer(network, training, examples, *rows)
        else:
            self.trainer = Trainer(network, training, examples, *rows, history)
        if parts.refit:
            self.trainer.refit = _refit(project, prepared, resolved, resume)
        in_branches = sum(own.epochs or 0 for _, own in self._branches)
        self.planned_epochs = in_branches or training.epochs or training.most_epochs
        self.progress = Progress(history[-1].epoch if history else 0, 0, 0.0)

    def __iter__(self) -> Iterator[Progress]:
        for self.progress in self.trainer:  # noqa: B020  kept for `finish`
            yield self.progress

    def set_rate(self, rate: float) -> None:
        training = self._project.training
        changed = training.changed(rule=training.rule.changed(rate=rate))
        self.trainer.set_rate(rate)
        self._straight &= changed == training
        self._project = replace(self._project, training=changed)

    @cached_property
    def _inseparable(self) -> bool:
        examples, rows = self._prepared.encoded.examples, self._prepared.parts.training
        return is_inseparable(self.trainer.network, examples, rows)

    def _reconstructed(self, rows: Rows) -> Score:
        return reconstruction_score(self.trainer.network, self._prepared.encoded.examples, rows)

    def verdict(self) -> Verdict:
        if self._encoding.specs.signs and self.trainer.stop in ("epochs", "settled", "target"):
            return judge_memory(self._reconstructed(self._prepared.parts.training).example_errors)
        inseparable = self.trainer.stop is not None and self._inseparable
        series = self._encoding.continues == "series"
        dead = self.trainer.dead_share()
        verdict = judge(self.trainer, dead, inseparable, series, self._beats_guessing)
        if self._branches and self.trainer.stop != "diverged":  # its loss leaps with each member
            verdict = Verdict("neutral", _ENSEMBLE.format(len(self._branches)))
        parts = self._prepared.parts
        sentences = [verdict.text] + [_ON_KNOWN] * (parts.watched is parts.known)
        if self.trainer.refitted:
            sentences.append(_REFIT_ALL if parts.refit else _REFIT_VALIDATION)
        elif parts.refit and self._ended and self.trainer.stop != "diverged":
            sentences.append(_NOT_REFIT)
        return replace(verdict, text=" ".join(sentences))

    def _beats_guessing(self) -> bool:
        """Later rows or new groups may be so alike that no model beats their own average."""
        scores = self._scores()
        errors = (each.errors() for each in scores if self._prepared.parts.by)
        return any(own < _FAR_BETTER * baseline for own, baseline in errors) or any(
            isinstance(each, ClassScore) and each.ranks_well() for each in scores
        )

    @property
    def refitting(self) -> str:
        """What it is doing while its progress has `refitting`."""
        on = "on all rows" if self._prepared.parts.refit else "with the validation data"
        return f"Refitting {on}"

    def headline(self) -> str:
        """How good the latest epoch is, in the user's units."""
        parts = self._prepared.parts
        on = " on known groups" * (parts.watched is parts.known)
        return "; ".join(each.headline() for each in self._scores()) + on

    def _scores(self) -> list[Score]:
        rows, outputs = self.trainer.latest_outputs()
        if not self._encoding.targets:
            return [self._reconstructed(rows[:: len(rows) // 1001 + 1])]
        answers = self._encoding.decode(outputs, self._prepared.encoded.examples, rows)
        return list(map(score, answers, [truth[rows] for truth in self._prepared.truths]))

    def finish(self, on_progress: OnProgress = silent) -> Run:
        """End the run, with the weights that are to be kept."""
        trainer = self.trainer
        trainer.end()
        self._ended = True
        epoch = trainer.best_epoch if trainer.keeps_best() else self.progress.epochs
        before_refit = trainer.weights_before_refit() if trainer.refitted else None
        return self._run(trainer.weights(), epoch, on_progress, before_refit)

    def so_far(self, on_progress: OnProgress = silent) -> Run:
        """The run as it stands in a pause, with the weights of this moment. It can go on."""
        if self.progress.refitting is not None:  # its weights are of no use until it ends
            return self.finish(on_progress)
        return self._run(self.trainer.network.snapshot(), self.progress.epochs, on_progress)

    def best_so_far(self, on_progress: OnProgress = silent) -> Run:
        """The run with its best weights yet, in case it never ends. It can go on."""
        trainer = self.trainer
        wanted, trainer.wants_best = trainer.wants_best, True
        epoch = trainer.best_epoch if trainer.keeps_best() else self.progress.epochs
        weights, trainer.wants_best = trainer.weights_before_refit(), wanted
        return self._run(weights, epoch, on_progress)

    def _model(self, weights: Weights, prepared: Prepared, on_progress: OnProgress) -> Model:
        model = Model(self._encoding, self._project.graph, weights)
        return replace(model, novelty=fit_novelty(model.network, prepared, on_progress))

    def _run(
        self,
        weights: Weights,
        epoch: float,
        on_progress: OnProgress,
        before_refit: Weights | None = None,
    ) -> Run:
        """`before_refit` is given where `weights` have learnt held-out examples too."""
        trainer, prepared, parts = self.trainer, self._prepared, self._prepared.parts
        learnt, scored = parts.training, weights if before_refit is None else before_refit
        model = first = self._model(scored, prepared, on_progress)
        if before_refit is not None:
            learnt, seen = np.union1d(parts.final, parts.watched), prepared
            if parts.refit:  # the latest rows and every group are familiar now
                encoded = prepared.unhidden or prepared.encoded
                seen = replace(prepared, parts=replace(parts, training=learnt), encoded=encoded)
            model = self._model(weights, seen, on_progress)
            # Learnt examples look more familiar than new ones, and would set the limits too low.
            if model.novelty and first.novelty:
                model = replace(model, novelty=model.novelty._replace(limits=first.novelty.limits))
        evaluations = self.evaluations = _evaluations(prepared, model, first, on_progress)
        hashes = example_hashes(prepared, learnt)
        return Run(
            dataset=prepared.dataset,
            training=self._project.training,
            checkpoint=Checkpoint(model, prepared.fingerprint, self.number, before_refit, hashes),
            history=np.array(trainer.history or [EpochLoss(0, np.nan, np.nan)], np.float64),
            kept_epoch=epoch,
            stop=trainer.stop or "asked",
            seconds=self._earlier_seconds + self.progress.seconds,
            verdict=self.verdict(),
            headline=evaluations.get("validation", evaluations["training"]).headline(),
            figures={part: evaluation.figures() for part, evaluation in evaluations.items()},
            overrides=self._project.overrides,
            straight=self._straight,
            scored_on=validation_digest(prepared),
            known_groups=evaluations[KNOWN].headline() if KNOWN in evaluations else "",
        )


def _evaluations(
    prepared: Prepared, model: Model, before_refit: Model, on_progress: OnProgress
) -> dict[str, Evaluation]:
    """By part. No held-out part is scored by a model that was refit with it."""
    parts, data = prepared.parts, (prepared.encoded, prepared.truths)
    found: dict[str, Evaluation] = {}
    for part, rows in parts:
        if part == "training":
            rows = rows[:: len(rows) // _MOST_SCORED + 1]
        if len(rows):
            judged = before_refit if parts.is_refit(part) else model
            found[part] = evaluate_rows(judged, *data, rows, on_progress)
    if len(parts.known):
        known = evaluate_rows(before_refit, *data, parts.known, on_progress)
        if _is_far_better(known, found[parts.fairest[0]]):
            found[KNOWN] = known
    return found


def _refit(project: Project, prepared: Prepared, resolved: ResolvedGraph, resume: bool) -> Refit:
    rows = prepared.parts.final
    refit = Refit((prepared.unhidden or prepared.encoded).examples, rows)
    if resume and project.checkpoint and project.checkpoint.before_refit:
        start = Network(resolved, {**project.weights, **given_weights(resolved, project.weights)})
        return refit._replace(start=start.snapshot())
    if resume:
        return refit._replace(owed=int(run.kept_epoch) if (run := project.current_run) else 0)
    if prepared.parts.in_time:
        # After a change over time, later rows stop training long before all rows are learnt.
        shuffled = np.random.default_rng(project.training.seed).permutation(rows)
        return refit._replace(held=np.sort(shuffled[::10]))
    return refit


def _is_far_better(one: Evaluation, other: Evaluation) -> bool:
    """Than the other and than its own baseline, by a gap that shows beside that baseline."""
    pairs = ((a.errors(), b.errors()) for a, b in zip(one.scores, other.scores, strict=True))
    return any(
        own < _FAR_BETTER * min(baseline, new) and new - own > 0.1 * baseline
        for (own, baseline), (new, _) in pairs
    )
