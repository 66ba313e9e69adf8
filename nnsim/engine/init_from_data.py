"""Initial weights that come from the training examples: prototypes, or a least-squares fit."""

import zlib
from collections.abc import Iterator

import numpy as np

from nnsim.engine.inference import Inference
from nnsim.engine.network import Network
from nnsim.engine.shrinkage import ridge
from nnsim.tensors import Examples, Rows, as_rows

MOST_EXAMPLES, MOST_NUMBERS = 4096, 2**21  # that are gathered at once


def init_from_examples(
    network: Network, id: str, examples: Examples, rows: Rows, seed: int
) -> Iterator[object]:
    """Initialises one node, and yields between pieces of the work."""
    if network.resolved.graph.node(id).layer.samples:
        yield from _from_sample(network, id, examples, rows, seed)
    else:
        yield from _least_squares(network, id, examples, rows)
    network.apply_overrides(id)


def _from_sample(
    network: Network, id: str, examples: Examples, rows: Rows, seed: int
) -> Iterator[object]:
    """Yields while it gathers what the layer is given for some of the rows."""
    rng, resolved = np.random.default_rng([seed, zlib.crc32(id.encode())]), network.resolved
    source = resolved.sources[id][0]
    most = max(MOST_NUMBERS // resolved.specs[source].size, resolved.specs[id].size)
    rows = np.sort(rng.permutation(rows)[: min(most, MOST_EXAMPLES)])
    runner = Inference(network, examples, rows, targets=False)
    sample = runner.keep(source)
    yield from runner.pieces()
    resolved.graph.node(id).layer.from_sample(network.weights[id], sample, rng)


def _least_squares(network: Network, id: str, examples: Examples, rows: Rows) -> Iterator[object]:
    """Solves the normal equations (XᵀX) w = XᵀY, which are added up in pieces.

    Each output is fitted without the examples whose target for it is NaN.
    """
    weights, bias = network.weights[id]["weights"], network.weights[id]["bias"]
    count = len(weights) + 1  # the bias's input is always 1
    squares, products = np.zeros((count, count)), np.zeros((count, len(bias)))
    totals, partial, lacking = np.zeros(len(bias)), [], []
    for some in np.array_split(rows, -(-len(rows) * max(count, len(bias)) // MOST_NUMBERS)):
        runner = Inference(network, examples, some, targets=True)
        kept = runner.keep(network.resolved.sources[id][0])
        yield from runner.pieces()
        inputs = np.column_stack([as_rows(kept), np.ones(len(some))])
        weighted = inputs if runner.weights is None else inputs * runner.weights[:, None]
        squares += weighted.T @ inputs
        products += weighted.T @ np.nan_to_num(runner.targets)
        totals += weighted[:, -1] @ np.nan_to_num(runner.targets).astype(float) ** 2
        incomplete = np.isnan(runner.targets).any(axis=1)
        partial.append(np.stack([weighted[incomplete], inputs[incomplete]]))
        lacking.append(np.isnan(runner.targets[incomplete]))
        yield None
    (weighted, inputs), absent = np.concatenate(partial, axis=1), np.concatenate(lacking).T
    alike: dict[bytes, list[int]] = {}  # outputs that lack the same examples
    for output, pattern in enumerate(absent):
        alike.setdefault(pattern.tobytes(), []).append(output)
    shrunk = getattr(network.resolved.graph.node(id).layer, "first_weights", "") == "ridge"
    for outputs in alike.values():
        own = squares - weighted[absent[outputs[0]]].T @ inputs[absent[outputs[0]]]
        if shrunk:
            known = len(rows) - int(absent[outputs[0]].sum())
            for output in outputs:
                solution = ridge(own, products[:, output], totals[output], known)
                weights[:, output], bias[output] = solution[:-1], solution[-1]
                yield None
            continue
        # Directions that differ only by the rounding of float32 inputs are left out.
        solution = np.linalg.lstsq(own, products[:, outputs], rcond=1e-12)[0]
        weights[:, outputs], bias[outputs] = solution[:-1], solution[-1]
        yield None
