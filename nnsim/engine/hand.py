"""Single weights that were set or frozen by hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nnsim.examples import Array, Rows
from nnsim.jit.kernels import kernel

Marks = Mapping[str, Mapping[str, Array]]
"""Shaped like weights, by node id and parameter name, with NaN for each that was left alone."""


@dataclass(frozen=True, eq=False)
class Hand:
    """A cut connection is one that is frozen at zero."""

    first: Marks = field(default_factory=dict)  # where a fresh start puts a weight
    frozen: Marks = field(default_factory=dict)  # where every update leaves it

    def __bool__(self) -> bool:
        return bool(self.first or self.frozen)

    def mapped(self, change: Callable[[Marks], Marks]) -> "Hand":
        return Hand(change(self.first), change(self.frozen))


NO_HAND = Hand()


@kernel
def restore(places: Rows, values: Array, weights: Array) -> None:
    """Follows the update. A zero gradient would not do: momentum and decay move weights too."""
    for i in range(len(places)):
        weights[places[i]] = values[i]
