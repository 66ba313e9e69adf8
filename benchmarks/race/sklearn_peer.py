"""scikit-learn's perceptron, for chains of dense ReLU layers."""

import warnings
from time import perf_counter

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from race.task import UPDATES, Outcome, Task
from race.workloads import RATE


class Perceptron(MLPClassifier):
    """It starts from nnsim's weights, which no argument can ask for."""

    def _initialize(self, *given: object) -> None:
        super()._initialize(*given)
        self.coefs_ = [np.array(layer["weights"]) for layer in self.given]
        self.intercepts_ = [np.array(layer["bias"]) for layer in self.given]


class Sklearn:
    def __init__(self, task: Task, threads: int) -> None:
        self.task, self.threads, self.y = task, threads, task.y.ravel().astype(np.int64)
        self.ids = [node.id for node in task.resolved.order[1:]]

    def __str__(self) -> str:
        return f"threads {self.threads}"

    def _new(self, epochs: int, rate: float = RATE) -> Perceptron:
        peer = Perceptron(
            [self.task.resolved.specs[id].size for id in self.ids[:-1]],
            alpha=0,
            batch_size=self.task.work.batch,
            learning_rate_init=rate,
            max_iter=epochs,
            n_iter_no_change=epochs,
            # It adds ε before Adam's correction, not after. This is the same in the first step.
            epsilon=1e-8 * 0.001**0.5,
        )
        peer.given = [self.task.weights[id] for id in self.ids]
        return peer

    def outcome(self) -> Outcome:
        x, y = self.task.x[self.task.checked_rows], self.y[self.task.checked_rows]
        still, peer = self._new(1, 1e-30), self._new(1)
        for each in (still, *[peer] * UPDATES):
            each.partial_fit(x, y, classes=np.unique(self.y))
        layers = zip(self.ids, peer.coefs_, peer.intercepts_, strict=True)
        weights = {id: {"weights": weights, "bias": bias} for id, weights, bias in layers}
        return Outcome(still.predict_proba(x)[:, -still.n_outputs_ :], peer.loss_curve_[0], weights)

    def epochs(self, count: int) -> float:
        peer = self._new(count)
        with (
            threadpool_limits(self.threads, "blas"),
            config_context(assume_finite=True),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            started = perf_counter()
            peer.fit(self.task.x, self.y)
            return perf_counter() - started


def variants(task: Task, threads: list[int]) -> list[Sklearn]:
    return [Sklearn(task, count) for count in threads] if task.is_plain else []
