"""The `settings` option: any setting of a project, laid over what the other options give.

It is JSON in the shape of the project file, and names only what is to differ. A list of columns
or of layers may be given whole, or as a mapping from names to what differs in each.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from nnsim.data.dataset import Dataset
from nnsim.errors import NnsimError
from nnsim.project.project import Project
from nnsim.settings import Settings

Overlay = Mapping[str, Any]
SECTIONS = ("dataset", "graph", "training")
_S = TypeVar("_S", bound=Settings)


def on_dataset(dataset: Dataset, settings: Overlay | str | None) -> Dataset:
    changes = _sections(settings).get("dataset", {})
    if fixed := [name for name in ("kind", *dataset.source_fields) if name in changes]:
        raise NnsimError(f'The settings cannot change the dataset\'s "{fixed[0]}".')
    return _changed(dataset, changes)


def on_network(project: Project, settings: Overlay | str | None) -> Project:
    sections = _sections(settings)
    graph = _changed(project.graph, sections.get("graph", {}))
    training = _changed(project.training, sections.get("training", {}))
    return replace(project, graph=graph, training=training)


def difference(old: object, new: object) -> Any:
    """What to lay over `old` to get `new`."""
    if isinstance(new, Settings) and type(old) is type(new):
        pairs = {name: (getattr(old, name), value) for name, value in new}
        return {name: difference(a, b) for name, (a, b) in pairs.items() if a != b}
    if (before := _by_name(old)) and list(before) == list(after := _by_name(new)):
        return {n: difference(before[n], after[n]) for n in after if before[n] != after[n]}
    return whole(new)


def whole(value: object) -> Any:
    """As JSON, without the fields that have their defaults."""
    if isinstance(value, Settings):
        fields = type(value).model_fields
        return {n: whole(each) for n, each in value if n == "kind" or each != fields[n].default}
    if isinstance(value, Mapping):
        return {name: whole(each) for name, each in value.items()}
    return [whole(each) for each in value] if isinstance(value, tuple) else value


def _sections(settings: Overlay | str | None) -> Overlay:
    try:
        given = json.loads(settings) if isinstance(settings, str) else settings or {}
    except (ValueError, RecursionError) as error:
        raise NnsimError(f"The settings are not JSON: {error}.") from None
    if not isinstance(given, Mapping) or not all(
        name in SECTIONS and isinstance(changes, Mapping) for name, changes in given.items()
    ):
        raise NnsimError(
            f'The settings have the form {{"training": {{"seed": 1}}}}, and their sections are: '
            f"{', '.join(SECTIONS)}."
        )
    return given


def _changed(value: _S, changes: Overlay) -> _S:
    fields = {name: _laid_over(getattr(value, name, None), each) for name, each in changes.items()}
    return value.changed(**fields) if fields else value


def _laid_over(old: object, new: object) -> object:
    if not isinstance(new, Mapping):
        return new
    if isinstance(old, Settings):
        kind = getattr(old, "kind", None)
        return _changed(old, new) if new.get("kind", kind) == kind else new
    if named := _by_name(old):
        if unknown := [name for name in new if name not in named]:
            raise NnsimError(f'The settings name "{unknown[0]}", which is not there.')
        return [_laid_over(each, new.get(name, {})) for name, each in named.items()]
    return new


def _by_name(items: object) -> dict[str, Settings]:
    """Columns by their names and layers by their ids. Nothing for any other value."""
    if not isinstance(items, tuple) or not all(isinstance(each, Settings) for each in items):
        return {}
    named = {getattr(each, "id", getattr(each, "name", "")): each for each in items}
    return {} if "" in named else named
