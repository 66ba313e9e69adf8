"""Answering for many examples."""

from collections.abc import Iterator

from nnsim.engine.batch_loader import ForwardRunner
from nnsim.engine.feature_cache import FeatureCache
from nnsim.engine.network import Network
from nnsim.tensors import Examples, Rows


class Inference(ForwardRunner):
    """Runs a network over some examples without learning. Precomputed layers see each once."""

    def __init__(self, network: Network, examples: Examples, rows: Rows, targets: bool) -> None:
        self._features = FeatureCache(network, examples)
        super().__init__(network.tail(), self._features, rows, targets)

    def pieces(self) -> Iterator[float]:
        done = 0.0
        for done in self._features.compute(self.rows):
            yield done
        for fraction in super().pieces():
            yield max(done, fraction)
