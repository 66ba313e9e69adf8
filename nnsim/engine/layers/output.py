"""The last layer: dense neurons, as many as the target needs."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, Function, Name, SlopeField, Softmax
from nnsim.engine.first_weights import FirstWeightsField, RangeField, draw_first_weights
from nnsim.engine.layer import Calls, Site
from nnsim.engine.layers.dense import Neurons, bind_neurons
from nnsim.errors import NnsimError
from nnsim.examples import Array, Form, Forms, Span
from nnsim.settings import setting


class Output(Neurons):
    """The neurons that give the answer. Their number follows the target.

    A number takes one neuron, as does a choice between two classes. More classes take one each.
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
    first_weights: FirstWeightsField = "suited"
    weight_range: RangeField = 0.5

    def output(self, inputs: list[Form], data: Forms) -> Form:
        if data.target is None:
            raise NnsimError("The data has no target yet. Choose one on the Data tab.")
        size = data.target.size
        chances: dict[str, tuple[Span, ...]] = {
            "auto": data.target.chances,
            "softmax": data.target.chances or ((0, size),),
            "sigmoid": tuple((unit, unit + 1) for unit in range(size)),
        }
        return Form((size,), chances.get(self.activation, ()))

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        # Small first answers start near "no idea" rather than confidently wrong.
        draw_first_weights(weights, self.first_weights, self.weight_range, 0.25, rng)

    def bind(self, site: Site) -> Calls:
        if self.activation == "auto" or self.activation == "softmax":
            return bind_neurons(site, Softmax(site.form.chances), self.slope)
        return bind_neurons(site, ACTIVATIONS[self.activation], self.slope)

    def summary(self) -> str:
        return "" if self.activation == "auto" else ACTIVATIONS[self.activation].title

    def function(self) -> tuple[Function, float] | None:
        return None if self.activation == "auto" else (ACTIVATIONS[self.activation], self.slope)
