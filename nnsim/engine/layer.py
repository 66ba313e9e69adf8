"""What every layer is: settings, a rule for shapes, and calls bound to its buffers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import ClassVar, Literal

import numpy as np

from nnsim.engine.activations import Function
from nnsim.engine.shards import Shard
from nnsim.examples import Array, Form, Forms
from nnsim.kernels import Call, aligned
from nnsim.settings import Settings


@dataclass(frozen=True)
class Param:
    """One array of a layer's weights."""

    shape: tuple[int, ...]
    kind: Literal["trained", "statistic", "fixed"] = "trained"  # fixed: given, shared, read-only
    decays: bool = False  # weight decay suits connections, not biases and scales


@dataclass(frozen=True)
class Value:
    """What flows along a link: (batch, *shape) forward, and the error's gradient back."""

    data: Array
    gradient: Array | None  # None where no weight before this point needs it


@dataclass(frozen=True)
class Site:
    """A layer's place in a network, at one batch size."""

    inputs: list[Value]
    output: Value
    form: Form  # of the output
    weights: Mapping[str, Array]
    gradients: Mapping[str, Array]
    training: bool
    rng: np.random.Generator
    shard: Shard  # the part of the batch that these buffers hold

    def buffer(self, *shape: int) -> Array:
        """Working space in the network's number type."""
        return aligned(shape, self.output.data.dtype.type)


@dataclass
class Calls:
    """A bound layer. Backward overwrites the gradients and leaves the forward buffers alone."""

    forward: list[Call] = field(default_factory=list)
    backward: list[Call] = field(default_factory=list)
    shown: dict[str, Array] = field(default_factory=dict)  # inner values worth looking at
    fed: str | None = None  # the input of the data that is to be written into the output


class Layer(Settings, ABC):
    """A kind of layer. Its docstring is what users read about it."""

    kind: str
    title: ClassVar[str]
    group: ClassVar[str]  # its heading in the palette
    place: ClassVar[Literal["first", "hidden", "last"]] = "hidden"
    merges: ClassVar[bool] = False  # takes two or more inputs instead of one
    tiled: ClassVar[bool] = False  # its picture is a grid of small pictures, with NaN between
    frozen: ClassVar[bool] = False  # learns nothing and passes no error back: it follows the input
    wants: ClassVar[Mapping[str, object]] = {}  # settings of the dataset that suit it, by name

    @abstractmethod
    def output(self, inputs: list[Form], data: Forms) -> Form:
        """The form that comes out. Raises `NnsimError` with the reason if the inputs do not fit."""

    def parameters(self, inputs: list[Form], output: Form) -> dict[str, Param]:
        return {}

    def work(self, inputs: list[Form], output: Form) -> int:
        """Roughly the multiply-adds for one example: each weight, at each place of the output."""
        weights = sum(prod(param.shape) for param in self.parameters(inputs, output).values())
        return weights * prod(output.shape[:-1])

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        """Write the first weights into arrays that start as zeros."""

    @abstractmethod
    def bind(self, site: Site) -> Calls:
        """The calls that compute the output and, if it has a gradient, pass the error back."""

    def summary(self) -> str:
        """The settings in a few words, for the layer's node."""
        return ""

    def picture(self, weights: Mapping[str, Array]) -> Array | None:
        """The weights as one signed two-dimensional array, for the layer's node."""
        return None

    def function(self) -> tuple[Function, float] | None:
        """The activation that the layer ends with and its slope, if it has one."""
        return None

    def objection(self, batch_size: int) -> str | None:
        """Why the layer cannot learn from batches of this size, if it cannot."""
        return None
