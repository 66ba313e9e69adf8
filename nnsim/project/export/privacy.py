"""A model that is fit to leave: it holds no word or category that only one example had.

New models are fitted without them. Those of 0.1.0 lose them here.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.data.columns.cells import is_number
from nnsim.data.dataset import Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.split import TINY
from nnsim.data.table import Table, label_key
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import CategoryFeature, Feature, NumberFeature
from nnsim.data.tables.guesses.person_ids import are_people
from nnsim.data.tables.omissions import listed
from nnsim.data.tables.summary import counted
from nnsim.data.text.encoding import TextEncoding, words_in
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.engine.layers.rbf import RadialBasis
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.project.export.remove_inputs import pruned
from nnsim.project.model import Model
from nnsim.project.project import Project

_SCREENED = "screened"  # in place of the fingerprint, which a model alone has no use for
_MANY = 20  # repeats, since `are_people` takes a few labels for kinds, such as Visa and Amex
_BLIND_TEXTS = 5  # that must hold a term, where copies cannot be told from different texts


def for_sharing(
    project: Project,
    prepared: Prepared | None = None,
    keep_rare: bool = False,
    on_progress: OnProgress = silent,
) -> tuple[Project, list[str]]:
    """The model alone, and sentences on what was dropped from it."""
    alone, encoding = project.model_alone(), project.required_model().encoding
    assert alone.checkpoint is not None and project.checkpoint is not None
    if isinstance(encoding, SeriesEncoding) and not keep_rare and _keeps_person(encoding):
        by, model = encoding.columns.group_by, alone.checkpoint.model
        keys = *encoding.columns.keys, by
        columns = encoding.columns.changed(group_by=None, group=None, keys=keys)
        model = replace(model, encoding=encoding.changed(columns=columns))
        dropped = f'Dropped the name of the "{by}" that it learnt, so it answers for each "{by}".'
        return replace(alone, checkpoint=replace(alone.checkpoint, model=model)), [dropped]
    if not isinstance(encoding, TableEncoding):
        return alone, []
    if keep_rare:
        return alone, ["Words and categories that only one example had were not taken out."]
    said, model, overrides = [], alone.checkpoint.model, alone.overrides
    if _is_tiny(project):
        said.append("With so few examples, the words and categories of single ones are kept.")
    elif project.checkpoint.fingerprint != _SCREENED and _may_hold_rare(encoding):
        prepared = project.training_data(prepared, on_progress)[0]
        if (screened := _screened(encoding, prepared, on_progress)) != encoding:
            model, overrides = pruned(model, overrides, screened)
            said = _dropped(encoding, screened, not prepared)
    checkpoint = replace(alone.checkpoint, model=model, fingerprint=_SCREENED)
    return replace(alone, checkpoint=checkpoint, overrides=overrides), said


def contents(model: Model, notes: str = "") -> str:
    """A sentence on what an exported model tells of its data."""
    held = ["the weights", *model.encoding.disclosures()]
    radial = any(isinstance(node.layer, RadialBasis) for node in model.resolved.order)
    if radial or any("prototypes" in arrays for arrays in model.weights.values()):
        held.append("prototypes, which may be single examples")
    if isinstance(model.encoding, SeriesEncoding):
        columns = model.encoding.columns
        held += [f'the name of the one "{columns.group_by}" that it learnt'] * bool(columns.group)
        held += [f'the categories of "{name}"' for name in columns.levels]
    held += ["your notes"] * bool(notes)
    return f"It holds {'; '.join(held)}."


def may_be_people(name: str, labels: Sequence[str]) -> bool:
    """For the keys of series, however few. Full names count under any heading."""
    return any(are_people(each, list(dict.fromkeys(labels)) * _MANY) for each in (name, "name"))


def _keeps_person(encoding: SeriesEncoding) -> bool:
    """Whether it learnt the series of one person, as with --group patient=P17."""
    name, group = encoding.columns.group_by, encoding.columns.group
    return name is not None and group is not None and are_people(name, [group] * _MANY)


def _is_tiny(project: Project) -> bool:
    """Told from the run, since the data may not be at hand."""
    if run := project.current_run:
        count = run.figures.get("training", {}).get("examples")
        return list(run.figures) == ["training"] and isinstance(count, int) and count < TINY
    typed = getattr(project.dataset, "typed", None)
    return typed is not None and len(typed.rows) < TINY


def _columns(encoding: TableEncoding) -> list[ColumnSettings]:
    return [*(feature.column for feature in encoding.features), *encoding.target_columns]


def _may_hold_rare(encoding: TableEncoding) -> bool:
    return (
        (isinstance(encoding, TextEncoding) and encoding.dictionary.least < 2)
        or any(_is_unchecked(feature) or _is_person(feature) for feature in encoding.features)
        or not all(is_number(cell) for column in _columns(encoding) for cell in column.missing)
    )


def _is_unchecked(feature: Feature) -> bool:
    return isinstance(feature, CategoryFeature) and feature.column.edition == 1


def _is_person(feature: Feature) -> bool:
    """Whether 0.1.0 made an input of people's IDs without being asked."""
    if feature.column.edition > 1 or feature.column.chosen:
        return False
    if not isinstance(feature, NumberFeature):
        return are_people(feature.column.name, feature.labels)
    values = feature.lowest, feature.typical, feature.highest
    whole = feature.column.type == "number" and all(value % 1 == 0 for value in values)
    return whole and are_people(feature.column.name, [f"{value:.0f}" for value in values])


def _screened(
    encoding: TableEncoding, prepared: Prepared | None, on_progress: OnProgress
) -> TableEncoding:
    features = [feature for feature in encoding.features if not _is_person(feature)]
    if prepared is None:
        if unchecked := [feature.column.name for feature in features if _is_unchecked(feature)]:
            raise NnsimError(
                f"This older model may hold categories of {listed(unchecked)} that only one row "
                "had, and the data that it learnt from is not at hand to tell. Put the data back "
                "or train a new model. To export them anyway, use nnsim export with --keep-rare."
            )
        changes: dict[str, object] = {"features": features}
    else:
        changes = {
            "features": [_screened_feature(feature, prepared) for feature in features],
            "target_columns": [_screened_column(c, prepared) for c in encoding.target_columns],
        }
    if isinstance(encoding, TextEncoding):
        if encoding.dictionary.least < 2:
            changes["dictionary"] = _screened_vocabulary(encoding, prepared, on_progress)
    elif not features:
        raise NnsimError("Its only inputs are people's IDs. Train it on other columns.")
    return encoding.changed(**changes)


def _screened_feature(feature: Feature, prepared: Prepared) -> Feature:
    assert isinstance(prepared.raw, Table)
    if isinstance(feature, CategoryFeature) and _is_unchecked(feature):
        indexes = feature.indexes(prepared.raw.column(feature.column.name))[prepared.parts.final]
        counts = np.bincount(indexes[indexes >= 0], minlength=len(feature.labels))
        labels = [label for label, count in zip(feature.labels, counts, strict=True) if count > 1]
        feature = feature.changed(labels=labels, typical=feature.typical * bool(labels))
    return feature.changed(column=_screened_column(feature.column, prepared))


def _screened_column(settings: ColumnSettings, prepared: Prepared) -> ColumnSettings:
    """Words among numbers that were marked as missing are cells of the data too."""
    assert isinstance(prepared.raw, Table)
    if all(map(is_number, settings.missing)):
        return settings
    column = prepared.raw.column(settings.name)
    keys = [label_key(column.cell(row)) for row in range(len(column))]
    kept = [c for c in settings.missing if is_number(c) or keys.count(label_key(c)) != 1]
    return settings.changed(missing=kept)


def _screened_vocabulary(
    encoding: TextEncoding, prepared: Prepared | None, on_progress: OnProgress
) -> Vocabulary:
    vocabulary = encoding.dictionary
    if prepared is None:
        return vocabulary.keeping(vocabulary.impersonal(_BLIND_TEXTS))
    assert isinstance(prepared.raw, Table)
    words = words_in(prepared.raw, encoding.texts(prepared.raw), on_progress)
    rows, most = prepared.parts.training, 2 * len(vocabulary) + 100_000
    shared = Vocabulary.fit(words, rows, most, on_progress, pairs=True, stems=True, least=2)
    return vocabulary.keeping(set(shared.terms))


def _dropped(old: TableEncoding, new: TableEncoding, blind: bool) -> list[str]:
    staying = {feature.column.name: feature for feature in new.features}
    people = [f.column.name for f in old.features if f.column.name not in staying]

    def sizes(encoding: TableEncoding) -> dict[str, int]:
        features = [f for f in encoding.features if f.column.name in staying]
        columns = [c for c in _columns(encoding) if c.name not in people]
        return {
            "term": len(encoding.dictionary) if isinstance(encoding, TextEncoding) else 0,
            "category name": sum(len(getattr(feature, "labels", ())) for feature in features),
            "missing-value marker": sum(len(column.missing) for column in columns),
        }

    lost = [counted(n, what) for what, size in sizes(old).items() if (n := size - sizes(new)[what])]
    why = (
        f"that fewer than {_BLIND_TEXTS} texts had, or that may be personal (without its data, "
        "copies of one text cannot be told apart)"
        if blind
        else "that only one example had, or that may be personal"
    )
    parts = [f"{' and '.join(lost)} {why}"] * bool(lost)
    parts += [f"the people's IDs in {listed(people)}"] * bool(people)
    return [f"Dropped {', and '.join(parts)}, so its answers may differ from the project's."]
