"""Any graph of the common layers in PyTorch, with nnsim's weights, and its training loop."""

from collections.abc import Callable
from functools import partial
from itertools import product
from time import perf_counter

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nnsim.engine.graph import Node
from nnsim.engine.layers.batchnorm import EPSILON, FORGETTING
from race.task import UPDATES, Outcome, Task
from race.workloads import RATE

ACTIVATIONS = {
    "linear": lambda sums: sums,
    "relu": torch.relu_,
    "leaky-relu": F.leaky_relu_,
    "tanh": torch.tanh_,
    "sigmoid": torch.sigmoid_,
    "softsign": F.softsign,
    "silu": F.silu,
}
LOSSES = {
    "classes": lambda sums, y: F.cross_entropy(sums.flatten(0, -2), y.ravel()),
    "yes or no": F.binary_cross_entropy_with_logits,
    "squared": lambda sums, y: F.mse_loss(sums, y) * (y.shape[1] / 2),
}
ANSWERS = {"classes": partial(torch.softmax, dim=-1), "yes or no": torch.sigmoid}
Layer = Callable[..., Tensor]


class Translation:
    """Each method that is named after a kind of layer makes that layer.

    Pictures are (batch, channels, height, width) however they lie in memory, and sequences are
    (batch, steps, channels). Layers are plain functions, which cost less to call than modules.
    """

    def __init__(self, task: Task, channels_last: bool) -> None:
        self.task, self.training, self.dropping = task, True, True
        self.format = torch.channels_last if channels_last else torch.contiguous_format
        self.parameters: dict[tuple[str, str], Tensor] = {}
        self._back: dict[tuple[str, str], Callable[[Tensor], Tensor]] = {}
        resolved = task.resolved
        self._layers = [
            (node.id, getattr(self, node.layer.kind)(node), resolved.sources[node.id] or [""])
            for node in resolved.order
        ]

    def __call__(self, x: Tensor) -> Tensor:
        """The output's sums."""
        values = {"": x}
        for id, layer, sources in self._layers:
            x = values[id] = layer(*[values[source] for source in sources])
        return x

    def as_nnsim(self, key: tuple[str, str], values: Tensor) -> np.ndarray:
        return self._back[key](values.detach()).numpy()

    def _given(self, node: Node, name: str) -> Tensor:
        return torch.tensor(self.task.weights[node.id][name])

    def _trained(self, node: Node, name: str, turn: Layer = torch.t, back: Layer = torch.t):
        values = turn(self._given(node, name))
        order = self.format if values.ndim == 4 else torch.contiguous_format
        self._back[node.id, name] = back
        self.parameters[node.id, name] = torch.nn.Parameter(values.clone(memory_format=order))
        return self.parameters[node.id, name]

    def _rank(self, id: str) -> int:
        return len(self.task.resolved.specs[id].shape)

    def input(self, node: Node) -> Layer:
        spec = self.task.resolved.specs[node.id]
        if spec.kind == "ids":  # one-hot, so that the fused recurrent layers can be used
            return partial(F.embedding, weight=torch.eye(spec.shape[-1]))
        if len(spec.shape) == 3 and self.format == torch.channels_last:
            return lambda x: x.permute(0, 3, 1, 2)
        return lambda x: x

    def output(self, node: Node) -> Layer:
        weights, bias = self._trained(node, "weights"), self._trained(node, "bias")
        rank = self._rank(self.task.resolved.sources[node.id][0])
        if rank == 3:
            return lambda x: F.linear(x.permute(0, 2, 3, 1).flatten(1), weights, bias)
        if rank > self._rank(node.id):
            return lambda x: F.linear(x.flatten(1), weights, bias)
        return lambda x: F.linear(x, weights, bias)

    def dense(self, node: Node) -> Layer:
        sums, function = self.output(node), ACTIVATIONS[node.layer.activation]
        return lambda x: function(sums(x))

    def conv(self, node: Node) -> Layer:
        turns = (lambda w: w.permute(3, 2, 0, 1)), (lambda w: w.permute(2, 3, 1, 0))
        weights, bias = self._trained(node, "weights", *turns), self._trained(node, "bias")
        layer, function = node.layer, ACTIVATIONS[node.layer.activation]
        return lambda x: function(F.conv2d(x, weights, bias, layer.stride, layer.padding))

    def maxpool(self, node: Node) -> Layer:
        return partial(F.max_pool2d, kernel_size=node.layer.size, stride=node.layer.stride)

    def avgpool(self, node: Node) -> Layer:
        return partial(F.avg_pool2d, kernel_size=node.layer.size, stride=node.layer.stride)

    def globalpool(self, node: Node) -> Layer:
        pool = F.adaptive_avg_pool2d if node.layer.keep == "average" else F.adaptive_max_pool2d
        return lambda x: pool(x, 1).flatten(1)

    def batchnorm(self, node: Node) -> Layer:
        known = [self._given(node, name) for name in ("mean", "variance")]
        known += [self._trained(node, name) for name in ("scale", "shift")]
        return lambda x: F.batch_norm(x, *known, self.training, FORGETTING, EPSILON)

    def dropout(self, node: Node) -> Layer:
        return lambda x: F.dropout(x, node.layer.fraction, self.training and self.dropping)

    def add(self, node: Node) -> Layer:
        return lambda first, *others: sum(others, first)

    def concatenate(self, node: Node) -> Layer:
        axis = 1 if self._rank(node.id) == 3 else -1
        return lambda *parts: torch.cat(parts, axis)

    def lstm(self, node: Node) -> Layer:
        # PyTorch has the candidate before the output gate.
        return self._recurrent(node, torch.nn.LSTM, (0, 1, 3, 2))

    def gru(self, node: Node) -> Layer:
        return self._recurrent(node, torch.nn.GRU, (0, 1, 2))

    def elman(self, node: Node) -> Layer:
        return self._recurrent(
            node, partial(torch.nn.RNN, nonlinearity=node.layer.activation), (0,)
        )

    def _recurrent(self, node: Node, kind: Callable, gates: tuple[int, ...]) -> Layer:
        def swapped(values: Tensor) -> Tensor:
            return torch.cat([values.chunk(len(gates))[gate] for gate in gates])

        turns = (lambda w: swapped(w.t())), (lambda w: swapped(w).t())
        inputs = len(self.task.weights[node.id]["weights"])
        module = kind(inputs, node.layer.units, batch_first=True)
        module.weight_ih_l0 = self._trained(node, "weights", *turns)
        module.weight_hh_l0 = self._trained(node, "feedback", *turns)
        module.bias_ih_l0 = self._trained(node, "bias", *turns)
        module.bias_hh_l0.requires_grad_(False).zero_()  # nnsim has one bias
        if self._rank(node.id) == 2:
            return lambda x: module(x)[0]
        if kind is torch.nn.LSTM:
            return lambda x: module(x)[1][0][0]
        return lambda x: module(x)[1][0]


class Torch:
    def __init__(self, task: Task, threads: int, fused: bool, channels_last: bool) -> None:
        self.task, self.threads, self.fused = task, threads, fused
        self.x, self.y = torch.from_numpy(task.x), torch.from_numpy(task.y)
        self.channels_last, self.unlikely = channels_last, not (fused and channels_last)
        if not channels_last:
            self.x = self.x.permute(0, 3, 1, 2).contiguous()

    def __str__(self) -> str:
        order = "" if self.x.ndim < 4 else f", channels {'last' if self.channels_last else 'first'}"
        return f"threads {self.threads}, {'fused' if self.fused else 'foreach'} Adam{order}"

    def start(self) -> tuple[Translation, Callable[[Tensor], Tensor]]:
        """A network with the task's weights, and what updates it once on some rows."""
        torch.set_num_threads(self.threads)
        network, loss_of = Translation(self.task, self.channels_last), LOSSES[self.task.loss]
        way = {"fused" if self.fused else "foreach": True}
        optimiser = torch.optim.Adam(network.parameters.values(), RATE, **way)

        def step(rows: Tensor) -> Tensor:
            optimiser.zero_grad()
            loss = loss_of(network(self.x.index_select(0, rows)), self.y.index_select(0, rows))
            loss.backward()
            optimiser.step()
            return loss

        return network, step

    def outcome(self) -> Outcome:
        (network, step), rows = self.start(), torch.from_numpy(self.task.checked_rows)
        network.training = network.dropping = False
        outputs = ANSWERS.get(self.task.loss, torch.clone)(network(self.x[rows])).detach().numpy()
        network.training = True
        losses, weights = [step(rows).item() for _ in range(UPDATES)], {}
        for (id, name), values in network.parameters.items():
            weights.setdefault(id, {})[name] = network.as_nnsim((id, name), values)
        return Outcome(outputs, losses[0], weights)

    def epochs(self, count: int) -> float:
        step = self.start()[1]
        torch.set_flush_denormal(True)
        started = perf_counter()
        for _ in range(count):
            for rows in torch.randperm(len(self.x)).split(self.task.work.batch):
                step(rows)
        seconds = perf_counter() - started
        torch.set_flush_denormal(False)  # it would hold for nnsim's turn too
        return seconds


def variants(task: Task, threads: list[int]) -> list[Torch]:
    orders = (True, False) if task.x.ndim == 4 else (True,)
    return [Torch(task, *settings) for settings in product(threads, (True, False), orders)]


def gradients(task: Task) -> dict[tuple[str, str], np.ndarray]:
    """On the checked batch, by node and parameter."""
    network, step = Torch(task, 1, True, True).start()
    network.dropping = False
    step(torch.from_numpy(task.checked_rows))
    return {key: network.as_nnsim(key, values.grad) for key, values in network.parameters.items()}
