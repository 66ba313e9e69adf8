"""The dense layer, and with it all of backpropagation.

Forward, each neuron adds up its weighted inputs and a bias, and applies the activation f:

    sums = inputs · weights + bias          output = f(sums)

Backward, the layer is told how the loss L changes with each of its outputs. The chain rule turns
that into each neuron's delta, dL/d(sum), and everything else follows from the deltas:

    deltas      = dL/d(output) × f'(sums)
    dL/dweights = inputsᵀ · deltas          dL/dbias = the deltas, summed over the batch
    dL/dinputs  = deltas · weightsᵀ         which is what the layer before is told

`docs/backpropagation.md` has these formulas in plain NumPy, to step through and print from.
The same formulas at every step of a sequence, or on words and letters, are in `projection.py`.
"""

from dataclasses import replace
from math import prod
from typing import Annotated, Literal

from nnsim.engine.activations import ACTIVATIONS, ActivationField, Function, SlopeField
from nnsim.engine.initialisation import METHOD_NAMES, Activated, Method, RangeField
from nnsim.engine.layer import BindContext, Calls, Layer, Param
from nnsim.engine.ops.products import add_rows, product
from nnsim.engine.ops.projection import bind_windows, connections
from nnsim.engine.ops.sequences import flat_size, with_channels
from nnsim.errors import NnsimError
from nnsim.settings import setting
from nnsim.tensors import DataSpec, TensorSpec, as_rows

MOST_FITTED = 4096  # inputs of a least-squares fit


def bind_neurons(ctx: BindContext, function: Function, slope: float) -> Calls:
    """The six formulas at the top of this file, as calls on the context's buffers."""
    (source,), output = ctx.inputs, ctx.output
    if ctx.spec.is_sequence or ctx.sources[0].kind != "dense":
        width = 1 if ctx.spec.is_sequence else prod(ctx.sources[0].shape[:-1])
        return bind_windows(ctx, source, width, function, slope)
    inputs = as_rows(source.data)  # (batch, in): a picture is one long list
    weights, bias = ctx.weights["weights"], ctx.weights["bias"]  # (in, units), (units,)
    sums = ctx.buffer(*output.data.shape)  # (batch, units)
    calls = Calls(shown={"sums": sums})
    calls.forward = [
        *product(inputs, weights, out=sums, plus=bias),
        function.forward(sums, output.data, slope),
    ]
    if output.gradient is not None:
        deltas = calls.shown["deltas"] = ctx.buffer(*sums.shape)
        calls.backward = [
            function.backward(sums, output.data, slope, output.gradient, deltas),
            *product(inputs.T, deltas, out=ctx.gradients["weights"]),
            add_rows.bind(deltas, ctx.gradients["bias"]),
        ]
        if source.gradient is not None:
            calls.backward += product(deltas, weights.T, out=as_rows(source.gradient))
    return calls


class Neurons(Layer):
    """What Dense and Output share: every neuron is connected to every input."""

    takes = ("dense", "ids", "sparse")

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        (source,), units = inputs, output.shape[-1]
        count = source.shape[-1] if output.is_sequence else flat_size(self.title, source)
        return {"weights": connections(source, count, units), "bias": Param((units,))}


class Dense(Neurons, Activated):
    """Neurons that each add up all their inputs, weighted, and apply an activation.

    A fully connected layer. More units can learn finer patterns, but need more examples.
    """

    kind: Literal["dense"] = "dense"
    title = "Dense"
    group = "Neurons"
    family = "vector"

    units: Annotated[
        int, setting("Units", "How many neurons.", when=("sized_by", "units"), ge=1, le=16384)
    ] = 16
    activation: ActivationField = "relu"
    slope: SlopeField = 1.0
    first_weights: Annotated[
        Method | Literal["least-squares", "ridge"],
        setting(
            "Initialisation",
            "The weights that training starts from: random and scaled to suit the activation (He "
            "or Xavier), random in a range that you give, all zeros, or the straight-line fit to "
            "the target (least squares). Ridge is that fit, with the weights of inputs that have "
            "no clear effect shrunk towards zero.",
            more=True,
            names=METHOD_NAMES,
        ),
    ] = "suited"
    weight_range: RangeField = 0.5
    sized_by: Annotated[
        Literal["units", "target"],
        setting("Size", "As many neurons as Units says, or as the target needs.", more=True),
    ] = "units"
    locked: Annotated[
        bool, setting("Frozen", "Training leaves this layer's weights as they are.", more=True)
    ] = False

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        spec = TensorSpec((self._units(data),))
        if not self.fitted:
            return spec
        target = data.target
        if not target or target.probs or (target.shape, self.activation) != (spec.shape, "linear"):
            raise NnsimError(
                "Least squares needs a target of numbers, and a linear layer of the target's size."
            )
        if inputs[0].kind != "dense" or inputs[0].size > MOST_FITTED:
            raise NnsimError(f"Least squares needs plain numbers, at most {MOST_FITTED:,} of them.")
        return spec

    def output_by_step(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if not inputs[0].is_sequence:
            return self.output(inputs, data)
        if self.fitted:
            raise NnsimError("Least squares fits one answer to a whole window, not to each step.")
        return with_channels(inputs[0], self._units(data))

    def _units(self, data: DataSpec) -> int:
        return data.target.shape[-1] if self.sized_by == "target" and data.target else self.units

    @property
    def fitted(self) -> bool:
        return self.first_weights in ("least-squares", "ridge")

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        params = super().parameters(inputs, output)
        return {name: replace(p, frozen=True) if self.locked else p for name, p in params.items()}

    def bind(self, ctx: BindContext) -> Calls:
        return bind_neurons(ctx, *self.function())

    def summary(self) -> str:
        size = f"{self.units} × " if self.sized_by == "units" else ""
        return size + ACTIVATIONS[self.activation].title + (", frozen" if self.locked else "")
