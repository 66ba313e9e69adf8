"""Single weights that were set by hand, or pinned so that no update moves them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nnsim.jit.kernels import kernel
from nnsim.tensors import Array, Rows

WeightMasks = Mapping[str, Mapping[str, Array]]
"""Shaped like weights, by node id and parameter name, with NaN for each that was left alone."""


@dataclass(frozen=True, eq=False)
class WeightOverrides:
    """A cut connection is one that is pinned at zero."""

    initial: WeightMasks = field(default_factory=dict)  # where a fresh start puts a weight
    pinned: WeightMasks = field(default_factory=dict)  # where every update leaves it

    def __bool__(self) -> bool:
        return bool(self.initial or self.pinned)

    def mapped(self, change: Callable[[WeightMasks], WeightMasks]) -> "WeightOverrides":
        return WeightOverrides(change(self.initial), change(self.pinned))


NO_OVERRIDES = WeightOverrides()


@kernel
def restore(places: Rows, values: Array, weights: Array) -> None:
    """Follows the update. A zero gradient would not do: momentum and decay move weights too."""
    for i in range(len(places)):
        weights[places[i]] = values[i]
