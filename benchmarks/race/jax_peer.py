"""JAX with the whole epoch compiled, for chains of dense ReLU and LSTM layers.

XLA chooses its own threads. Compiling is not timed.
"""

from time import perf_counter

import jax
import numpy as np
from jax import lax
from jax import numpy as jnp

from race.task import UPDATES, Outcome, Task
from race.workloads import RATE


def _sums(layer, weights, x, spec):
    x = x.reshape(len(x), *spec.shape[:-1], -1)
    return x @ weights["weights"] + weights["bias"]


def _lstm(layer, weights, x, spec):
    def step(last, sums):
        *gates, candidate = jnp.split(sums + last[0] @ weights["feedback"], 4, axis=1)
        into, forget, out = map(jax.nn.sigmoid, gates)
        cell = forget * last[1] + into * jnp.tanh(candidate)
        state = out * jnp.tanh(cell)
        return (state, cell), state

    x, zeros = x.swapaxes(0, 1), jnp.zeros((len(x), layer.units))
    sums = weights["weights"][x] if x.ndim == 2 else x @ weights["weights"]
    (last, _), states = lax.scan(step, (zeros, zeros), sums + weights["bias"])
    return states.swapaxes(0, 1) if len(spec.shape) == 2 else last


LAYERS = {
    "dense": lambda *given: jax.nn.relu(_sums(*given)),
    "output": _sums,
    "lstm": _lstm,
}
LOSSES = {
    "classes": lambda s, y: -jnp.take_along_axis(jax.nn.log_softmax(s), y[..., None], -1).mean(),
    "yes or no": lambda sums, y: (jax.nn.softplus(sums) - sums * y).mean(),
    "squared": lambda sums, y: ((sums - y) ** 2).sum(axis=1).mean() / 2,
}
ANSWERS = {"classes": jax.nn.softmax, "yes or no": jax.nn.sigmoid}


class Jax:
    def __init__(self, task: Task) -> None:
        self.task, self.x, self.y = task, jnp.asarray(task.x), jnp.asarray(task.y)
        self._epoch, self._rng = jax.jit(self._batches, donate_argnums=0), np.random.default_rng(0)
        self._compiled = None

    def __str__(self) -> str:
        return "epoch compiled"

    def _forward(self, weights, x):
        for node in self.task.resolved.order[1:]:
            spec = self.task.resolved.specs[node.id]
            x = LAYERS[node.layer.kind](node.layer, weights.get(node.id), x, spec)
        return x

    def _batches(self, state, x, y, batches):
        def loss_of(weights, rows):
            return LOSSES[self.task.loss](self._forward(weights, x[rows]), y[rows])

        def step(state, rows):
            weights, means, squares, t = state
            loss, gradient = jax.value_and_grad(loss_of)(weights, rows)
            means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, gradient)
            squares = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, squares, gradient)
            rate, warmth = RATE / (1 - 0.9**t), 1 / (1 - 0.999**t)
            weights = jax.tree.map(
                lambda w, m, s: w - rate * m / (jnp.sqrt(s * warmth) + 1e-8),
                weights,
                means,
                squares,
            )
            return (weights, means, squares, t + 1), loss

        return lax.scan(step, state, batches)

    def _start(self):
        makers = jnp.array, jnp.zeros_like, jnp.zeros_like
        return *(jax.tree.map(make, dict(self.task.weights)) for make in makers), jnp.float32(1)

    def outcome(self) -> Outcome:
        state, rows = self._start(), self.task.checked_rows
        sums = jax.jit(self._forward)(state[0], self.x[rows])
        state, losses = self._epoch(state, self.x, self.y, np.tile(rows, (UPDATES, 1)))
        outputs = np.asarray(ANSWERS.get(self.task.loss, jnp.asarray)(sums))
        return Outcome(outputs, float(losses[0]), state[0])

    def _shuffled(self) -> np.ndarray:
        shape = self.task.steps, self.task.work.batch
        return np.resize(self._rng.permutation(len(self.x)), shape)

    def epochs(self, count: int) -> float:
        state = jax.block_until_ready(self._start())
        if not self._compiled:
            self._compiled = self._epoch.lower(state, self.x, self.y, self._shuffled()).compile()
        started = perf_counter()
        for _ in range(count):
            state = self._compiled(state, self.x, self.y, self._shuffled())[0]
        jax.block_until_ready(state)
        return perf_counter() - started


def variants(task: Task, threads: list[int]) -> list[Jax]:
    layers = [node.layer for node in task.resolved.order[1:]]
    known = all(layer.kind in LAYERS for layer in layers)
    relu = all(getattr(layer, "activation", "relu") == "relu" for layer in layers[:-1])
    return [Jax(task)] if known and relu else []
