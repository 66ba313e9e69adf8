"""Add: output = the sum of the inputs. Each input gets the output's gradient unchanged."""

from typing import Literal

from nnsim.engine.arrays import total
from nnsim.engine.layer import Calls, Layer, Site
from nnsim.errors import NnsimError
from nnsim.examples import Form, Forms


class Add(Layer):
    """Adds branches of the same size, number by number.

    Adding a layer's input to its output makes a shortcut, which helps deep networks to learn.
    """

    kind: Literal["add"] = "add"
    title = "Add"
    group = "Merging"
    merges = True

    def output(self, inputs: list[Form], data: Forms) -> Form:
        if len({(form.shape, form.ragged) for form in inputs}) > 1:
            sizes = " and ".join(map(str, inputs))
            raise NnsimError(f"Add needs inputs of one size, but gets {sizes}.")
        return inputs[0]

    def bind(self, site: Site) -> Calls:
        calls = Calls(total([source.data for source in site.inputs], site.output.data))
        for source in site.inputs:
            if site.output.gradient is not None and source.gradient is not None:
                calls.backward += total([site.output.gradient], source.gradient)
        return Calls(site.real_steps(calls.forward), site.real_steps(calls.backward))
