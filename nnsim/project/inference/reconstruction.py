"""What a network makes of unsupervised data: a group or a code, and its reconstruction."""

from typing import NamedTuple

import numpy as np

from nnsim.data.targets import Answer, ClassTarget, NumberTarget
from nnsim.engine.inference import Inference
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, Examples, Rows, as_rows

MOST_CODED = 64  # numbers of a code that are given as answers


def group_grid(resolved: ResolvedGraph) -> tuple[int, ...]:
    """How the competing neurons are arranged, or () if the last layer has none."""
    prototypes = resolved.parameters.get(resolved.graph.output.id, {}).get("prototypes")
    return prototypes.shape[:-1] if prototypes else ()


def code_node(resolved: ResolvedGraph) -> str | None:
    """The narrowest hidden layer, through which all that is reconstructed has to pass."""
    hidden = [node.id for node in resolved.order if node.layer.place == "hidden"]
    return min(hidden, key=lambda id: resolved.specs[id].size, default=None)


class Reconstruction(NamedTuple):
    """One row for each example."""

    inputs: Array
    outputs: Array
    codes: Array  # the winning neuron, or the narrowest layer's outputs

    @property
    def example_errors(self) -> Array:
        """The root of the mean squared difference, in the scaled inputs."""
        return np.asarray(np.sqrt(np.mean((self.outputs - self.inputs) ** 2, axis=1, dtype=float)))


def reconstruct(
    network: Network, examples: Examples, rows: Rows, on_progress: OnProgress = silent
) -> Reconstruction:
    resolved, inference = network.resolved, Inference(network, examples, rows, targets=True)
    codes = np.zeros((len(rows), 0))
    if group_grid(resolved):
        codes = inference.keep(resolved.graph.output.id, "winners")
    elif id := code_node(resolved):
        codes = as_rows(inference.keep(id))
    return Reconstruction(inference.targets, inference.run(on_progress), codes)


def stretches(resolved: ResolvedGraph, rows: Rows) -> list[Rows]:
    """Few enough rows at a time that their inputs and outputs take little memory."""
    widest = max(resolved.specs[node.id].size for node in resolved.order)
    return np.array_split(rows, min(len(rows) * widest // 2**22 + 1, len(rows)))


def findings(
    network: Network, examples: Examples, rows: Rows, on_progress: OnProgress = silent
) -> tuple[Answer, ...]:
    """The answers where there is no target: the group, or else the error and the code."""
    pieces = stretches(network.resolved, rows)
    found = (reconstruct(network, examples, each, on_progress) for each in pieces)
    pairs = [(each.example_errors, each.codes) for each in found]
    errors, codes = map(np.concatenate, zip(*pairs, strict=True))
    if grid := group_grid(network.resolved):
        names = tuple(str(number + 1) for number in range(np.prod(grid)))
        return (Answer(ClassTarget(name="group", classes=names, commonest=0), codes, None),)
    columns = {"error": errors}
    if codes.shape[1] <= MOST_CODED:
        columns |= {f"code_{i + 1}": code.astype(np.float64) for i, code in enumerate(codes.T)}
    return tuple(Answer(NumberTarget.plain(name), each, None) for name, each in columns.items())


def principal_components(points: Array) -> tuple[Array, Array]:
    """The middle, and the (width, 2) directions along which the points vary most.

    Points of two numbers keep their own axes. Each direction's largest part is positive.
    """
    width = points.shape[1]
    if width <= 2 or len(points) < 2:
        return np.zeros(width), np.eye(width, 2)
    middle = points.mean(axis=0)
    directions = np.linalg.svd((points - middle)[:: len(points) // 300 + 1], False)[2][:2].T
    return middle, directions * np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
