"""The outputs of precomputed layers never change, so each is computed once for an example.

They are kept for as long as the examples are, and serve every run and evaluation on them.
"""

import weakref
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnsim.engine.batch_loader import ForwardRunner
from nnsim.engine.network import Network
from nnsim.jit.kernels import Call, kernel, random_bits, random_state
from nnsim.tensors import Array, Batch, DataSpec, Examples, Rows, as_rows, copy_rows

MOST_COPIES, COPIES_IN_ALL = 4, 1200  # few examples need variety most, and can afford it
AT_ONCE = 512  # examples between one storing of outputs and the next


@kernel
def _swap_in_copies(copies: Array, rows: Rows, state: Array, out: Array) -> None:
    """Each example stays as it is or becomes one of its augmented copies, all equally often."""
    for i in range(len(rows)):
        choice = np.int64(random_bits(state)) % (len(copies) + 1)
        if choice < len(copies):
            for j in range(out.shape[1]):
                out[i, j] = copies[choice, rows[i], j]


class _Outputs:
    """One node's outputs: for the examples as they are, and for augmented copies of some."""

    def __init__(self, head: Network, count: int) -> None:
        self.head, self.id = head, head.resolved.order[-1].id
        self.spec = head.resolved.specs[self.id]
        self.plain = np.zeros((count, self.spec.size), head.dtype)
        self.known = np.zeros(count, bool)
        self._copies: dict[bytes, tuple[Array, Array]] = {}

    def is_of(self, head: Network) -> bool:
        node, mine = head.resolved.order[-1], self.head.weights[self.id]
        return node.layer == self.head.resolved.order[-1].layer and all(
            array is mine[name] for name, array in head.weights[node.id].items()
        )

    def copies(self, rows: Rows) -> tuple[Array, Array]:
        """(copies, examples, outputs), and whether each copy is made.

        A copy's randomness follows from its number and the rows, so earlier runs change nothing.
        """
        count = min(MOST_COPIES, COPIES_IN_ALL // len(rows))
        fresh = np.zeros((count, *self.plain.shape), self.plain.dtype), np.zeros(count, bool)
        return self._copies.setdefault(rows.tobytes(), fresh)


_KEPT: dict[int, list[_Outputs]] = {}  # by the identity of the examples


def _outputs(head: Network, examples: Examples) -> _Outputs:
    if id(examples) not in _KEPT:
        weakref.finalize(examples, _KEPT.pop, id(examples), None)
    kept = _KEPT.setdefault(id(examples), [])
    if not (found := [outputs for outputs in kept if outputs.is_of(head)]):
        found = [_Outputs(head, len(examples))]
        kept[:] = [*kept[-1:], *found]
    return found[0]


class FeatureCache:
    """Examples that also give the output of each precomputed node, as an input named after it.

    They feed `network.tail()`, once `compute` has run for the rows.
    """

    def __init__(self, network: Network, examples: Examples, varied: Rows | None = None) -> None:
        """`varied` are the rows that training will see, which may get augmented copies."""
        self._examples = examples
        self._outputs = {
            name: _outputs(network.head(id), examples)
            for name, id in network.resolved.precomputed().items()
        }
        self._varied = varied if examples.specs.augmented else None

    @property
    def specs(self) -> DataSpec:
        specs = self._examples.specs
        features = {name: outputs.spec for name, outputs in self._outputs.items()}
        return replace(specs, inputs={**specs.inputs, **features})

    def __len__(self) -> int:
        return len(self._examples)

    def fill(self, batch: Batch) -> list[Call]:
        raw = {name: buffer for name, buffer in batch.inputs.items() if name not in self._outputs}
        calls = [*self._examples.fill(replace(batch, inputs=raw))]
        for name, outputs in self._outputs.items():
            out = as_rows(batch.inputs[name])
            calls.append(copy_rows.bind(outputs.plain, batch.rows, out))
            if batch.rng and self._varied is not None:
                copies, _ = outputs.copies(self._varied)
                state = random_state(batch.rng)
                calls.append(_swap_in_copies.bind(copies, batch.rows, state, out))
        return calls

    def compute(self, rows: Rows) -> Iterator[float]:
        """Compute what is not yet known, in short pieces, yielding the fraction done."""
        jobs: list[tuple[_Outputs, Rows, int | None]] = []  # with the number of the copy
        for outputs in self._outputs.values():
            new = np.unique(rows[~outputs.known[rows]])
            jobs += [(outputs, new[i : i + AT_ONCE], None) for i in range(0, len(new), AT_ONCE)]
            if self._varied is not None:
                unmade = np.flatnonzero(~outputs.copies(self._varied)[1])
                jobs += [(outputs, self._varied, int(copy)) for copy in unmade]

        done, count = 0, sum(len(some) for _, some, _ in jobs)
        for outputs, some, copy in jobs:
            yield done / count
            rng = None if copy is None else np.random.default_rng(copy)
            forward = ForwardRunner(outputs.head, self._examples, some, False, rng)
            for fraction in forward.pieces():
                yield (done + fraction * len(some)) / count
            if copy is None:
                outputs.plain[some], outputs.known[some] = as_rows(forward.outputs), True
            else:
                copies, made = outputs.copies(some)
                copies[copy, some], made[copy] = as_rows(forward.outputs), True
            done += len(some)
