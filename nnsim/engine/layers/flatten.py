"""Flatten: the same numbers, as one list."""

from typing import Literal

from nnsim.engine.layer import BindContext, Calls, Layer
from nnsim.engine.ops.arrays import total
from nnsim.engine.ops.sequences import flat_size
from nnsim.tensors import DataSpec, TensorSpec


class Flatten(Layer):
    """Lays a picture or a window out as one list of numbers, row after row.

    Dense does this by itself. Flatten shows the step, and lets a picture join a list.
    """

    kind: Literal["flatten"] = "flatten"
    title = "Flatten"
    group = "Images"

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        return TensorSpec((flat_size(self.title, inputs[0]),))

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output = ctx.inputs, ctx.output
        calls = Calls(total([source.data], output.data))
        if output.gradient is not None and source.gradient is not None:
            calls.backward = total([output.gradient], source.gradient)
        return calls
