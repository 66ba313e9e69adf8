"""Python, or a command, that trains the current run again to the same weights.

The ordinary options say as much as they can, and `settings` says the rest. Nothing is assumed of
what an option does: the project is started from them, and compared with the run's.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nnsim.data.dataset import Prepared, Raw
from nnsim.data.kinds import kind_for
from nnsim.data.tables.source import TableSource
from nnsim.engine.graph import Graph
from nnsim.engine.network import Weights, fixed
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project import pretrained, settings_overlay
from nnsim.project.create import Options, start
from nnsim.project.export.as_options import OptionValues, data_options, net_of, training_options
from nnsim.project.export.code import Language, written
from nnsim.project.project import Project, Run
from nnsim.project.storage import backups, project_file
from nnsim.project.thresholds import thresholds_said
from nnsim.project.training_session import TrainingSession

_MOST_CELLS = 200  # of a typed table that is written out in the code
_QUICK = 3.0  # seconds; a run of unknown course is checked by training, if it took no longer


class Recipe(NamedTuple):
    text: str
    remarks: list[str]  # for the user, such as why the weights will differ
    exact: bool


def recipe(
    project: Project, language: Language, on_progress: OnProgress = silent, copy: Path | None = None
) -> Recipe | None:
    """For the run that the current weights came from or, without one, for what Train would do.

    Some runs, such as one on recordings, can only be read from a copy of the project. That is saved
    as `copy`, which is for the user to choose. Without one, such a run gives None.
    """
    run = project.current_run
    wanted = project.brought_back(run) if run else project
    if wanted.dataset is None:
        raise NnsimError("This file holds a model alone, with no data to train on.")
    raw = wanted.dataset.read(on_progress)
    prepared = wanted.dataset.prepare(raw, on_progress)
    wanted = replace(wanted, graph=_in_use(wanted.graph))
    doubts = []
    if run:
        wanted = wanted.with_training(_ending_like(run))
        doubts = list(_doubts(run, wanted, prepared, on_progress))
    elif project.by_hand:
        doubts = ["Weights were changed by hand, so it starts a new run, as Train would."]

    name = file_name(f"{prepared.dataset.name}-run{f'-{run.number}' if run else ''}")
    remarks = [] if run or doubts else ["The code starts a new run with the present settings."]

    def from_source(source: object) -> str:
        said = _said(source, wanted, prepared, raw, on_progress)
        if said is None:
            return ""
        said |= thresholds_said(wanted.thresholds, prepared.encoding)
        return written(language, source, said, name, doubts)

    source = _source(wanted, prepared, language)
    if not (text := "" if source is None else from_source(source)):
        if copy is None:
            return None
        remarks += filter(None, [_save_copy(wanted, copy, on_progress)])
        if not (text := from_source(copy)):
            raise NnsimError(f"This run cannot be written as options. Train {copy} instead.")
        remarks.append(f"The code reads a copy of the settings and examples, saved to {copy}.")
    return Recipe(text, [*doubts, *remarks], not doubts)


def file_name(name: str) -> str:
    """Of nothing but letters, digits and hyphens, which every system and shell takes."""
    return re.sub(r"\W+", "-", name).strip("-")[-60:] or "nnsim"


def _in_use(graph: Graph) -> Graph:
    """Without the layers that do not lead to the output."""
    used = graph.upstream(graph.output.id)
    nodes = [node for node in graph.nodes if node.id in used]
    return graph.changed(nodes=nodes, links=[link for link in graph.links if link.target in used])


def _has_precomputed(graph: Graph) -> bool:
    return any(node.layer.precomputed for node in graph.nodes)


def _essence(graph: Graph) -> object:
    """All of a graph that bears on its weights. Ids do: they seed the initialisation."""
    return {node.id: (node.layer, graph.sources(node.id)) for node in _in_use(graph).nodes}


def _ending_like(run: Run) -> Training:
    """Settings that end by themselves where the run was ended by hand."""
    training = run.training
    if run.stop == "asked" and _can_end_at(run):
        return training.changed(epochs=int(run.kept_epoch))
    by_itself = training.epochs is None and run.stop in ("settled", "epochs")
    if by_itself and run.checkpoint.before_refit is None and "validation" in run.figures:
        return training.changed(relearn=False)  # it was stopped during its refit
    return training


def _can_end_at(run: Run) -> bool:
    """Fewer epochs would squeeze a rate schedule, and each member of an ensemble has its own."""
    plain = not (run.training.rule.planned or run.training.branches)
    return plain and run.kept_epoch >= 1 and run.kept_epoch % 1 == 0


def _doubts(
    run: Run, wanted: Project, prepared: Prepared, on_progress: OnProgress
) -> Iterator[str]:
    """Why training `wanted` will not give the run's weights."""
    if run.checkpoint.fingerprint != prepared.fingerprint:
        yield "The data has changed since this run, so the weights will differ."
    elif run.stop == "asked" and not _can_end_at(run):
        yield (
            f"This run was stopped by hand at epoch {run.kept_epoch:g}, where no setting can stop "
            "it, so the weights will differ."
        )
    elif prepared.parts.refit and run.checkpoint.before_refit is None:
        yield "This run was stopped before its refit on all rows, so the weights will differ."
    elif not run.straight and run.seconds > _QUICK:
        yield "If this run was continued, or its learning rate changed, the weights will differ."
    elif not run.straight and not _same(_trained(wanted, prepared, on_progress), wanted.weights):
        yield (
            "Training straight through gives other weights than this run's, as when a run was "
            "continued or its learning rate changed on the way."
        )


def _trained(project: Project, prepared: Prepared, on_progress: OnProgress) -> Weights:
    session = TrainingSession(project, prepared)
    for progress in session:
        on_progress("Checking by training again", None)
        if progress.seconds > 10 * _QUICK:  # so it is another run
            return {}
    return session.trainer.weights()


def _same(one: Weights, other: Weights) -> bool:
    arrays = [(a, other.get(id, {}).get(n)) for id, own in one.items() for n, a in own.items()]
    return bool(one) and all(b is not None and np.array_equal(a, b) for a, b in arrays)


def _source(wanted: Project, prepared: Prepared, language: Language) -> object:
    """The data's path, or the columns of a small typed table. None if those would not be all."""
    dataset = wanted.dataset
    assert dataset is not None
    recorded: dict[str, object] = {}
    dataset.model_dump_json(context=recorded)
    if recorded or wanted.overrides or not _has_usual_pretrained_weights(wanted, prepared):
        return None
    if not isinstance(dataset, TableSource) or dataset.typed is None:
        return dataset.path
    names, rows = dataset.typed.names, dataset.typed.rows
    if language != "python" or len(names) * len(rows) > _MOST_CELLS:
        return None
    return {
        name: _plain(cells) for name, cells in zip(names, zip(*rows, strict=False), strict=False)
    }


def _plain(cells: tuple[str, ...]) -> list[Any]:
    """As numbers, where Python spells them all just as they were typed."""
    for kind in (int, float):
        with suppress(ValueError, OverflowError):
            numbers = list(map(kind, cells))
            if tuple(map(repr, numbers)) == cells and np.isfinite(np.array(numbers, float)).all():
                return numbers
    return list(cells)


def _has_usual_pretrained_weights(wanted: Project, prepared: Prepared) -> bool:
    resolved = resolve(wanted.graph, prepared.encoding.specs).checked()
    if not resolved.precomputed():
        return True
    if not pretrained.available():  # and naming the network would fetch them
        pretrained.given_weights(resolved, wanted.weights)  # raises unless the project has its own
        return False
    own = fixed(resolved, wanted.weights)
    return not own or _same(own, pretrained.given_weights(resolved, {}))


def _save_copy(wanted: Project, path: Path, on_progress: OnProgress) -> str:
    """Of what training starts from, so that no later edit changes what the code does."""
    checkpoint = wanted.checkpoint if _has_precomputed(wanted.graph) else None
    copy = replace(wanted, runs=(), checkpoint=checkpoint)
    return backups.save(copy, path, None, on_progress, repeatable=False).remark


def _said(
    source: object, wanted: Project, prepared: Prepared, raw: Raw, on_progress: OnProgress
) -> OptionValues | None:
    """The options that start `wanted` from `source`, or None if none were found."""
    dataset = wanted.dataset
    assert dataset is not None
    known = raw if isinstance(source, Path) else None

    def started(options: OptionValues) -> tuple[Project, Prepared] | None:
        with suppress(NnsimError):
            found = start(source, Options(**options), on_progress, raw=known)
            return found if type(found[0].dataset) is type(dataset) else None
        return None

    spoken = data_options(dataset)
    said: OptionValues = {}
    if not (isinstance(source, Path) and project_file.is_project(source)):
        said = {name: spoken[name] for name in ("target", "no_target", "reading") if name in spoken}
        if dataset.kind != "table" or kind_for(source) is not type(dataset):
            said["kind"] = dataset.kind
        said |= net_of(wanted, prepared)
    elif not (wanted.overrides or _has_precomputed(wanted.graph)):  # a net would drop those
        # The file says it all, but these are what a reader will want to change.
        told = training_options(wanted.training)
        said = {name: told[name] for name in ("rule", "rate", "epochs") if name in told}
        said |= net_of(wanted, prepared)
    if (found := started(said)) is None:
        found = started(said := said | {"kind": dataset.kind})
    if found is None:  # what is guessed cannot even be learnt from
        own = {
            n: settings_overlay.whole(v)
            for n, v in dataset
            if n not in ("kind", *dataset.source_fields)
        }
        found = started(said := said | {"settings": {"dataset": own}})

    # The data goes first, since a template follows from it.
    for section in settings_overlay.SECTIONS:
        while found and (more := _unheard(section, found[0], wanted, said)):
            if (better := started(said | more)) is None:
                break
            said, found = said | more, better
        if found and (rest := _difference(section, found[0], wanted)):
            said |= {"settings": said.get("settings", {}) | {section: rest}}
            found = started(said)
    if found is None or any(
        _difference(each, found[0], wanted) for each in settings_overlay.SECTIONS
    ):
        return None
    return said if _alike(found[1], prepared) else None


def _unheard(section: str, project: Project, wanted: Project, said: OptionValues) -> OptionValues:
    """Ordinary options, not yet given, that should bring `project` nearer to `wanted`."""
    assert project.dataset is not None and wanted.dataset is not None
    heard: OptionValues = {}
    spoken: OptionValues = {}
    if section == "dataset":
        heard, spoken = data_options(project.dataset), data_options(wanted.dataset)
    elif section == "training":
        heard, spoken = training_options(project.training), training_options(wanted.training)
    more = {n: value for n, value in spoken.items() if n not in said and heard.get(n) != value}
    # Only the columns that are not so already.
    if "ignore" in more:
        more["ignore"] = [name for name in more["ignore"] if name not in heard.get("ignore", ())]
    if "types" in more:
        more["types"] = {n: t for n, t in more["types"].items() if heard["types"].get(n) != t}
    more = {name: value for name, value in more.items() if value not in ([], {})}
    return {"rule": more["rule"]} if "rule" in more else more  # it brings its own defaults


def _difference(section: str, project: Project, wanted: Project) -> Any:
    old, new = getattr(project, section), getattr(wanted, section)
    if section == "dataset":
        old, new = _bare(old, new), _bare(new, new)
    elif section == "graph":
        if _essence(old) == _essence(new):
            return {}
        places = {node.id: node.position for node in old.nodes}
        new = new.moved(places) if places.keys() == {node.id for node in new.nodes} else new
    return settings_overlay.difference(old, new)


def _bare(dataset: Any, like: Any) -> Any:
    """Without where it came from, and without the notes on how each choice was made."""
    same = {name: getattr(like, name) for name in like.source_fields if hasattr(dataset, name)}
    same["split"] = dataset.split.changed(guessed=False)
    if isinstance(columns := getattr(dataset, "columns", None), tuple):
        same["columns"] = [column.changed(chosen=False, reason="") for column in columns]
    return dataset.changed(**same)


def _alike(one: Prepared, other: Prepared) -> bool:
    """Whether the very same examples were read, and dealt to the same parts."""
    parts = zip(one.parts, other.parts, strict=True)
    same_parts = all(np.array_equal(a, b) for (_, a), (_, b) in parts)
    return same_parts and one.raw.fingerprint == other.raw.fingerprint
