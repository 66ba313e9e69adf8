"""Add: output = the sum of the inputs. Each input gets the output's gradient unchanged."""

from typing import Literal

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.engine.ops.arrays import total
from nnsim.errors import NnsimError
from nnsim.tensors import DataSpec, TensorSpec


class Add(Layer):
    """Adds branches of the same size, number by number.

    Adding a layer's input to its output makes a residual connection, which helps deep networks.
    """

    kind: Literal["add"] = "add"
    title = "Add"
    group = "Merging"
    merges = True

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if len({(spec.shape, spec.ragged) for spec in inputs}) > 1:
            sizes = " and ".join(map(str, inputs))
            raise NnsimError(f"Add needs inputs of one size, but gets {sizes}.")
        return inputs[0]

    def bind(self, ctx: BindContext) -> Calls:
        calls = Calls(total([source.data for source in ctx.inputs], ctx.output.data))
        for source in ctx.inputs:
            if ctx.output.gradient is not None and source.gradient is not None:
                calls.backward += total([ctx.output.gradient], source.gradient)
        return Calls(ctx.real_steps(calls.forward), ctx.real_steps(calls.backward))
