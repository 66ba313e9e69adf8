"""The pretrained weights for transfer learning: where they are kept, and how they get there.

Only `fetch` uses the network, and it is called only with the user's consent.
"""

import logging
import shutil
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs

from nnsim.engine.layers.pretrained import REPOSITORY, from_timm
from nnsim.engine.network import Weights, fixed
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.errors import NnsimError
from nnsim.files import replacing
from nnsim.progress import OnProgress, silent
from nnsim.project.project import Project
from nnsim.tensors import Array

FILE = "model.safetensors"
MEGABYTES = 47
DESCRIPTION = f"the pretrained weights {REPOSITORY} ({MEGABYTES} MB) from Hugging Face"
_INSTEAD = f'Use the small convolutional network ("cnn"), or choose a folder that holds {FILE}.'


def _place() -> Path:
    return platformdirs.user_data_path("nnsim") / "weights" / REPOSITORY / FILE


def available() -> bool:
    return _place().is_file()


def is_needed(project: Project) -> bool:
    """Whether training has to wait for `fetch` or `use_folder`."""
    graph = project.graph
    needing = [id for id in graph.upstream(graph.output.id) if graph.node(id).layer.precomputed]
    return not available() and any(id not in project.weights for id in needing)


def fetch(on_progress: OnProgress = silent) -> None:
    from httpx2 import HTTPError
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        done = 0

        def __init__(self, *_: Any, **__: Any) -> None:
            super().__init__(disable=True)

        def update(self, count: int = 1) -> None:
            self.done += count
            on_progress("Fetching the weights", min(self.done / (MEGABYTES * 1e6), 1))

    on_progress("Fetching the weights", None)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # a failure is told once, below
    constants.HF_HUB_DISABLE_XET = True  # plain HTTP reports on this thread, so it can be cancelled
    with TemporaryDirectory() as folder:
        try:
            hf_hub_download(REPOSITORY, FILE, local_dir=folder, token=False, tqdm_class=Bar)
        except (OSError, HTTPError, RuntimeError):
            raise NnsimError(f"Cannot fetch {DESCRIPTION}. Are you offline? {_INSTEAD}") from None
        use_folder(Path(folder))


def use_folder(folder: Path) -> None:
    """Take the weights from a folder, or from the file itself. They are kept for later."""
    path = folder / FILE if folder.is_dir() else folder
    if not path.is_file():
        raise NnsimError(f"There is no {FILE} in {folder}. It is the file from {REPOSITORY}.")
    _read(path)
    try:
        _place().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NnsimError(f"Cannot keep the weights in {_place()}: {error.strerror}.") from None
    with replacing(_place()) as kept, path.open("rb") as file:
        shutil.copyfileobj(file, kept)
    _kept.cache_clear()


def given_weights(resolved: ResolvedGraph, weights: Weights) -> Weights:
    """For each precomputed node: its own among `weights`, or else the pretrained ones."""
    own = fixed(resolved, weights)
    lacking = [id for id in resolved.precomputed().values() if id not in own]
    if lacking and not available():
        raise NnsimError(
            f"This network needs {DESCRIPTION}. Fetch them with --net pretrained. {_INSTEAD}"
        )
    return {**own, **{id: _kept(_place()) for id in lacking}}


def _read(path: Path) -> dict[str, Array]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return from_timm(load_file(path))
    except (SafetensorError, OSError, TypeError) as error:
        raise NnsimError(f"Cannot read the weights in {path} ({error}).") from None


_kept = lru_cache(1)(_read)  # all runs share the arrays, and the features computed with them
