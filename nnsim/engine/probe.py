"""Looking inside a network as it answers for one example."""

import numpy as np

from nnsim.engine.network import Network
from nnsim.jit.kernels import Program
from nnsim.tensors import Array, Examples, by_last_axis


class Probe:
    """Bound once, and good for any number of examples. It is for one thread at a time."""

    def __init__(self, network: Network) -> None:
        self._resolved = network.resolved
        self.bound = network.bind(1, np.zeros_like(network.flat), everywhere=True)
        self._forward = Program(self.bound.forward)
        self._backward: Program | None = None

    def show(self, examples: Examples, row: int = 0) -> Array:
        """Run one example, and return the network's outputs for it."""
        for call in examples.fill(self.bound.batch(np.array([row], np.int64))):
            call()
        self._forward()
        return np.array(self.bound.output.data[0])

    def maps(self, id: str) -> Array | None:
        """A node's feature maps (height, width, channels), if it has any."""
        if id not in self.bound.values:
            return None
        maps = self.bound.shown[id].get("maps", self.bound.values[id].data)
        return np.array(maps[0]) if maps.ndim == 4 else None

    def steps(self, id: str) -> dict[str, Array]:
        """A node's values across the sequence, by name, each (steps, units).

        A recurrent layer gives its state and gates, and any other its output, if that has steps.
        """
        if id not in self.bound.values:
            return {}
        value, spec, found = self.bound.values[id], self._resolved.specs[id], {}
        if self._resolved.graph.node(id).layer.feedback:
            value, found = self.bound.values[self._resolved.sources[id][0]], self.bound.shown[id]
        elif spec.is_sequence and spec.kind == "dense":
            found = {"output": value.data}
        length = None if value.lengths is None else value.lengths[0]
        return {name: np.array(array[0, :length]) for name, array in found.items()}

    def gradient(self, id: str, unit: int) -> Array | None:
        """How a class's score changes with a node's output; None before a precomputed layer.

        The score is the class's logit less the mean of the others', which, unlike a probability,
        does not saturate when the network is sure. Of a lone neuron, 1 is "yes" and 0 is "no".
        With an answer at every step, it is the last one's.
        """
        bound, resolved = self.bound, self._resolved
        readers = [node for node in resolved.order if id in resolved.sources[node.id]]
        if all(node.layer.precomputed for node in readers):
            return None
        every_step = by_last_axis(bound.shown[resolved.graph.output.id]["deltas"])
        every_step.fill(0)
        deltas = every_step[-1 if bound.output.lengths is None else bound.output.lengths[0] - 1]
        if len(deltas) == 1:
            deltas[0] = 1 if unit else -1
        else:
            deltas.fill(-1 / (len(deltas) - 1))
            deltas[unit] = 1
        # The first call would make the deltas from the output's gradient.
        self._backward = self._backward or Program(bound.backward[1:])
        self._backward()
        gradient = bound.values[id].gradient
        return None if gradient is None else np.array(gradient[0])

    def heat(self, unit: int) -> Array | None:
        """Where the picture speaks for a class, from 0 to 1; None if there is no picture.

        It is the maps times their gradient, summed over channels, in the last maps that have a few
        pixels each way. Before global pooling, that is the class activation map (Grad-CAM).
        """
        found = [(node.id, self.maps(node.id)) for node in reversed(self._resolved.order)]
        pictures = [(id, maps) for id, maps in found if maps is not None]
        for id, maps in sorted(pictures, key=lambda pair: min(pair[1].shape[:2]) < 4):
            if (gradient := self.gradient(id, unit)) is not None:
                heat = np.maximum((maps * gradient).sum(axis=-1), 0)
                return np.array(heat / (heat.max() or 1))
        return None
