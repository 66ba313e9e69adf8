"""The `.nnsim` file: a zip of `project.json` and NumPy arrays, read without pickle or eval.

docs/file-format.md describes it.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from nnsim.data.blob import Blob
from nnsim.data.dataset import Dataset
from nnsim.data.kinds import AnyDataset, AnyEncoding
from nnsim.engine.graph import Graph
from nnsim.engine.hand import Hand
from nnsim.engine.training import Stop, Training
from nnsim.errors import NnsimError
from nnsim.examples import Array
from nnsim.files import refuse_overwrite, replacing
from nnsim.project.familiar import Familiar
from nnsim.project.model import Model
from nnsim.project.project import Learnt, Pace, Project, Run
from nnsim.project.verdict import Verdict
from nnsim.settings import Settings

FORMAT = 1
SUFFIX = ".nnsim"
MAX_UNPACKED = 4 * 2**30
_MAIN = "project.json"
_KEPT = "kept/"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class _StoredLearnt(Settings):
    encoding: AnyEncoding
    graph: Graph
    weights: dict[str, dict[str, str]]  # the member that holds each array
    fair: dict[str, dict[str, str]] | None = None  # likewise
    familiar: dict[str, str] | None = None  # likewise
    fingerprint: str
    run: int


class _StoredHand(Settings):
    first: dict[str, dict[str, str]] = Field(default_factory=dict)
    frozen: dict[str, dict[str, str]] = Field(default_factory=dict)


class _StoredRun(Settings):
    dataset: AnyDataset
    training: Training
    learnt: _StoredLearnt
    history: str
    kept_epoch: float
    stop: Stop
    seconds: float
    verdict: Verdict
    headline: str
    figures: dict[str, dict[str, Any]]
    hand: _StoredHand = _StoredHand()


class _StoredProject(Settings):
    format: int
    dataset: AnyDataset | None
    graph: Graph
    training: Training
    notes: str
    pace: Pace
    runs: tuple[_StoredRun, ...]
    learnt: _StoredLearnt | None
    hand: _StoredHand = _StoredHand()


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(project: Project, path: Path) -> None:
    datasets = [project.dataset, *(run.dataset for run in project.runs)]
    refuse_overwrite(path, *(dataset.path for dataset in datasets if dataset))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        _Writer(archive, path.resolve().parent).project(project)


def export_model(project: Project, path: Path) -> None:
    """The model alone, for sharing."""
    if not is_project(path):
        raise NnsimError(f"The output's name must end in {SUFFIX}, unlike {path.name}.")
    save(project.model_alone(), path)


def load(path: Path) -> Project:
    try:
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return _Reader(archive, path).project()
            except (*_DAMAGE, OSError) as error:
                raise NnsimError(
                    f"{path.name} is damaged, or is not an nnsim project: {_cause(error)}."
                ) from None
    except OSError as error:
        raise NnsimError(f"Cannot open {path}: {error.strerror}.") from None


# What zipfile, zlib, json, pydantic and NumPy raise on bytes that are not what they should be.
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, RuntimeError)


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}".rstrip(".")
    return str(error.args[-1] if error.args else "it ends too soon").rstrip(".")


class _Writer:
    def __init__(self, archive: zipfile.ZipFile, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        self._members: dict[int, str] = {}  # by identity: a run and the project share arrays

    def project(self, project: Project) -> None:
        stored = _StoredProject.checked(
            **_fields(project, _StoredProject, "format")
            | {
                "format": FORMAT,
                "dataset": project.dataset and self._dataset(project.dataset),
                "runs": [self._run(run) for run in project.runs],
                "learnt": project.learnt and self._learnt(project.learnt),
                "hand": _marks(self._array, project.hand),
            }
        )
        blobs: dict[str, Blob] = {}
        self._write(_MAIN, stored.model_dump_json(context=blobs).encode(), zipfile.ZIP_DEFLATED)
        for digest, blob in blobs.items():
            self._write(_KEPT + digest, blob.content, zipfile.ZIP_STORED)

    def _run(self, run: Run) -> dict[str, Any]:
        return _fields(run, _StoredRun) | {
            "dataset": self._dataset(run.dataset),
            "learnt": self._learnt(run.learnt),
            "history": self._array(run.history),
            "hand": _marks(self._array, run.hand),
        }

    def _learnt(self, learnt: Learnt) -> dict[str, Any]:
        model = learnt.model
        stored: dict[str, Any] = {
            "encoding": model.encoding,
            "graph": model.graph,
            "weights": _by_layer(self._array, model.weights),
            "fair": learnt.fair and _by_layer(self._array, learnt.fair),
        }
        if model.familiar is not None:
            stored["familiar"] = {n: self._array(a) for n, a in model.familiar._asdict().items()}
        return stored | {"fingerprint": learnt.fingerprint, "run": learnt.run}

    def _dataset(self, dataset: Dataset) -> Dataset:
        """A relative path survives moving the project together with its data."""
        if dataset.path is None or dataset.path.resolve().anchor != self._folder.anchor:
            return dataset
        return dataset.changed(path=os.path.relpath(dataset.path.resolve(), self._folder))

    def _array(self, array: Array) -> str:
        if id(array) not in self._members:
            self._members[id(array)] = f"arrays/{len(self._members)}.npy"
            buffer = BytesIO()
            np.lib.format.write_array(buffer, array, version=(1, 0), allow_pickle=False)
            self._write(self._members[id(array)], buffer.getvalue(), zipfile.ZIP_STORED)
        return self._members[id(array)]

    def _write(self, name: str, content: bytes, method: int) -> None:
        # ZipInfo's fixed date makes equal projects equal files.
        self._archive.writestr(zipfile.ZipInfo(name), content, method)


def _by_layer(
    change: Callable[[Any], Any], layers: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    return {id: {name: change(each) for name, each in own.items()} for id, own in layers.items()}


def _marks(change: Callable[[Any], Any], hand: Hand | _StoredHand) -> dict[str, Any]:
    return {name: _by_layer(change, getattr(hand, name)) for name in _StoredHand.model_fields}


def _fields(value: object, stored: type[Settings], *without: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in stored.model_fields if name not in without}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path
        self._arrays: dict[str, Array] = {}

    def project(self) -> Project:
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED:
            raise NnsimError(f"{self._path.name} unpacks to more than the limit of 4 GB.")
        if any(member.compress_type not in _METHODS for member in self._archive.infolist()):
            raise ValueError("it is compressed in an unknown way")
        content = json.loads(self._archive.read(_MAIN))
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise NnsimError(
                f"{self._path.name} was saved by a newer nnsim (format {version}; this one reads "
                f"up to {FORMAT}). Update nnsim to open it."
            )
        names = [name for name in self._archive.namelist() if name.startswith(_KEPT)]
        blobs = {name.removeprefix(_KEPT): Blob(self._archive.read(name)) for name in names}
        stored = _StoredProject.model_validate(content, context=blobs)
        parts: dict[str, Any] = {
            "dataset": stored.dataset and self._dataset(stored.dataset),
            "runs": tuple(map(self._run, stored.runs)),
            "learnt": stored.learnt and self._learnt(stored.learnt),
            "hand": Hand(**_marks(self._array, stored.hand)),
        }
        return Project(**_fields(stored, _StoredProject, "format") | parts)

    def _run(self, run: _StoredRun) -> Run:
        history = self._array(run.history)
        if history.shape[1:] != (3,) or not len(history):
            raise ValueError("an error history has the wrong shape")
        fields = _fields(run, _StoredRun)
        fields.update(history=history, hand=Hand(**_marks(self._array, run.hand)))
        fields.update(dataset=self._dataset(run.dataset), learnt=self._learnt(run.learnt))
        return Run(**fields)

    def _learnt(self, learnt: _StoredLearnt) -> Learnt:
        model = Model(learnt.encoding, learnt.graph, _by_layer(self._array, learnt.weights))
        fair = _by_layer(self._array, learnt.fair) if learnt.fair else None
        if learnt.familiar is not None:
            familiar = Familiar(*(self._array(learnt.familiar[name]) for name in Familiar._fields))
            model = replace(model, familiar=familiar.checked(model.layout))
        return Learnt(model, learnt.fingerprint, learnt.run, fair)

    def _dataset(self, dataset: Dataset) -> Dataset:
        if dataset.path is None:
            return dataset
        return dataset.changed(path=os.path.normpath(self._path.resolve().parent / dataset.path))

    def _array(self, name: str) -> Array:
        """A view of the member's own bytes, so a header cannot claim more memory than is there."""
        if name not in self._arrays:
            content = self._archive.read(name)
            header = BytesIO(content)
            np.lib.format.read_magic(header)
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
            if dtype.kind not in "fiu" or fortran:
                raise ValueError(f"{name} does not hold plain numbers")
            array = np.frombuffer(content, dtype, prod(shape), header.tell())
            self._arrays[name] = array.reshape(shape)
        return self._arrays[name]
