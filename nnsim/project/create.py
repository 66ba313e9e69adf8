"""From data and a few options to a project that is ready to train.

The command line and the API take the same options, and the window makes the same guesses.
"""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.kinds import dataset_at, kind_for, refined
from nnsim.engine.overrides import NO_OVERRIDES
from nnsim.engine.rule import Rule
from nnsim.engine.rules import RULES
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project import pretrained, settings_overlay, templates
from nnsim.project.options import Options
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.templates.unsupervised import IMPLIED
from nnsim.project.thresholds import thresholds_asked

__all__ = ["Options", "begin", "dataset_at", "load_data", "new_project", "start", "with_template"]


def load_data(
    dataset: Dataset,
    options: Options,
    on_progress: OnProgress = silent,
    raw: Raw | None = None,
    guess_kind: bool = False,
) -> tuple[Dataset, Raw]:
    """Read the data unless `raw` is given, then make the guesses and apply the options."""
    dataset = dataset.with_reading(options)
    raw = dataset.read(on_progress) if raw is None else raw
    if guess_kind and options.kind is None:
        dataset = refined(dataset, raw, options)
    dataset.check_options(options)
    fractions = options.given("validation", "test")
    dataset = dataset.changed(split=dataset.split.changed(**fractions)).with_options(raw, options)
    if (by := options.split_by) is not None:
        dataset = dataset.with_split_by(raw, None if str(by).casefold() == "none" else by)
    return dataset.changed(split=dataset.split.changed(**fractions)), raw  # they outrank a guess


def new_project(dataset: Dataset, prepared: Prepared | None) -> Project:
    """With the suggested network. Its dataset differs from `dataset` if that network asks it to."""
    template = templates.suggested(dataset, prepared)
    dataset = dataset.suited(template.wants(dataset, prepared))
    return Project(dataset, *template.build(dataset, prepared))


def with_data(project: Project, dataset: Dataset, prepared: Prepared | None) -> Project:
    """Gaining a target or losing it makes another task, which starts with a network of its own."""
    edited = project.with_dataset(dataset)
    if getattr(dataset, "no_target", False) == getattr(project.dataset, "no_target", False):
        return following(edited, prepared)
    new = new_project(dataset, prepared)
    return replace(edited, dataset=new.dataset, graph=new.graph, training=new.training)


def following(project: Project, prepared: Prepared | None) -> Project:
    """With another network, if the data now gives inputs other than those that it reads."""
    if prepared is None or prepared.dataset != project.dataset or project.learnt_from(prepared):
        return project
    new = templates.family_of(prepared.dataset).followed(project.graph, project.training, prepared)
    if new is None:
        return project
    return replace(project, graph=new[0], training=new[1], checkpoint=None, overrides=NO_OVERRIDES)


def with_template(project: Project, name: str, prepared: Prepared | None) -> Project:
    """The template's graph and training, and the settings that it asks of the dataset."""
    assert project.dataset is not None
    template = templates.of(project.dataset)[name]
    dataset = project.dataset.suited(
        {"no_target": False, **template.wants(project.dataset, prepared)}
    )
    graph, training = template.build(dataset, prepared)
    return replace(
        project,
        dataset=dataset,
        graph=graph,
        training=training,
        checkpoint=None,
        overrides=NO_OVERRIDES,
    )


def start(
    source: object,
    options: Options,
    on_progress: OnProgress = silent,
    answers: object = None,
    say: Callable[[str], object] = lambda sentence: None,
    raw: Raw | None = None,
) -> tuple[Project, Prepared]:
    """`begin`, for those who will not prepare the data in any other way."""
    return begin(source, options, on_progress, answers, say, raw)[:2]


def begin(
    source: object,
    options: Options,
    on_progress: OnProgress = silent,
    answers: object = None,
    say: Callable[[str], object] = lambda sentence: None,
    raw: Raw | None = None,
) -> tuple[Project, Prepared, Raw]:
    """`source` is the path of data or of a saved project, or examples in memory.

    Those may have their `answers` given apart. `say` gets what the user should know at once.
    `raw` saves reading a path again.
    """
    saved = None
    implied = IMPLIED.get((options.net or "").strip().lower().partition(":")[0], {})
    options = Options(**implied | options.given())
    if not isinstance(source, str | PathLike):
        kind = kind_for(source, options.kind)
        raw, targets = kind.in_memory(source, answers)
        options = options.changed(target=targets or options.target)
        dataset: Dataset | None = kind.checked(name="Data")
    elif answers is not None:
        raise NnsimError("A file holds its own answers. Give y only with examples in memory.")
    elif project_file.is_project(path := Path(source)):
        saved = project_file.load(path)
        dataset = saved.dataset
    else:
        dataset = dataset_at(path, options.kind)
    if dataset is None:
        raise NnsimError("This file holds a model alone, with no data to train on.")
    if options.weights is not None:
        pretrained.use_folder(Path(options.weights))
    dataset, raw = load_data(dataset, options, on_progress, raw, guess_kind=saved is None)
    dataset = settings_overlay.on_dataset(dataset, options.settings)
    template = None if options.net is None else templates.from_spelling(options.net, dataset)
    prepared = dataset.prepare(raw, on_progress)
    if template is None and saved is None:
        template = templates.unasked(prepared, lambda each: each.with_options(raw, options), say)
    if template is not None:
        # What the user said goes before what the template asks for.
        suited = dataset.suited(template.wants(dataset, prepared)).with_options(raw, options)
        suited = settings_overlay.on_dataset(suited, options.settings)
        if suited != dataset:
            dataset, prepared = suited, suited.prepare(raw, on_progress)
        graph, training = template.build(dataset, prepared)
        project = Project(dataset, graph, training)
        if saved is not None:
            project = replace(saved.with_dataset(dataset), graph=graph, overrides=NO_OVERRIDES)
            if graph.output.layer.kind != saved.graph.output.layer.kind:
                project = project.with_training(training)  # the saved rule could not train it
    elif saved is not None:
        project = following(saved.with_dataset(dataset), prepared)
    if options.net is not None and pretrained.is_needed(project):  # asking for it is consent
        say(f"Fetching {pretrained.DESCRIPTION}.")
        pretrained.fetch(on_progress)
    project = project.with_training(with_training_options(project.training, options))
    if options.threshold is not None:
        project = project.with_thresholds(thresholds_asked(options.threshold, prepared.encoding))
    return settings_overlay.on_network(project, options.settings), prepared, raw


def with_training_options(training: Training, options: Options) -> Training:
    rule: Rule = training.rule
    if (wanted := (options.rule or rule.kind).lower()) != rule.kind:
        if wanted not in RULES:
            raise NnsimError(
                f'There is no rule "{options.rule}". The rules are: {", ".join(RULES)}.'
            )
        rule = RULES[wanted].checked()
    changes = options.given("rate", "batch_size")
    if options.batch_size == 0:
        changes["batch_size"] = None
    fields = type(rule).model_fields
    if options.batch_size == 0 and "batch_size" not in fields:
        del changes["batch_size"]  # it takes all the examples anyway
    if lacking := [name.replace("_", " ") for name in changes if name not in fields]:
        raise NnsimError(f"{rule.title} has no {lacking[0]}. Leave it out, or choose another rule.")
    others = options.given("epochs", "target_error", "loss", "seed")
    return training.changed(rule=rule.changed(**changes), **others)
