"""Where examples enter the graph."""

from typing import Literal

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec


class Input(Layer):
    """The numbers that the data gives for each example. Its size follows the data."""

    kind: Literal["input"] = "input"
    title = "Input"
    group = "Ends"
    place = "first"

    name: str = MAIN_INPUT

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if self.name not in data.inputs:
            raise NnsimError("The data gives no inputs yet. See the Data tab.")
        return data.inputs[self.name]

    def output_by_step(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        """A row of numbers is read as a sequence, one number a step."""
        spec = self.output(inputs, data)
        return TensorSpec((spec.size, 1)) if spec == TensorSpec((spec.size,)) else spec

    def bind(self, ctx: BindContext) -> Calls:
        return Calls(fed=self.name)
