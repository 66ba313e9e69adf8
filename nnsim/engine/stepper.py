"""Running a network one step at a time, as writing a text letter by letter needs."""

from dataclasses import replace

import numpy as np

from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.errors import NnsimError
from nnsim.jit.kernels import Program
from nnsim.tensors import MAIN_INPUT, Array, TensorSpec


class Stepper:
    """For a network that learnt from a stream. It shares the weights, and keeps its own state."""

    def __init__(self, network: Network) -> None:
        data = network.resolved.data
        if not (data.stream and data.target and data.target.is_sequence):
            raise NnsimError("Only a network that learnt from one long stream can continue it.")

        def one_step(spec: TensorSpec) -> TensorSpec:
            return replace(spec, shape=(1, spec.shape[1]), ragged=False)

        inputs = {MAIN_INPUT: one_step(data.inputs[MAIN_INPUT])}
        data = replace(data, inputs=inputs, target=one_step(data.target))
        bound = network.on(resolve(network.resolved.graph, data).checked()).bind(1)
        assert bound.carried is not None
        self._input, self._output = bound.inputs[MAIN_INPUT], bound.output.data
        self._carried, self._forward = bound.carried, Program(bound.forward)

    def reset(self) -> None:
        """Forget the steps so far."""
        self._carried[0] = 0

    def step(self, value: int | Array) -> Array:
        """The outputs after one more symbol's id, or one more step's numbers."""
        self._input[0, 0] = value
        self._forward()
        self._carried[0] = 1
        return np.array(self._output[0, 0])
