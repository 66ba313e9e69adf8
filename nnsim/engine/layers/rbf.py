"""Radial basis functions: each neuron measures how near the input is to its own prototype.

    output = exp(-|input - centre|² / (2 width²))

Backward, with pull = dL/d(output) × output / width²:

    dL/dcentre = pull × (input - centre)        dL/dinput = -dL/dcentre, summed over the neurons
    dL/dwidth  = pull × |input - centre|² / width
"""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from nnsim.engine.layer import BindContext, Calls, Layer, Param
from nnsim.engine.ops.sequences import flat_size
from nnsim.jit.kernels import kernel
from nnsim.settings import setting
from nnsim.tensors import Array, DataSpec, TensorSpec, as_rows

ROUNDS = 20  # of k-means, at most
NEIGHBOURS = 2  # whose distance sets a prototype's width
NARROWEST = 1e-12  # added to width², which learning may take through 0
FURTHEST = 60.0  # exp(-60) is as good as 0, and not yet a slow subnormal number


@kernel
def _nearness(inputs: Array, centres: Array, widths: Array, distances: Array, out: Array) -> None:
    for i in range(len(inputs)):
        for unit in range(len(centres)):
            squared = inputs.dtype.type(0)
            for j in range(inputs.shape[1]):
                squared += (inputs[i, j] - centres[unit, j]) * (inputs[i, j] - centres[unit, j])
            distances[i, unit] = np.sqrt(squared)
            exponent = squared / (2 * (widths[unit] * widths[unit] + NARROWEST))
            out[i, unit] = np.exp(-min(exponent, FURTHEST))


@kernel
def _pulls(
    widths: Array, distances: Array, out: Array, d_out: Array, pulls: Array, d_widths: Array
) -> None:
    d_widths.fill(0)
    for i in range(len(out)):
        for unit in range(len(widths)):
            spread = widths[unit] * widths[unit] + NARROWEST
            pulls[i, unit] = pull = d_out[i, unit] * out[i, unit] / spread
            d_widths[unit] += pull * distances[i, unit] ** 2 * widths[unit] / spread


@kernel
def _centre_gradients(
    inputs: Array, centres: Array, pulls: Array, d_centres: Array, d_inputs: Array
) -> None:
    d_centres.fill(0)
    d_inputs.fill(0)
    for i in range(len(inputs)):
        for unit in range(len(centres)):
            for j in range(inputs.shape[1]):
                share = pulls[i, unit] * (inputs[i, j] - centres[unit, j])
                d_centres[unit, j] += share
                d_inputs[i, j] -= share


class RadialBasis(Layer):
    """Neurons that each hold a prototype, and fire the more the nearer the input is to it.

    Each answers for its own patch of the inputs, so the layer after it can be a simple one.
    """

    kind: Literal["rbf"] = "rbf"
    title = "Radial basis"
    group = "Neurons"
    family = "vector"
    samples = True

    units: Annotated[int, setting("Units", "How many prototypes.", ge=1, le=2048)] = 16
    prototypes: Annotated[
        Literal["k-means", "examples"],
        setting(
            "Prototypes",
            "The middles of groups of training examples (k-means), or training examples picked "
            "at random. The model then holds those examples.",
        ),
    ] = "k-means"
    spread: Annotated[
        float,
        setting(
            "Spread",
            "A prototype's width, in distances to its nearest neighbours. More is smoother.",
            ge=0.01,
            le=100,
        ),
    ] = 1.0
    locked: Annotated[
        bool, setting("Frozen", "Training leaves the prototypes and widths as they are.", more=True)
    ] = True

    def output(self, inputs: list[TensorSpec], data: DataSpec) -> TensorSpec:
        flat_size(self.title, inputs[0])
        return TensorSpec((self.units,))

    def parameters(self, inputs: list[TensorSpec], output: TensorSpec) -> dict[str, Param]:
        return {
            "centres": Param((self.units, inputs[0].size), role="centres", frozen=self.locked),
            "widths": Param((self.units,), role="widths", frozen=self.locked),
        }

    def initialise(self, weights: Mapping[str, Array], rng: np.random.Generator) -> None:
        """Until there are examples."""
        centres = weights["centres"]
        centres[...] = rng.normal(size=centres.shape)
        weights["widths"][...] = self.spread * np.sqrt(centres.shape[1])

    def from_sample(
        self, weights: Mapping[str, Array], sample: Array, rng: np.random.Generator
    ) -> None:
        points = as_rows(sample).astype(np.float64)
        different = rng.permutation(np.unique(points, axis=0))
        centres = np.resize(different, weights["centres"].shape)  # too few are repeated
        if self.prototypes == "k-means":
            _settle(centres, points)
        weights["centres"][...] = centres
        weights["widths"][...] = self.spread * _spacing(centres, points)

    def bind(self, ctx: BindContext) -> Calls:
        (source,), output = ctx.inputs, ctx.output
        inputs, distances = as_rows(source.data), ctx.buffer(*output.data.shape)
        centres, widths = ctx.weights["centres"], ctx.weights["widths"]
        forward = _nearness.bind(inputs, centres, widths, distances, output.data)
        calls = Calls([forward], shown={"distances": distances})
        if output.gradient is not None:
            pulls, d = ctx.buffer(*distances.shape), ctx.gradients
            passed = ctx.buffer(*inputs.shape) if source.gradient is None else source.gradient
            calls.backward = [
                _pulls.bind(widths, distances, output.data, output.gradient, pulls, d["widths"]),
                _centre_gradients.bind(inputs, centres, pulls, d["centres"], as_rows(passed)),
            ]
        return calls

    def summary(self) -> str:
        return f"{self.units} × {self.prototypes}"

    def picture(self, weights: Mapping[str, Array]) -> Array | None:
        """A column for each prototype."""
        return weights["centres"].T if "centres" in weights else None


def _settle(centres: Array, points: Array) -> None:
    """k-means: each centre moves to the mean of the points that are nearest to it."""
    from scipy.cluster.vq import vq

    groups = None
    for _ in range(ROUNDS):
        before, groups = groups, vq(points, centres, check_finite=False)[0]
        if before is not None and np.array_equal(before, groups):
            return
        for group in np.unique(groups):
            centres[group] = points[groups == group].mean(axis=0)


def _spacing(centres: Array, points: Array) -> Array:
    """How far each centre is from its neighbours, but at least as far as points are from theirs."""
    from scipy.cluster.vq import vq
    from scipy.spatial.distance import cdist

    different = np.unique(centres, axis=0)
    nearest = np.sort(cdist(centres, different), axis=1)[:, 1 : NEIGHBOURS + 1]  # 0 is itself
    apart = nearest.sum(axis=1) / max(nearest.shape[1], 1)
    spacing = np.maximum(apart, vq(points, centres, check_finite=False)[1].mean())
    return np.where(spacing > 0, spacing, 1.0)
