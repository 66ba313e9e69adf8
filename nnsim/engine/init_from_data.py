"""Initial weights that a layer takes from the training examples, such as prototypes."""

import zlib
from collections.abc import Iterator

import numpy as np

from nnsim.engine.inference import Inference
from nnsim.engine.network import Network
from nnsim.tensors import Examples, Rows

MOST_EXAMPLES, MOST_NUMBERS = 4096, 2**21


def take_from_sample(
    network: Network, id: str, examples: Examples, rows: Rows, seed: int
) -> Iterator[None]:
    """Yields while it gathers what the layer is given for some of the rows."""
    rng, resolved = np.random.default_rng([seed, zlib.crc32(id.encode())]), network.resolved
    source = resolved.sources[id][0]
    most = min(
        max(MOST_NUMBERS // resolved.specs[source].size, resolved.specs[id].size), MOST_EXAMPLES
    )
    sweep = Inference(network, examples, np.sort(rng.permutation(rows)[:most]), targets=False)
    sample = sweep.keep(source)
    for _ in sweep.pieces():
        yield None
    resolved.graph.node(id).layer.from_sample(network.weights[id], sample, rng)
