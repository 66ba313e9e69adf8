"""`nnsim train`."""

from contextlib import suppress
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any

from nnsim.cli.answering import say_standing, say_target_notes, summary
from nnsim.cli.backtesting import print_backtest
from nnsim.cli.terminal import print_json, progress_bar, say, say_how_read
from nnsim.data.dataset import Prepared, Raw
from nnsim.errors import NnsimError
from nnsim.files import refuse_overwrite
from nnsim.progress import OnProgress
from nnsim.project.create import Options, begin
from nnsim.project.evaluation.cross_validation import check_folds, cross_validate
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.forecasting.backtest import Backtest, backtest, backtest_facts
from nnsim.project.inference.clusters import list_groups
from nnsim.project.inference.reconstruction import group_grid
from nnsim.project.interruption import interruption
from nnsim.project.project import Project, Run
from nnsim.project.storage import backups, project_file
from nnsim.project.training_session import KNOWN, TrainingSession

_MOST_LISTED = 10


def train(
    source: Path, output: Path | None, options: Options, as_json: bool, folds: int | None = None
) -> None:
    version = backups.FileVersion.of(source)
    project, prepared, raw = opened(source, output, options, folds)

    # Held until the file is written, so that a second Ctrl-C cannot lose the run.
    with interruption((interrupted := Event()).set):
        with progress_bar() as on_progress:
            run, evaluations = _run(project, prepared, on_progress, interrupted)
        if output is not None:
            say(backups.save(project.with_run(run), output, version).remark)

    say(run.verdict.text)
    say_ending(evaluations[prepared.parts.fairest[0]], output)
    # Last, so that Ctrl-C in the folds costs only their figures.
    crossed = None
    if folds and not interrupted.is_set():
        with suppress(KeyboardInterrupt), progress_bar() as on_progress:
            crossed = cross_validate(project, raw, folds, on_progress)
    if folds and not crossed:
        say("Stopped before the cross-validation was finished.")
    if as_json:
        folded = {"cross_validation": crossed.figures()} if crossed else {}
        print_json(facts(run, prepared) | folded)
    else:
        print_run(run, evaluations, prepared)
        if crossed:
            print(f"Cross-validation, {crossed.sentence()}")
    if run.stop == "diverged":
        raise SystemExit(1)


def opened(
    source: Path, output: Path | None, options: Options, folds: int | None
) -> tuple[Project, Prepared, Raw]:
    """Says how the data was understood."""
    if folds is not None:
        check_folds(folds)
    if output is not None:
        _check_output(output, source)
    with progress_bar() as on_progress:
        project, prepared, raw = begin(source, options, on_progress, say=say)
    say_how_read(prepared.raw)
    guesses = (
        [] if project_file.is_project(source) else prepared.dataset.all_guesses(prepared, options)
    )
    for remark in (*guesses, *prepared.remarks, *prepared.dataset.warnings(prepared).values()):
        say(remark)
    if how := prepared.dataset.split.explained(prepared.parts):
        say(how + " Change that with --split-by." * prepared.dataset.split.guessed)
    say_target_notes(prepared)
    return project, prepared, raw


def say_ending(fairest: Evaluation, output: Path | None) -> None:
    say_standing(fairest)
    say(f"Saved {output}" if output else "Not saved: give -o FILE.nnsim to keep the model.")


def facts(run: Run, prepared: Prepared) -> dict[str, Any]:
    targets = [target.name for target in run.checkpoint.model.encoding.targets]
    how = {"epochs": run.epochs, "train_seconds": run.seconds, "stopped": run.stop}
    figures = backtest_facts(_backtest(run, prepared)) | run.figures
    return {"targets": targets, **how, "split": prepared.parts.facts(), **figures}


def _backtest(run: Run, prepared: Prepared) -> Backtest | None:
    project = Project(run.dataset, run.checkpoint.model.graph, run.training).with_run(run)
    with progress_bar() as on_progress:
        return backtest(project, prepared.raw, None, on_progress)


def print_run(run: Run, evaluations: dict[str, Evaluation], prepared: Prepared) -> None:
    print(run.duration)
    print_backtest(_backtest(run, prepared))
    for part, evaluation in evaluations.items():
        on = {"training": "", KNOWN: prepared.parts.known_groups}.get(part, prepared.parts.held_out)
        title = "Known" if part == KNOWN else part.capitalize()
        print(f"{title:10}  {f'On {on}, ' * bool(on)}{summary(evaluation)}")
    if group_grid(run.checkpoint.model.resolved):
        _print_groups(*list_groups(run.checkpoint.model, prepared.raw))


def _print_groups(headings: list[str], rows: list[list[str]]) -> None:
    """The largest ones, in their first few columns."""
    ordered = sorted(rows, key=lambda row: -int(row[1]))
    lines = [row[:_MOST_LISTED] for row in (headings, *ordered[:_MOST_LISTED])]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    if len(rows) > _MOST_LISTED:
        print(f"And {len(rows) - _MOST_LISTED:,} smaller groups.")


def _check_output(output: Path, source: Path) -> None:
    """Before training, so that no time is spent on a model that cannot be kept."""
    if not project_file.is_project(source):
        refuse_overwrite(output, source)
    project_file.require_suffix(output)
    if not output.absolute().parent.is_dir():
        raise NnsimError(f"Cannot write {output}: there is no folder {output.parent}.")


def _run(
    project: Project, prepared: Prepared, on_progress: OnProgress, interrupted: Event
) -> tuple[Run, dict[str, Evaluation]]:
    on_progress("Preparing the engine", None)
    session, shown = TrainingSession(project, prepared), monotonic()
    wanted = session.planned_epochs
    for progress in session:
        if interrupted.is_set():
            session.trainer.wants_best = True
            break
        if progress.preparing is not None:
            on_progress("Computing features", progress.preparing)
        elif progress.refitting is not None:
            on_progress(session.refitting, progress.refitting)
        elif progress.point and monotonic() - shown > 0.25:
            doing = f"Epoch {progress.point.epoch:,}: {session.headline()}"
            on_progress(doing, progress.epochs / wanted if wanted else None)
            shown = monotonic()
    return session.finish(), session.evaluations
