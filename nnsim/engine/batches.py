"""Answering for many examples."""

from collections.abc import Iterator

from nnsim.engine.feed import Forward
from nnsim.engine.frozen import WithFeatures
from nnsim.engine.network import Network
from nnsim.examples import Array, Examples, Rows
from nnsim.progress import OnProgress, silent


class Sweep(Forward):
    """Runs a network over some examples without learning. Frozen layers see each only once."""

    def __init__(self, network: Network, examples: Examples, rows: Rows, targets: bool) -> None:
        self._features = WithFeatures(network, examples)
        super().__init__(network.tail(), self._features, rows, targets)

    def pieces(self) -> Iterator[float]:
        done = 0.0
        for done in self._features.compute(self.rows):
            yield done
        for fraction in super().pieces():
            yield max(done, fraction)

    def run(self, on_progress: OnProgress = silent) -> Array:
        for fraction in self.pieces():
            on_progress("Answering", fraction)
        return self.outputs
