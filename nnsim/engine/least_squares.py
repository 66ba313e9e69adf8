"""Initial weights that are the best straight-line fit from a layer's inputs to the target."""

from collections.abc import Iterator

import numpy as np

from nnsim.engine.inference import Inference
from nnsim.engine.network import Network
from nnsim.tensors import Examples, Rows, as_rows

AT_ONCE = 2**21  # numbers


def fit_least_squares(network: Network, id: str, examples: Examples, rows: Rows) -> Iterator[None]:
    """Solves (XᵀX) w = XᵀY, which is added up in pieces, and yields between them."""
    weights, bias = network.weights[id]["weights"], network.weights[id]["bias"]
    count = len(weights) + 1  # the bias's input is always 1
    squares, products = np.zeros((count, count)), np.zeros((count, len(bias)))
    for some in np.array_split(rows, -(-len(rows) * count // AT_ONCE)):
        sweep = Inference(network, examples, some, targets=True)
        kept = sweep.keep(network.resolved.sources[id][0])
        for _ in sweep.pieces():
            yield None
        inputs = np.column_stack([as_rows(kept), np.ones(len(some))])
        weighted = inputs if sweep.weights is None else inputs * sweep.weights[:, None]
        squares += weighted.T @ inputs
        products += weighted.T @ sweep.targets
        yield None
    # Directions that differ only by the rounding of float32 inputs are left out.
    solution = np.linalg.lstsq(squares, products, rcond=1e-12)[0]
    weights[...], bias[...] = solution[:-1], solution[-1]
