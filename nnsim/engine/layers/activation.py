"""An activation as a layer of its own."""

from typing import Literal

from nnsim.engine.activations import ACTIVATIONS, ActivationField, Function, SlopeField
from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.tensors import DataSpec, TensorSpec


class Activation(Layer):
    """Applies an activation to each number, with no weights.

    Dense has one built in. This layer is for after BatchNorm or Add.
    """

    kind: Literal["activation"] = "activation"
    title = "Activation"
    group = "Neurons"

    activation: ActivationField = "relu"
    slope: SlopeField = 1.0

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return inputs[0]

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output = ctx.inputs, ctx.output
        function, slope = self.function()
        values = source.data, output.data
        calls = Calls(ctx.real_steps([function.forward(*values, slope)]))
        if output.gradient is not None and source.gradient is not None:
            back = function.backward(*values, slope, output.gradient, source.gradient)
            calls.backward = ctx.real_steps([back])
        return calls

    def summary(self) -> str:
        return ACTIVATIONS[self.activation].title

    def function(self) -> tuple[Function, float]:
        return ACTIVATIONS[self.activation], self.slope
