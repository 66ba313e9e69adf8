"""Flatten: the same numbers, as one list."""

from typing import Literal

from nnsim.engine.arrays import total
from nnsim.engine.layer import Calls, Layer, Site
from nnsim.engine.steps import flat_size
from nnsim.examples import Form, Forms


class Flatten(Layer):
    """Lays a picture or a window out as one list of numbers, row after row.

    Dense does this by itself. Flatten shows the step, and lets a picture join a list.
    """

    kind: Literal["flatten"] = "flatten"
    title = "Flatten"
    group = "Images"

    def output(self, inputs: list[Form], data: Forms) -> Form:
        return Form((flat_size(self.title, inputs[0]),))

    def bind(self, site: Site) -> Calls:
        (source,), output = site.inputs, site.output
        calls = Calls(total([source.data], output.data))
        if output.gradient is not None and source.gradient is not None:
            calls.backward = total([output.gradient], source.gradient)
        return calls
