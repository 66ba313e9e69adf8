"""What every layer is: settings, a rule for shapes, and calls bound to its buffers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import ClassVar, Literal

import numpy as np

from nnsim.engine.activations import Function
from nnsim.engine.shards import Shard
from nnsim.jit.kernels import Call, Spans, aligned, is_kernel
from nnsim.settings import Settings
from nnsim.tensors import Array, DataSpec, Rows, SparseIndices, TensorKind, TensorSpec, by_last_axis


@dataclass(frozen=True)
class Param:
    """One array of a layer's weights."""

    shape: tuple[int, ...]
    kind: Literal["trained", "statistic", "fixed"] = "trained"  # fixed: given, shared, read-only
    decays: bool = False  # weight decay suits connections, not biases and scales
    frozen: bool = False  # has a gradient like any other, but no update moves it
    by_row: bool = False  # a batch uses few of its rows, and only those are updated
    role: str = ""  # for views: "centres" are points among the inputs, "widths" their reach


@dataclass(frozen=True)
class Tensor:
    """What flows along a link: (batch, *shape) forward, and the loss's gradient back."""

    data: Array
    gradient: Array | None  # None where no weight before this point needs it
    # Of ragged sequences. Past its length, a sequence's data and gradient may hold anything.
    lengths: Rows | None = None
    real: Spans | None = None  # the same, as stretches of the rows (batch × steps, channels)
    entries: SparseIndices | None = None  # of sparse data

    def clear_padding(self) -> None:
        """For layers in plain NumPy, which compute on whole buffers: zeros add to no gradient."""
        if self.lengths is not None:
            padding = np.arange(self.data.shape[1]) >= self.lengths[:, None]
            for array in (self.data, self.gradient):
                if array is not None:
                    array[padding] = 0


@dataclass(frozen=True)
class BindContext:
    """A layer's place in a network, at one batch size."""

    inputs: list[Tensor]
    output: Tensor
    spec: TensorSpec  # of the output
    weights: Mapping[str, Array]
    gradients: Mapping[str, Array]
    training: bool
    rng: np.random.Generator
    shard: Shard  # the part of the batch that these buffers hold
    sources: list[TensorSpec]  # of the inputs
    carried: Rows | None  # in a stream, 1 for each example that goes on from the last batch's

    def buffer(self, *shape: int) -> Array:
        """Working space in the network's number type."""
        return aligned(shape, self.output.data.dtype.type)

    def real_steps(self, calls: list[Call], *arrays: Array) -> list[Call]:
        """Kernels that treat each step alone, made to skip the padding of ragged sequences.

        The inputs, the output and their gradients are cut short, and so are `arrays`.
        """
        if (real := self.output.real) is None:
            return calls
        values = [*self.inputs, self.output]
        own = [value.data for value in values] + [value.gradient for value in values]
        rows = [by_last_axis(array) for array in (*own, *arrays) if array is not None]
        return [real.only(call, *rows) if is_kernel(call) else call for call in calls]


@dataclass
class Calls:
    """A bound layer. Backward overwrites the gradients and leaves the forward buffers alone."""

    forward: list[Call] = field(default_factory=list)
    backward: list[Call] = field(default_factory=list)
    shown: dict[str, Array] = field(default_factory=dict)  # inner values worth looking at
    fed: str | None = None  # the input of the data that is to be written into the output
    touched: dict[str, Spans] = field(default_factory=dict)  # the rows that backward has written


class Layer(Settings, ABC):
    """A kind of layer. Its docstring is what users read about it."""

    kind: str
    title: ClassVar[str]
    group: ClassVar[str]  # its heading in the palette
    # Auto-design swaps a layer for another of its family, and adds a regulariser after any layer.
    family: ClassVar[Literal["vector", "picture", "sequence", "regulariser"] | None] = None
    place: ClassVar[Literal["first", "hidden", "last"]] = "hidden"
    merges: ClassVar[bool] = False  # takes two or more inputs instead of one
    tiled: ClassVar[bool] = False  # its picture is a grid of small pictures, with NaN between
    precomputed: ClassVar[bool] = False  # follows the input and learns nothing: outputs are cached
    wants: ClassVar[Mapping[str, object]] = {}  # settings of the dataset that suit it, by name
    takes: ClassVar[tuple[TensorKind, ...]] = ("dense",)
    feedback: ClassVar[bool] = False  # what it computes in one step comes back to it in the next
    reads_steps: ClassVar[bool] = False  # the layers before it should keep every step
    samples: ClassVar[bool] = False  # its initial weights come from the training examples
    resizes: ClassVar[bool] = False  # it writes its output's lengths, which are not its input's

    @abstractmethod
    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        """The spec that comes out. Raises `NnsimError` with the reason if the inputs do not fit."""

    def output_by_step(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        """Asked instead of `output` where a later layer, or the target, wants every step."""
        return self.output(inputs, data)

    @property
    def fitted(self) -> bool:
        """Whether its initial weights are to be fitted to the target by least squares."""
        return False

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return {}

    def work(self, inputs: list[TensorSpec], output: TensorSpec) -> int:
        """Roughly the multiply-adds for one example: each weight, at each place of the output."""
        params = self.parameters(inputs, output).values()
        weights = sum(prod(param.shape[param.by_row :]) for param in params)
        return weights * prod(output.shape[:-1])

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        """Write the initial weights into arrays that start as zeros."""

    def from_sample(
        self, weights: Mapping[str, Array], sample: Array, rng: np.random.Generator
    ) -> None:
        """Where it `samples`: write the initial weights, given its input for some examples."""

    @abstractmethod
    def bind(self, ctx: BindContext) -> Calls:
        """The calls that compute the output and, if it has a gradient, pass that back."""

    def summary(self) -> str:
        """The settings in a few words, for the layer's node."""
        return ""

    def picture(self, weights: Mapping[str, Array]) -> Array | None:
        """The weights as one signed two-dimensional array, for the layer's node."""
        return weights.get("weights")

    def function(self) -> tuple[Function, float] | None:
        """The activation that the layer ends with and its slope, if it has one."""
        return None

    def why_not(self, batch_size: int) -> str | None:
        """Why the layer cannot learn from batches of this size, if it cannot."""
        return None
