"""The states that a memory passes through, from a cue to its answer."""

from collections.abc import Sequence

import numpy as np

from nnsim.data.patterns.encoding import PatternEncoding
from nnsim.engine.layers.associative_memory import Memory
from nnsim.errors import NnsimError
from nnsim.project.model import Model
from nnsim.tensors import Array


def recall_states(model: Model, cue: Sequence[str]) -> list[Array]:
    """The cue's state, and the state after each of the layer's turns that changes it."""
    node, encoding = model.graph.output, model.encoding
    assert isinstance(encoding, PatternEncoding)
    if not isinstance(node.layer, Memory) or len(model.resolved.order) > 2:
        raise NnsimError("Only a memory that comes straight after the input can be watched.")
    state = encoding.state(cue)[None]
    turns = node.layer.turns(model.network.weights[node.id], np.zeros_like(state), state)
    states = [state[0].copy()]
    for turn in turns * node.layer.rounds:
        turn()
        if (state[0] != states[-1]).any():
            states.append(state[0].copy())
    return states
