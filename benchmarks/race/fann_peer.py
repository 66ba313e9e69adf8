"""FANN, through its C library (libfann2 on Debian).

It has no Adam, ReLU or softmax. So it trains layers of the same sizes its own way, with its quick
sigmoid and plain backpropagation row by row, and there is nothing to check it against.
"""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from race.task import Task

INCREMENTAL, RPROP = 0, 2
MOST_WORK = 2e8  # weights × rows in a timed epoch; a larger one is timed on some of its rows


class TrainData(ctypes.Structure):
    """`struct fann_train_data`"""

    _fields_ = (
        ("error", ctypes.c_int),
        ("log_and_message", ctypes.c_void_p * 2),
        ("sizes", ctypes.c_uint * 3),
        ("inputs", ctypes.POINTER(ctypes.POINTER(ctypes.c_float))),
        ("outputs", ctypes.POINTER(ctypes.POINTER(ctypes.c_float))),
    )


@contextmanager
def fann_epochs(
    x: np.ndarray, y: np.ndarray, hidden: Sequence[int], rule: int
) -> Iterator[Callable[[], None]]:
    """Gives what trains a new network for one epoch. Row by row, that includes a shuffle."""
    if not (name := ctypes.util.find_library("floatfann")):
        raise SystemExit("FANN is not installed.")
    library, sizes = ctypes.CDLL(name), (x.shape[1], *hidden, y.shape[1])
    library.fann_create_standard_array.restype = ctypes.c_void_p
    library.fann_create_train.restype = ctypes.POINTER(TrainData)
    layers = (ctypes.c_uint * len(sizes))(*sizes)
    network = ctypes.c_void_p(library.fann_create_standard_array(len(sizes), layers))
    library.fann_set_training_algorithm(network, rule)
    data = library.fann_create_train(len(x), sizes[0], sizes[-1])
    for rows, values in ((data.contents.inputs, x), (data.contents.outputs, y)):
        np.ctypeslib.as_array(rows[0], values.shape)[...] = values  # the rows lie in one block

    def epoch() -> None:
        if rule == INCREMENTAL:
            library.fann_shuffle_train_data(data)
        library.fann_train_epoch(network, data)

    yield epoch
    library.fann_destroy_train(data)
    library.fann_destroy(network)


class Fann:
    outcome = None

    def __init__(self, task: Task) -> None:
        self.task = task

    def __str__(self) -> str:
        return "sigmoid, plain backpropagation row by row"

    def epochs(self, count: int) -> float:
        task, resolved = self.task, self.task.resolved
        *hidden, outputs = (resolved.specs[node.id].size for node in resolved.order[1:])
        x = task.x[: max(int(MOST_WORK / resolved.weight_count()), 1)]
        y = np.eye(outputs)[task.y] if task.loss == "classes" else task.y
        with fann_epochs(x, y[: len(x)], hidden, INCREMENTAL) as epoch:
            started = perf_counter()
            for _ in range(count):
                epoch()
            return (perf_counter() - started) * len(task.x) / len(x)


def variants(task: Task, threads: list[int]) -> list[Fann]:
    return [Fann(task)] if task.is_plain else []
