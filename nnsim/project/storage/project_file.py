"""The `.nnsim` file: a zip of `project.json` and NumPy arrays, read without pickle or eval.

docs/file-format.md describes it.
"""

import json
import os
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, ValidationError

from nnsim.data.blob import Blob
from nnsim.data.dataset import Dataset
from nnsim.data.kinds import AnyDataset, AnyEncoding
from nnsim.data.targets import Threshold
from nnsim.engine.graph import Graph
from nnsim.engine.network import missing
from nnsim.engine.overrides import WeightOverrides
from nnsim.engine.training_settings import Stop, Training
from nnsim.errors import Cancelled, NnsimError
from nnsim.files import is_there, refuse_overwrite, replacing
from nnsim.progress import OnProgress, silent
from nnsim.project.evaluation.diagnosis import Verdict
from nnsim.project.inference.novelty import NoveltyDetector
from nnsim.project.model import Model
from nnsim.project.project import Checkpoint, Pace, Project, Run, Searched
from nnsim.project.storage.archive import MAIN, Packer, Unpacker
from nnsim.project.thresholds import thresholds_of
from nnsim.settings import Settings

FORMAT = 2
SUFFIX = ".nnsim"
_KEPT = "kept/"
_REMOTE = re.compile(r"[\\/]([\\/]|\?\?)")  # //host, \\host, \\?\ and \??\ lead off the drives

_KEYS = {"checkpoint": "learnt", "before_refit": "fair", "novelty": "familiar"}
_KEYS |= {"overrides": "hand", "initial": "first", "pinned": "frozen"}


class _Stored(Settings):
    """A field's key in the file is its name, unless `_KEYS` has another."""

    model_config = ConfigDict(
        alias_generator=lambda name: _KEYS.get(name, name),
        serialize_by_alias=True,
        validate_by_name=True,
    )


class _StoredCheckpoint(_Stored):
    encoding: AnyEncoding
    graph: Graph
    weights: dict[str, dict[str, str]]  # the member that holds each array
    before_refit: dict[str, dict[str, str]] | None = None  # likewise
    novelty: dict[str, str] | None = None  # likewise
    hashes: str | None = None  # likewise
    fingerprint: str
    run: int


class _StoredOverrides(_Stored):
    initial: dict[str, dict[str, str]] = Field(default_factory=dict)
    pinned: dict[str, dict[str, str]] = Field(default_factory=dict)


class _StoredRun(_Stored):
    dataset: AnyDataset
    training: Training
    checkpoint: _StoredCheckpoint
    history: str
    kept_epoch: NonNegativeFloat
    stop: Stop
    seconds: float
    verdict: Verdict
    headline: str
    figures: dict[str, dict[str, Any]]
    overrides: _StoredOverrides = _StoredOverrides()
    straight: bool = False
    known_groups: str = ""
    scored_on: str = ""


class _StoredProject(_Stored):
    format: int
    dataset: AnyDataset | None
    graph: Graph
    training: Training
    notes: str
    pace: Pace
    runs: tuple[_StoredRun, ...]
    checkpoint: _StoredCheckpoint | None
    overrides: _StoredOverrides = _StoredOverrides()
    searched: tuple[Searched, ...] = ()
    thresholds: dict[str, Threshold] = Field(default_factory=dict)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(
    project: Project,
    path: Path,
    on_progress: OnProgress = silent,
    *,
    private: bool = False,
    comment: bytes = b"",
) -> None:
    """`comment` goes into the zip's own comment, where it can be read without the project."""
    refuse_overwrite(path, *project.sources)
    with replacing(path, private) as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = comment
        _Writer(Packer(archive, on_progress), path.resolve().parent).project(project)


def require_suffix(path: Path) -> None:
    if not is_project(path):
        raise NnsimError(f"The output's name must end in {SUFFIX}, unlike {path.name}.")


def load(path: Path, on_progress: OnProgress = silent) -> Project:
    try:
        with path.open("rb") as file:
            try:
                return _Reader(Unpacker(file, path, on_progress), path).project()
            except (NnsimError, Cancelled, MemoryError):
                raise
            # zipfile, zlib, json, pydantic and NumPy raise a dozen kinds between them.
            except Exception as error:
                if not is_project(path):
                    raise NnsimError(
                        f"{path.name} is not an nnsim project. Give the model's {SUFFIX} file here."
                    ) from None
                raise NnsimError(f"{path.name} {_refusal(error)}.") from None
    except OSError as error:
        raise NnsimError(f"Cannot open {path}: {error.strerror}.") from None


def _refusal(error: Exception) -> str:
    why, cause = "is damaged, or is not an nnsim project", str(error) or "it ends too soon"
    if isinstance(error, ValidationError):
        first = error.errors(include_input=False)[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        if first["type"] == "too_long":
            why = "is past a limit"
        elif first["type"] in ("extra_forbidden", "union_tag_invalid"):
            why = "is damaged, or was saved by a newer nnsim"
    elif isinstance(error, KeyError):
        cause = str(error.args[0])
    return f"{why}: {cause[:200].rstrip('.')}"


class _Writer:
    def __init__(self, packer: Packer, folder: Path) -> None:
        self._write, self._array, self._folder = packer.write, packer.array, folder

    def project(self, project: Project) -> None:
        fields = self._fields(project, _StoredProject) | {"format": FORMAT}
        stored = _StoredProject.checked(**fields | {"runs": list(map(self._run, project.runs))})
        blobs: dict[str, Blob] = {}
        self._write(MAIN, stored.model_dump_json(context=blobs).encode())
        for digest, blob in blobs.items():
            self._write(_KEPT + digest, blob.content)

    def _run(self, run: Run) -> dict[str, Any]:
        return self._fields(run, _StoredRun) | {"history": self._array(run.history)}

    def _fields(self, value: Project | Run, stored: type[_Stored]) -> dict[str, Any]:
        return _fields(value, stored) | {
            "dataset": value.dataset and self._dataset(value.dataset),
            "checkpoint": value.checkpoint and self._checkpoint(value.checkpoint),
            "overrides": _masks(self._array, value.overrides),
        }

    def _checkpoint(self, checkpoint: Checkpoint) -> dict[str, Any]:
        model, before_refit = checkpoint.model, checkpoint.before_refit
        stored: dict[str, Any] = {
            "encoding": model.encoding,
            "graph": model.graph,
            "weights": _by_layer(self._array, model.weights),
            "before_refit": before_refit and _by_layer(self._array, before_refit),
            "hashes": None if checkpoint.hashes is None else self._array(checkpoint.hashes),
        }
        if model.novelty is not None:
            stored["novelty"] = {n: self._array(a) for n, a in model.novelty._asdict().items()}
        return stored | {"fingerprint": checkpoint.fingerprint, "run": checkpoint.run}

    def _dataset(self, dataset: Dataset) -> Dataset:
        """A relative path survives moving the project together with its data."""
        if dataset.path is None or dataset.path.resolve().anchor != self._folder.anchor:
            return dataset
        return dataset.changed(path=os.path.relpath(dataset.path.resolve(), self._folder))


def _by_layer(
    change: Callable[[Any], Any], layers: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    return {id: {name: change(each) for name, each in own.items()} for id, own in layers.items()}


def _masks(
    change: Callable[[Any], Any], overrides: WeightOverrides | _StoredOverrides
) -> dict[str, Any]:
    return {name: _by_layer(change, getattr(overrides, name)) for name in ("initial", "pinned")}


def _fields(value: object, stored: type[Settings]) -> dict[str, Any]:
    return {name: getattr(value, name) for name in stored.model_fields if name != "format"}


class _Reader:
    def __init__(self, unpacker: Unpacker, path: Path) -> None:
        self._unpacker, self._array, self._path = unpacker, unpacker.array, path

    def project(self) -> Project:
        content = json.loads(self._unpacker.read(MAIN))
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise NnsimError(
                f"{self._path.name} was saved by a newer nnsim (format {version}; this one reads "
                f"up to {FORMAT}). Update nnsim to open it."
            )
        names = [name for name in self._unpacker.names if name.startswith(_KEPT)]
        blobs = {name.removeprefix(_KEPT): Blob(self._unpacker.read(name)) for name in names}
        stored = _StoredProject.model_validate(content, context=blobs)
        fields = self._fields(stored, runs=tuple(map(self._run, stored.runs)))
        if stored.checkpoint:  # a model alone, or of format 1, has its thresholds only in itself
            own = thresholds_of(stored.checkpoint.encoding).items()
            fields["thresholds"] = {name: at for name, at in own if at != 0.5} | stored.thresholds
        return Project(**fields)

    def _fields(self, stored: _StoredProject | _StoredRun, **own: object) -> dict[str, Any]:
        return (_fields(stored, type(stored)) | own) | {
            "dataset": stored.dataset and self._dataset(stored.dataset),
            "checkpoint": stored.checkpoint and self._checkpoint(stored.checkpoint),
            "overrides": WeightOverrides(**_masks(self._array, stored.overrides)),
        }

    def _run(self, stored: _StoredRun) -> Run:
        history = self._array(stored.history)
        if history.shape[1:] != (3,) or not len(history) or not np.isfinite(history[:, 0]).all():
            raise ValueError("a loss history has the wrong shape")
        run = Run(**self._fields(stored, history=history))
        model = run.checkpoint.model
        if not model.resolved.fault and missing(model.resolved, model.weights):
            raise ValueError(f"the weights of run {run.number} do not fit its network")
        return run

    def _checkpoint(self, stored: _StoredCheckpoint) -> Checkpoint:
        model = Model(stored.encoding, stored.graph, _by_layer(self._array, stored.weights))
        before_refit = _by_layer(self._array, stored.before_refit or {}) or None
        if stored.novelty is not None:
            arrays = (self._array(stored.novelty[name]) for name in NoveltyDetector._fields)
            model = replace(model, novelty=NoveltyDetector(*arrays).checked(model.resolved))
        hashes = self._array(stored.hashes) if stored.hashes else None
        if hashes is not None and hashes.ndim != 1:
            raise ValueError("the examples' hashes have the wrong shape")
        return Checkpoint(model, stored.fingerprint, stored.run, before_refit, hashes)

    def _dataset(self, dataset: Dataset) -> Dataset:
        if dataset.path is None:
            return dataset
        return dataset.model_copy(update={"path": located(dataset.path, self._path)})


def located(named: Path, project: Path) -> Path:
    """Where the data is that a project file names.

    Merely looking at `//host/share` makes Windows log in to that host, and a device or a pipe may
    never end. Such data is sought beside the project instead, until the user points to it.
    """
    if "\0" in str(named):
        raise ValueError("the data's path is not a path")
    folder = project.resolve().parent
    if not _REMOTE.match(str(named)):
        path = Path(os.path.normpath(folder / named))
        if not is_there(path) or path.is_file() or path.is_dir():
            return path
    return folder / (PureWindowsPath(str(named)).name or "data")
