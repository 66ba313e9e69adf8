"""Using every kernel once, so that none has to be compiled or loaded while the user waits.

Compiling holds Python's global lock, so the first time it is done by a child process that runs this
module and fills the cache on disk.
"""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Event
from time import sleep

import numpy as np

from nnsim.data.images.examples import ImageExamples
from nnsim.data.patterns.encoding import PatternExamples
from nnsim.data.readers import table_from_memory
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.competitive import Reconstructing
from nnsim.engine.layers.conv import Convolution
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.network import Network
from nnsim.engine.ops.projection import MOST_UPDATED
from nnsim.engine.probe import Probe
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules import RULES
from nnsim.engine.rules.adam import Adam
from nnsim.engine.trainer import Trainer, why_not
from nnsim.engine.training_settings import Training
from nnsim.files import PACKAGE
from nnsim.jit.cache import kernel_cache
from nnsim.progress import OnProgress
from nnsim.project.create import Options, start
from nnsim.project.training_session import TrainingSession
from nnsim.tensors import MAIN_INPUT, ArrayExamples, DataSpec, Examples, StreamExamples, TensorSpec

_USUAL, _ALL = "usual kernels", "all kernels"  # empty files that mark what the cache holds


def warm_up(on_progress: OnProgress, ready: Event) -> None:
    """Sets `ready` once the kernels of a first training are loaded, or cannot be."""
    folder, child = kernel_cache(), None
    try:
        if folder is not None and not (folder / _ALL).exists():
            # -P keeps the user's current folder off the child's import path.
            paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
            child = subprocess.Popen([sys.executable, "-P", "-m", __name__], env=environment)
            _wait(child, folder / _USUAL, on_progress)
        _train_once()
        ready.set()
        if folder is not None and child is not None:
            _wait(child, folder / _ALL, on_progress)
    finally:
        ready.set()
        if child is not None:
            child.kill()
            child.wait()


def _wait(child: subprocess.Popen[bytes], mark: Path, on_progress: OnProgress) -> None:
    while child.poll() is None and not mark.exists():
        on_progress("Compiling", None)
        sleep(0.05)


@cache
def _train_once() -> None:
    """On a table with numbers and categories, as a first dropped file would be."""
    rng = np.random.default_rng(0)
    columns = {name: rng.choice(list("abc"), 200) for name in ("kind", "class")}
    table = table_from_memory({"size": rng.random(200), **columns})
    _run(TrainingSession(*start(table, Options(target=["class"], epochs=1))))


def _train_on_pictures() -> None:
    pictures = np.random.default_rng(0).integers(256, size=(40, 8, 8, 3), dtype=np.uint8)
    _run(TrainingSession(*start(pictures, Options(net="cnn", epochs=1), answers=["a", "b"] * 20)))


def _run(session: TrainingSession) -> None:
    list(session)
    session.finish()


def _bind(layers: list[Layer], examples: Examples) -> None:
    """Binding compiles all that a training would run, if the layers suit the examples."""
    resolved = resolve(Graph.chain(layers), examples.specs)
    if resolved.fault:
        return
    given = {
        id: {name: np.zeros(p.shape, np.float32) for name, p in resolved.parameters[id].items()}
        for id in resolved.precomputed().values()
    }
    network, rows = Network(resolved, given), np.arange(len(examples))
    training = Training(rule=Adam(schedule="one-cycle"), epochs=1)
    if not why_not(resolved, training, len(rows)):
        Trainer(network, training, examples, rows, rows)
    Probe(network)


def _bind_every_layer() -> None:
    targets = np.zeros((2, 2), np.float32)
    specs = DataSpec({MAIN_INPUT: TensorSpec((8, 8, 3))}, TensorSpec((2,)), augmented=True)
    pictures = ImageExamples(specs, np.zeros((2, 8, 8, 3), np.uint8), targets)
    table = ArrayExamples(targets, targets)
    windows = ArrayExamples(np.zeros((2, 8, 1), np.float32), targets)
    letters = StreamExamples(np.zeros(9, np.int32), MOST_UPDATED + 1, 4)
    for kind in LAYERS.values():
        if kind.place == "hidden":
            # Behind a layer with weights, so that the gradient has to be passed back too.
            before: list[Layer] = [] if kind.precomputed else [Convolution(padding=1)]
            _bind([*before, kind.checked()], pictures)
            _bind([Dense(), kind.checked()], table)
            _bind([TimeDelay(), kind.checked()], windows)
            _bind([kind.checked()], letters)
    for name in ACTIVATIONS:
        _bind([Dense(activation=name)], table)


def _bind_every_rule() -> None:
    """On each of the simplest networks that it accepts."""
    values, rows = np.eye(2, dtype=np.float32), np.arange(2)
    classes = ArrayExamples(values, values, ((0, 2),))
    patterns = PatternExamples(replace(DataSpec.mirroring(TensorSpec((2,))), signs=True), values)
    outputs = Output(), Output(activation="step"), Output(activation="linear")
    unsupervised = [kind for kind in LAYERS.values() if issubclass(kind, Reconstructing)]
    ends: list[tuple[Layer, Examples]] = [(output, classes) for output in outputs]
    ends += [(kind.checked(), patterns) for kind in unsupervised]
    for kind in RULES.values():
        for output, examples in ends:
            resolved = resolve(Graph.chain(output=output), examples.specs)
            training = Training.checked(rule=kind.checked(), epochs=1)
            if not why_not(resolved, training, len(rows)):
                Trainer(Network(resolved), training, examples, rows, rows)


def _fill_cache(folder: Path) -> None:
    _train_once()
    (folder / _USUAL).touch()
    _train_on_pictures()
    _bind_every_rule()
    _bind_every_layer()
    (folder / _ALL).touch()


if __name__ == "__main__" and (kernels := kernel_cache()):
    _fill_cache(kernels)
