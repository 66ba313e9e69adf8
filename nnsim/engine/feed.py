"""Feeding examples to a network one batch after another."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from nnsim.engine.network import Network, Pass
from nnsim.engine.shards import Shard, blas, together
from nnsim.examples import Array, Batch, Examples, Rows, as_rows
from nnsim.kernels import Call, Chunks, Program, aligned, kernel


@kernel
def _next_rows(order: Rows, cursor: Rows, start: int, rows: Rows) -> None:
    for i in range(len(rows)):
        rows[i] = order[cursor[0] + start + i]


@kernel
def _advance(cursor: Rows, size: int) -> None:
    cursor[0] += size


@kernel
def _keep(values: Array, cursor: Rows, start: int, kept: Array) -> None:
    for i in range(len(values)):
        row, into = values[i], kept[cursor[0] + start + i]
        for j in range(len(row)):
            into[j] = row[j]


class Feed:
    """Examples in an order, and how far along it the batches have come."""

    def __init__(self, examples: Examples, order: Rows) -> None:
        self.examples = examples
        self.order = np.array(order, np.int64)
        self.cursor = np.zeros(1, np.int64)

    def bind(
        self, bound: Pass, shard: Shard, targets: bool, rng: np.random.Generator | None = None
    ) -> tuple[Batch, list[Call]]:
        """A batch on the pass's buffers, and the calls that fill it with the shard's examples."""
        output = bound.output.data
        target = aligned(output.shape, output.dtype.type) if targets else None
        batch = Batch(np.zeros(shard.size, np.int64), bound.inputs, target, rng)
        step = _next_rows.bind(self.order, self.cursor, shard.start, batch.rows)
        return batch, [step, *self.examples.fill(batch)]

    def advance(self, size: int) -> Call:
        return _advance.bind(self.cursor, size)


class Forward:
    """Runs every layer of a network over some examples without learning, as often as wanted."""

    def __init__(
        self,
        network: Network,
        examples: Examples,
        rows: Rows,
        targets: bool,
        rng: np.random.Generator | None = None,
    ) -> None:
        """With `rng`, the examples are varied as in training."""
        layout = network.layout
        widest = max(layout.forms[node.id].size for node in layout.order)
        most = min(max(2**17 // widest, 8), 256)  # batches whose buffers stay in the cache
        if len(layout.shards(4 * most)) > 1 and layout.work() < 2e7:
            most *= 4  # each shard has buffers of its own
        self._batches = -(-len(rows) // most)
        self._size = size = -(-len(rows) // self._batches)
        # The last batch is made up with repeats, so that one set of buffers serves throughout.
        self._feed = Feed(examples, np.resize(rows, size * self._batches))
        self.rows, self._chunks, self._shards = rows, Chunks(), layout.shards(size)
        self.passes = [network.bind(shard.size) for shard in self._shards]
        self._calls, target_buffers = [], []
        for shard, bound in zip(self._shards, self.passes, strict=True):
            batch, fill = self._feed.bind(bound, shard, targets, rng and rng.spawn(1)[0])
            self._calls.append([*fill, *bound.forward])
            target_buffers += [] if batch.target is None else [batch.target]
        self.outputs = self.keep(layout.order[-1].id)
        self.targets = self._kept(target_buffers) if targets else self.outputs[:0]

    def keep(self, id: str, shown: str | None = None) -> Array:
        """An array that each run fills with a node's output, or a value that it shows."""
        return self._kept(
            [bound.shown[id][shown] if shown else bound.values[id].data for bound in self.passes]
        )

    def _kept(self, buffers: list[Array]) -> Array:
        kept = np.zeros((len(self._feed.order), *buffers[0].shape[1:]), buffers[0].dtype)
        for shard, calls, buffer in zip(self._shards, self._calls, buffers, strict=True):
            calls.append(_keep.bind(as_rows(buffer), self._feed.cursor, shard.start, as_rows(kept)))
        self._program = Program([*together(self._calls), self._feed.advance(self._size)])
        return kept[: len(self.rows)]

    def pieces(self) -> Iterator[float]:
        """Run in short pieces, and yield the fraction done between them."""
        for piece in self._chunks.of(self._batches):
            if piece.start:
                yield piece.start / self._batches
            # Set for each piece, as the caller may have run this sweep while it was suspended.
            self._feed.cursor[0] = piece.start * self._size
            with blas().limit(limits=1) if len(self._shards) > 1 else nullcontext():
                self._chunks.run(self._program, len(piece))
