"""The last layer: dense neurons, as many as the target needs."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, Function, Name, SlopeField, Softmax
from nnsim.engine.initialisation import InitialisationField, RangeField, init_weights
from nnsim.engine.layer import BindContext, Calls, Param
from nnsim.engine.layers.dense import Neurons, bind_neurons
from nnsim.errors import NnsimError
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, Span, TensorSpec


class Output(Neurons):
    """The neurons that give the answer. Their number follows the target.

    A number (regression) takes one neuron, as do two classes. More classes take one each.
    """

    kind: Literal["output"] = "output"
    title = "Output"
    group = "Ends"
    place = "last"

    activation: Annotated[
        Literal["auto"] | Name,
        setting(
            "Activation",
            "Auto is linear for numbers, sigmoid for two classes and softmax for more.",
        ),
    ] = "auto"
    slope: SlopeField = 1.0
    first_weights: InitialisationField = "suited"
    weight_range: RangeField = 0.5
    weighs: Annotated[
        bool,
        setting(
            "Has weights",
            "Without weights of its own, it only applies its activation to what it is given, such "
            "as the sum of two branches.",
            more=True,
        ),
    ] = True

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        if data.target is None:
            raise NnsimError("The data has no target yet. Choose one on the Data tab.")
        (source,), shape, size = inputs, data.target.shape, data.target.shape[-1]
        if data.target.is_sequence and source.shape[:-1] != shape[:-1]:
            raise NnsimError(
                f"The target needs an answer at each of {shape[0]} steps, but Output gets "
                f"{source}. Every layer before it has to keep all the steps."
            )
        if not self.weighs and (source.shape, source.kind) != (shape, "dense"):
            needs = f"With no weights, Output needs the target's size, {data.target}"
            raise NnsimError(f"{needs}, but gets {source}.")
        probs: dict[str, tuple[Span, ...]] = {
            "auto": data.target.probs,
            "softmax": data.target.probs or ((0, size),),
            "sigmoid": tuple((unit, unit + 1) for unit in range(size)),
        }
        ragged = source.ragged and data.target.is_sequence
        return TensorSpec(shape, probs.get(self.activation, ()), ragged=ragged)

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return super().parameters(inputs, output) if self.weighs else {}

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        # Small first answers start near "no idea" rather than confidently wrong.
        init_weights(weights, self.first_weights, self.weight_range, 0.25, rng)

    def bind(self, ctx: BindContext) -> Calls:
        function: Function = Softmax(ctx.spec.probs)
        if self.activation != "auto" and self.activation != "softmax":
            function = ACTIVATIONS[self.activation]
        if self.weighs:
            return bind_neurons(ctx, function, self.slope)
        sums, output = ctx.inputs[0].data, ctx.output
        calls = Calls([function.forward(sums, output.data, self.slope)], shown={"sums": sums})
        if output.gradient is not None and (deltas := ctx.inputs[0].gradient) is not None:
            back = function.backward(sums, output.data, self.slope, output.gradient, deltas)
            calls.backward, calls.shown["deltas"] = [back], deltas
        return calls

    def summary(self) -> str:
        return "" if self.activation == "auto" else ACTIVATIONS[self.activation].title

    def function(self) -> tuple[Function, float] | None:
        return None if self.activation == "auto" else (ACTIVATIONS[self.activation], self.slope)
