"""Where examples enter the graph."""

from typing import Literal

from nnsim.engine.layer import Calls, Layer, Site
from nnsim.errors import NnsimError
from nnsim.examples import MAIN_INPUT, Form, Forms


class Input(Layer):
    """The numbers that the data gives for each example. Its size follows the data."""

    kind: Literal["input"] = "input"
    title = "Input"
    group = "Ends"
    place = "first"

    name: str = MAIN_INPUT

    def output(self, inputs: list[Form], data: Forms) -> Form:
        if self.name not in data.inputs:
            raise NnsimError("The data gives no inputs yet. See the Data tab.")
        return data.inputs[self.name]

    def output_by_step(self, inputs: list[Form], data: Forms) -> Form:
        """A row of numbers is read as a sequence, one number a step."""
        form = self.output(inputs, data)
        return Form((form.size, 1)) if form == Form((form.size,)) else form

    def bind(self, site: Site) -> Calls:
        return Calls(fed=self.name)
