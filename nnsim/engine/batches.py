"""Feeding examples to a network one batch after another."""

from collections.abc import Iterator

import numpy as np

from nnsim.engine.network import Network, Pass
from nnsim.examples import Array, Batch, Examples, Rows, as_rows
from nnsim.kernels import Call, Chunks, Program, aligned, kernel
from nnsim.progress import OnProgress, silent


@kernel
def _next_rows(order: Rows, cursor: Rows, rows: Rows) -> None:
    for i in range(len(rows)):
        rows[i] = order[cursor[0] + i]
    cursor[0] += len(rows)


@kernel
def _keep(batch: Array, cursor: Rows, kept: Array) -> None:
    """Store the batch that ends at the cursor."""
    for i in range(len(batch)):
        for j in range(batch.shape[1]):
            kept[cursor[0] - len(batch) + i, j] = batch[i, j]


class Feed:
    """Examples in an order, and how far along it the batches have come."""

    def __init__(self, examples: Examples, order: Rows) -> None:
        self.examples = examples
        self.order = np.array(order, np.int64)
        self.cursor = np.zeros(1, np.int64)

    def bind(
        self, bound: Pass, targets: bool, rng: np.random.Generator | None = None
    ) -> tuple[Batch, list[Call]]:
        """A batch on the pass's buffers, and the calls that fill it with the next examples."""
        output = bound.output.data
        target = aligned(output.shape, output.dtype.type) if targets else None
        batch = Batch(np.zeros(len(output), np.int64), bound.inputs, target, rng)
        step = _next_rows.bind(self.order, self.cursor, batch.rows)
        return batch, [step, *self.examples.fill(batch)]


class Sweep:
    """Runs a network over some examples without learning, as often as wanted."""

    def __init__(self, network: Network, examples: Examples, rows: Rows, targets: bool) -> None:
        widest = max(form.size for form in network.layout.forms.values())
        most = min(max(2**17 // widest, 8), 256)  # batches whose buffers stay in the cache
        self._batches = -(-len(rows) // most)
        size = -(-len(rows) // self._batches)
        # The last batch is made up with repeats, so that one set of buffers serves throughout.
        self._feed = Feed(examples, np.resize(rows, size * self._batches))
        self.rows, self._chunks = rows, Chunks()
        self.bound = network.bind(size)
        self.batch, fill = self._feed.bind(self.bound, targets)
        self._calls = [*fill, *self.bound.forward]
        self.outputs = self.keep(self.bound.output.data)
        self.targets = (
            self.outputs[:0] if self.batch.target is None else self.keep(self.batch.target)
        )

    def keep(self, buffer: Array) -> Array:
        """An array that each run fills with this buffer's values for every example."""
        kept = np.zeros((len(self._feed.order), *buffer.shape[1:]), buffer.dtype)
        self._calls.append(_keep.bind(as_rows(buffer), self._feed.cursor, as_rows(kept)))
        self._program = Program(self._calls)
        return kept[: len(self.rows)]

    def pieces(self) -> Iterator[float]:
        """Run in short pieces, and yield the fraction done between them."""
        for piece in self._chunks.of(self._batches):
            if piece.start:
                yield piece.start / self._batches
            # Set for each piece, as the caller may have run this sweep while it was suspended.
            self._feed.cursor[0] = piece.start * len(self.batch.rows)
            self._chunks.run(self._program, len(piece))

    def run(self, on_progress: OnProgress = silent) -> Array:
        for fraction in self.pieces():
            on_progress("Answering", fraction)
        return self.outputs
