"""Networks that nothing was tuned for: dense, convolutional and recurrent in turn."""

import random
from math import exp, log

from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers import LAYERS
from nnsim.engine.resolved_graph import resolve
from nnsim.project.templates import spelt_fields
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec
from race.workloads import Data, Letters, Pictures, Series, Table, Workload

ACTIVATIONS = ("relu", "tanh", "sigmoid", "softsign", "leaky-relu", "silu")
MOST_WORK = 6e8  # multiply-adds of a batch's forward pass; the workload `wide` has 2e8
EPOCH_WORK = 4e9  # the same for an epoch, which sets the number of examples


class Drawing:
    """A graph that grows from its input, one layer in the spelling of `--net` at a time."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.words, self.end = rng, [], "input"
        self.graph = Graph.chain().changed(links=())

    def size(self, least: int, most: int) -> int:
        """Small and large are equally likely."""
        return round(exp(self.rng.uniform(log(least), log(most))))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def activation(self) -> str:
        return self.rng.choice(ACTIVATIONS)

    def add(self, word: str, *sources: str) -> str:
        kind, *values = word.split(":")
        layer = LAYERS[kind].checked(**dict(zip(spelt_fields(LAYERS[kind]), values, strict=False)))
        self.graph, id = self.graph.added(layer, (0, 0))
        for source in sources or [self.end]:
            self.graph = self.graph.linked(Link(source=source, target=id))
        self.words.append(word)
        self.end = id
        return id

    def block(self, word: str, same_size: str, beside: str) -> None:
        """A layer: alone, with a shortcut round another after it, or with another beside it."""
        start, first, kind = self.end, self.add(word), self.rng.random()
        if kind < 0.15:
            self.add("add", first, self.add(same_size))
        elif kind < 0.3:
            self.add("concatenate", first, self.add(beside, start))

    def steady(self, batchnorm: float, dropout: float) -> None:
        if self.chance(batchnorm):
            self.add("batchnorm")
        if self.chance(dropout):
            self.add(f"dropout:{self.rng.choice((0.1, 0.25, 0.5))}")

    def net(self) -> str | Graph:
        if any(node.layer.merges for node in self.graph.nodes):
            return self.graph.linked(Link(source=self.end, target="output"))
        return " ".join(self.words)


def _dense(draw: Drawing) -> tuple[Data, TensorSpec]:
    for _ in range(draw.rng.randint(1, 4)):
        units = draw.size(7, 700)
        sizes = units, units, draw.size(7, 200)
        draw.block(*(f"dense:{size}:{draw.activation()}" for size in sizes))
        draw.steady(0.3, 0.3)
    data = Table(draw.size(5, 1000), draw.size(2, 20))
    return data, TensorSpec((data.inputs,))


def _convolutional(draw: Drawing) -> tuple[Data, TensorSpec]:
    rng, filters = draw.rng, draw.size(4, 32)
    for _ in range(rng.randint(1, 4)):
        size, stride = rng.choice((1, 3, 3, 3, 5, 7)), rng.choice((1, 1, 2))
        padding = rng.choice((0, size // 2))
        draw.block(
            f"conv:{filters}:{size}:{draw.activation()}:{stride}:{padding}",
            f"conv:{filters}:3:{draw.activation()}:1:1",
            f"conv:{draw.size(4, 32)}:{size + 2}:{draw.activation()}:{stride}:{padding + 1}",
        )
        draw.steady(0.4, 0.15)
        if draw.chance(0.6):
            draw.add(rng.choice(("maxpool:2", "maxpool:2", "maxpool:3:2", "avgpool:2")))
        filters = round(filters * rng.uniform(1, 2.2))
    if draw.chance(0.3):
        draw.add(f"globalpool:{rng.choice(('average', 'largest'))}")
    if draw.chance(0.6):
        draw.add(f"dense:{draw.size(16, 200)}:{draw.activation()}")
        draw.steady(0.1, 0.3)
    data = Pictures(draw.size(14, 64), rng.choice((1, 3)), rng.randint(2, 12))
    return data, TensorSpec((data.side, data.side, data.channels))


def _recurrent(draw: Drawing) -> tuple[Data, TensorSpec]:
    rng, steps = draw.rng, draw.size(8, 80)
    for _ in range(rng.choice((1, 1, 2))):
        units = draw.size(8, 256)
        kinds = rng.choices(("gru", "lstm", "elman"), (2, 2, 1), k=3)
        draw.block(*map("{}:{}".format, kinds, (units, units, draw.size(8, 64))))
        draw.steady(0, 0.25)
    if draw.chance(0.3):
        draw.add(f"dense:{draw.size(8, 100)}:{draw.activation()}")
    if draw.chance(0.4):
        letters = Letters(steps, draw.size(20, 100))
        return letters, TensorSpec((steps, letters.symbols))
    series = Series(steps, rng.choice((1, 1, 3, 7)))
    return series, TensorSpec((steps, series.channels))


def random_network(seed: int, number: int) -> Workload:
    """It depends on these two numbers alone. Those that do not fit their input are drawn again."""
    rng = random.Random(f"{seed} {number}")
    while True:
        draw = Drawing(rng)
        data, spec = (_dense, _convolutional, _recurrent)[number % 3](draw)
        graph = draw.graph.linked(Link(source=draw.end, target="output"))
        target = spec if isinstance(data, Letters) else TensorSpec((10,))
        resolved, batch = resolve(graph, DataSpec({MAIN_INPUT: spec}, target)), draw.size(8, 160)
        if not resolved.fault and (work := resolved.work() * batch) <= MOST_WORK:
            steps = min(max(round(EPOCH_WORK / work), 16), 200, 8000 // batch)
            return Workload(f"random-{number}", data, draw.net(), batch, batch * steps)


def random_networks(count: int, seed: int) -> list[Workload]:
    return [random_network(seed, number) for number in range(count)]
