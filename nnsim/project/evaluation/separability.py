"""Whether a network with no hidden layer could get every training example right at all.

Each example asks that some weighted sums be positive. If weights exist that do this, larger ones
make all of them at least 1, and whether those exist is a linear program.
"""

import numpy as np

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.inference import Inference
from nnsim.engine.network import Network
from nnsim.tensors import Array, Examples, Rows, as_rows

MOST_NUMBERS = 100_000  # of the program: few enough to decide in a moment
MOST_EXAMPLES = 1000
_INFEASIBLE = 2  # the solver's status


def is_inseparable(network: Network, examples: Examples, rows: Rows) -> bool:
    """True only where it is proved. What is impossible for some of the rows is so for all."""
    resolved, target = network.resolved, network.resolved.data.target
    first, last = resolved.order[0], resolved.order[-1]
    source = resolved.specs[first.id]
    if len(resolved.order) > 2 or "bias" not in resolved.parameters[last.id]:
        return False
    if not (target and target.probs) or {source.kind, target.kind} != {"dense"} or source.ragged:
        return False
    most = min(MOST_NUMBERS // (2 * (source.size + 1) * target.size), MOST_EXAMPLES)
    if not most:
        return False
    inference = Inference(network, examples, rows[:: -(-len(rows) // most)], targets=True)
    kept = inference.keep(first.id)
    inference.run()
    inputs = np.column_stack([as_rows(kept), np.ones(len(kept))])  # the bias's input is always 1

    function = last.layer.function()
    stepped = function is not None and function[0] is ACTIVATIONS["step"]
    tasks = []
    for start, stop in target.probs:
        wanted = inference.targets[:, start:stop]
        if stepped or stop - start == 1:  # each neuron has to be right by itself
            tasks += list((wanted.T > 0.5).astype(np.int64))
        else:
            tasks.append(wanted.argmax(axis=1))
    return any(_impossible(inputs, classes) for classes in tasks)


def _impossible(inputs: Array, classes: Array) -> bool:
    """Whether no weights give each example's own class the largest sum."""
    from scipy import sparse
    from scipy.optimize import linprog

    if not np.ptp(classes):
        return False
    blocks, chooser = [], np.eye(classes.max() + 1)
    for own in np.unique(classes):
        # A row for each other class and each example: the other's sum less its own class's.
        others = np.delete(chooser - chooser[own], own, axis=0)
        blocks.append(sparse.kron(others, inputs[classes == own], "csr"))
    demands = sparse.vstack(blocks)
    count, weights = demands.shape
    status = linprog(
        np.zeros(weights), demands, -np.ones(count), bounds=(None, None), options={"time_limit": 2}
    ).status
    return bool(status == _INFEASIBLE)
