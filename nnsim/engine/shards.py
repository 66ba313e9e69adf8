"""Cutting a large batch into shards that run on several threads.

The shards follow from the graph and the batch size alone, and whatever they add up is added in
their order. So the number of cores changes the speed and never the result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nnsim.engine.ops.arrays import add_to, total
from nnsim.jit.kernels import Call, is_kernel, side_by_side
from nnsim.jit.threads import stretches
from nnsim.tensors import Array

MOST_SHARDS = 8
LEAST_WORK = 4e5  # multiply-adds of a shard's forward pass that repay handing it to another core
LEAST_REUSE = 100  # uses of each weight that repay a shard's own copy of the gradient
LEAST_EXAMPLES = 16  # examples that repay reading a recurrent layer's weights at every step


@dataclass(frozen=True)
class Shard:
    """Examples `start` to `stop` of a batch."""

    start: int
    stop: int
    batch_size: int

    @classmethod
    def whole(cls, size: int) -> "Shard":
        return cls(0, size, size)

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def share(self) -> float:
        return self.size / self.batch_size

    def pooling(self, array: Array) -> list[Call]:
        """Calls that replace the array by its sum over all shards of the batch."""
        return [] if self.share == 1 else [_Pooling(array)]


@dataclass(frozen=True)
class _Pooling:
    """Marks where the shards wait for one another. `together` does the adding."""

    array: Array

    def __call__(self) -> None:
        raise TypeError("the calls of shards must go through `together`")


def cut(size: int, work: int, weights: int, values: int, recurrent: bool) -> list[Shard]:
    """A batch's shards. `work` is one example's multiply-adds, and `values` its layers' outputs.

    Where weights outnumber a batch's values, it stays whole and shares out its products instead.
    """
    repaid = work * size / (LEAST_REUSE * max(weights, 1))
    if work >= 2 * weights or (repaid >= 1 and size * values >= weights):
        worthwhile = max(size / LEAST_EXAMPLES, min(size / 6, 2)) if recurrent else size
        most = int(min(MOST_SHARDS, worthwhile, work * size / LEAST_WORK, max(repaid, 2)))
        return [Shard(part.start, part.stop, size) for part in stretches(size, most)]
    return [Shard.whole(size)]


def together(shards: Sequence[list[Call]]) -> list[Call]:
    """Calls that run each shard's calls, side by side as far as they are kernels."""
    calls: list[Call] = []
    # Every shard meets the same poolings and Python functions, between stretches of kernels.
    for stage in zip(*map(_stages, shards), strict=True):
        calls += side_by_side([kernels for kernels, _ in stage])
        others = [other for _, other in stage if other is not None]
        if arrays := [other.array for other in others if isinstance(other, _Pooling)]:
            calls += add_to(arrays[0], arrays[1:])
            calls += [call for array in arrays[1:] for call in total(arrays[:1], array)]
        else:
            calls += others
    return calls


def _stages(calls: list[Call]) -> Iterator[tuple[list[Call], Call | None]]:
    """Each stretch of kernels, with the call that ends it."""
    start = 0
    for stop, call in enumerate(calls):
        if not is_kernel(call):
            yield calls[start:stop], call
            start = stop + 1
    yield calls[start:], None
