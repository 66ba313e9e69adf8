"""Feeding examples to a network one batch after another."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

import numpy as np
from numpy.random import Generator

from nnsim.engine.losses import Loss
from nnsim.engine.network import BoundNetwork, Network
from nnsim.engine.shards import Shard, together
from nnsim.jit.kernels import Call, Chunks, Program, kernel
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Batch, Examples, Rows, as_rows

LEAST_STRETCH = 32  # examples of a stream that are measured on end, as each starts with no state


@kernel
def _next_rows(order: Rows, cursor: Rows, start: int, rows: Rows) -> None:
    for i in range(len(rows)):
        rows[i] = order[cursor[0] + start + i]


@kernel
def _note_carried(rows: Rows, expected: Rows, carried: Rows) -> None:
    for i in range(len(rows)):
        carried[i], expected[i] = rows[i] == expected[i], rows[i] + 1


@kernel
def _mask_padding(lengths: Rows, weighted: int, weights: Array) -> None:
    for i in range(len(weights)):
        for step in range(weights.shape[1]):
            weights[i, step] = 0 if step >= lengths[i] else weights[i, step] if weighted else 1


@kernel
def _advance(cursor: Rows, size: int) -> None:
    cursor[0] += size


@kernel
def _keep(values: Array, places: Rows, cursor: Rows, start: int, kept: Array) -> None:
    for i in range(len(values)):
        row, into = values[i], kept[places[cursor[0] + start + i]]
        for j in range(len(row)):
            into[j] = row[j]


def interleaved(rows: Rows, stretches: int) -> Rows:
    """An order in which each place of a batch reads on through its own stretch of the rows.

    The last stretch is made up with rows from the start.
    """
    return np.resize(rows, (stretches, -(-len(rows) // stretches))).T.flatten()


class BatchLoader:
    """Examples in an order, and how far along it the batches have come."""

    def __init__(self, examples: Examples, order: Rows) -> None:
        self.examples = examples
        self.order = np.array(order, np.int64)
        self.cursor = np.zeros(1, np.int64)

    def forward(
        self, bound: BoundNetwork, shard: Shard, targets: bool, rng: Generator | None = None
    ) -> tuple[Batch, list[Call]]:
        """A batch on the pass's buffers, and the calls that fill it and run the forward pass."""
        specs, output = self.examples.specs, bound.output
        batch = replace(bound.batch(np.zeros(shard.size, np.int64)), rng=rng)
        calls = [_next_rows.bind(self.order, self.cursor, shard.start, batch.rows)]
        if bound.carried is not None:
            calls.append(_note_carried.bind(batch.rows, np.full(shard.size, -1), bound.carried))
        if targets and specs.target:
            dtype = output.data.dtype.type
            batch = replace(batch, target=specs.target.buffer(shard.size, dtype))
            if specs.weighted or output.lengths is not None:
                shape = shard.size, *specs.target.shape[:-1]
                batch = replace(batch, weights=np.ones(shape, dtype))
        calls += [*self.examples.fill(batch), *bound.forward]
        if output.lengths is not None and batch.weights is not None:  # padding gets no weight
            calls.append(_mask_padding.bind(output.lengths, specs.weighted, batch.weights))
        return batch, calls

    def forward_with_loss(
        self, bound: BoundNetwork, shard: Shard, loss: Loss, tally: Array, rng: Generator | None
    ) -> list[Call]:
        """The same calls, and then the loss, whose gradient the backward pass starts from."""
        (batch, calls), output = self.forward(bound, shard, True, rng), bound.output
        assert batch.target is not None and output.gradient is not None
        compared = output.data, batch.target, batch.weights, output.gradient
        return [*calls, *loss.bind_shard(*compared, tally, shard)]

    def advance(self, size: int) -> Call:
        return _advance.bind(self.cursor, size)


class ForwardRunner:
    """Runs every layer of a network over some examples without learning, as often as wanted."""

    def __init__(
        self,
        network: Network,
        examples: Examples,
        rows: Rows,
        targets: bool,
        rng: Generator | None = None,
    ) -> None:
        """With `rng`, the examples are augmented as in training."""
        resolved = network.resolved
        widest = max(prod(resolved.specs[node.id].held) for node in resolved.order)
        most = min(max(2**17 // widest, 8), 256)  # batches whose buffers stay in the cache
        if resolved.has_feedback:
            most = max(most, 32)  # the weights are read anew at every step
        if resolved.data.stream:
            most = min(max(len(rows) // LEAST_STRETCH, 1), 32)
        self._batches = -(-len(rows) // most)
        self._size = size = -(-len(rows) // self._batches)
        # The last batch is made up with repeats, so that one set of buffers serves throughout.
        self._places = np.arange(size * self._batches)
        if resolved.data.stream:
            self._places = interleaved(self._places, size)
        self._loader = BatchLoader(examples, rows[self._places % len(rows)])
        self.rows, self._chunks, self._shards = rows, Chunks(), resolved.shards(size)
        self.passes = [network.bind(shard.size) for shard in self._shards]
        self._calls, batches = [], []
        for shard, bound in zip(self._shards, self.passes, strict=True):
            batch, calls = self._loader.forward(bound, shard, targets, rng and rng.spawn(1)[0])
            self._calls.append(calls)
            batches.append(batch)
        self.outputs = self.keep(resolved.order[-1].id)
        wanted = [batch.target for batch in batches if batch.target is not None]
        self.targets = self._kept(wanted) if wanted else self.outputs[:0]
        weights = [batch.weights for batch in batches if batch.weights is not None]
        self.weights = self._kept(weights) if weights else None

    def keep(self, id: str, shown: str | None = None) -> Array:
        """An array that each run fills with a node's output, or a value that it shows."""
        buffers = [each.shown[id][shown] if shown else each.values[id].data for each in self.passes]
        return self._kept(buffers)

    def _kept(self, buffers: list[Array]) -> Array:
        kept = np.zeros((len(self._loader.order), *buffers[0].shape[1:]), buffers[0].dtype)
        for shard, calls, buffer in zip(self._shards, self._calls, buffers, strict=True):
            place = self._places, self._loader.cursor, shard.start
            calls.append(_keep.bind(as_rows(buffer), *place, as_rows(kept)))
        self._program = Program([*together(self._calls), self._loader.advance(self._size)])
        return kept[: len(self.rows)]

    def pieces(self) -> Iterator[float]:
        """Run in short pieces, and yield the fraction done between them."""
        for piece in self._chunks.of(self._batches):
            if piece.start:
                yield piece.start / self._batches
            # Set for each piece, as the caller may have run it again while it was suspended.
            self._loader.cursor[0] = piece.start * self._size
            self._chunks.run(self._program, len(piece))

    def run(self, on_progress: OnProgress = silent) -> Array:
        for fraction in self.pieces():
            on_progress("Answering", fraction)
        return self.outputs
