"""What is trained: made-up data and a graph, and the call of the public API that joins them.

To profile one, with `benchmarks` on the path:

    call = WORKLOADS["cnn"].call(folder)      # or random_networks(20, seed=0)[3].call(folder)
    cProfile.run("call(epochs=5)")
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import nnsim
from nnsim.engine.graph import Graph
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.create import Options, start
from nnsim.project.storage import project_file

RATE = 0.001


@dataclass(frozen=True)
class Table:
    inputs: int
    classes: int

    def __str__(self) -> str:
        return f"{self.inputs} numbers, {self.classes} classes"

    def made(self, rows: int, rng: np.random.Generator) -> tuple[object, object, dict]:
        """The data, its answers, and the options for reading it. Every kind of data has this."""
        x = rng.standard_normal((rows, self.inputs), np.float32)
        y = (x @ rng.standard_normal((self.inputs, self.classes))).argmax(axis=1)
        y[: self.classes] = range(self.classes)
        return x, y, {"scaling": "none"}

    def write(self, x: np.ndarray, y: np.ndarray, folder: Path) -> tuple[Path, dict]:
        """As files, with any further options that those need."""
        table = pd.DataFrame(x).add_prefix("x").assign(label=[f"c{label}" for label in y])
        table.to_csv(folder / "table.csv", index=False)
        return folder / "table.csv", {"kind": "table", "target": ["label"]}


@dataclass(frozen=True)
class Pictures:
    side: int
    channels: int
    classes: int = 10

    def __str__(self) -> str:
        return f"{self.side}×{self.side}×{self.channels}, {self.classes} classes"

    def made(self, rows: int, rng: np.random.Generator) -> tuple[object, object, dict]:
        """Noise with one bright line, whose place is the class."""
        x = rng.integers(128, size=(rows, self.side, self.side, self.channels), dtype=np.uint8)
        y = np.arange(rows) % self.classes
        x[np.arange(rows), y] += 127
        grey = self.channels == 1
        return x[..., 0] if grey else x, y, {"size": self.side, "grey": grey, "augment": False}

    def write(self, x: np.ndarray, y: np.ndarray, folder: Path) -> tuple[Path, dict]:
        for row, (pixels, label) in enumerate(zip(x, y, strict=True)):
            (folder / "pictures" / str(label)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / "pictures" / str(label) / f"{row}.bmp")
        return folder / "pictures", {}


@dataclass(frozen=True)
class Series:
    steps: int
    channels: int = 1

    def __str__(self) -> str:
        return f"{self.steps} steps of {self.channels}"

    def made(self, rows: int, rng: np.random.Generator) -> tuple[object, object, dict]:
        """Noisy waves. The next value of each is the target."""
        times = np.arange(rows + self.steps)[:, None]
        waves = np.sin(times * rng.uniform(0.1, 1, self.channels))
        table = pd.DataFrame(waves + rng.normal(0, 0.3, waves.shape)).add_prefix("wave")
        target, *others = table.columns
        reading = {"kind": "series", "window": self.steps, "values": "plain"}
        return table, None, reading | {"target": [target], "input": others}

    def write(self, table: pd.DataFrame, _: None, folder: Path) -> tuple[Path, dict]:
        table.to_csv(folder / "series.csv", index=False)
        return folder / "series.csv", {}


@dataclass(frozen=True)
class Letters:
    steps: int
    symbols: int

    def __str__(self) -> str:
        return f"{self.steps} steps of {self.symbols} letters"

    def made(self, rows: int, rng: np.random.Generator) -> tuple[object, object, dict]:
        """Four times in five, a letter is followed by the next in the alphabet."""
        strides = 1 + (rng.random(rows * self.steps + 1) < 0.2)
        ids = np.cumsum(strides) % (self.symbols - 1)  # nnsim adds a symbol for all other letters
        text = "".join(map(chr, (ids + 0x100).tolist()))
        return [text], None, {"kind": "letters", "window": self.steps}

    def write(self, texts: list[str], _: None, folder: Path) -> tuple[Path, dict]:
        (folder / "letters.txt").write_text(texts[0], "utf-8")
        return folder / "letters.txt", {}


Data = Table | Pictures | Series | Letters


@dataclass(frozen=True)
class Workload:
    name: str
    data: Data
    net: str | Graph  # as `--net` spells it or, where it cannot, the graph
    batch: int
    rows: int
    floor: float | None = None  # the least lead wanted over PyTorch and scikit-learn

    def with_steps(self, steps: int) -> "Workload":
        """With epochs of at most that many batches, or as few as nnsim takes for a dataset."""
        return replace(self, rows=min(self.rows, self.batch * max(steps, -(-128 // self.batch))))

    def given(self, folder: Path) -> tuple[object, object, dict]:
        """The arguments of `nnsim.train`. A graph goes in a project file, in the empty `folder`."""
        x, y, options = self.data.made(self.rows, np.random.default_rng(0))
        options |= {"validation": 0, "test": 0}
        if isinstance(self.net, str):
            return x, y, options | {"net": self.net, "rate": RATE, "batch_size": self.batch}
        path, more = self.data.write(x, y, folder)
        project = start(path, Options(**options, **more, net="dense"))[0]
        training = Training(rule=Adam(rate=RATE, batch_size=self.batch))
        project_file.save(
            replace(project, graph=self.net, training=training), folder / "work.nnsim"
        )
        return folder / "work.nnsim", None, {}

    def call(self, folder: Path) -> Callable[..., nnsim.TrainedModel]:
        """`nnsim.train` with all but `epochs` filled in."""
        x, y, options = self.given(folder)
        return partial(nnsim.train, x, y, **options)


_CNN = "conv:16:3:relu maxpool:2 conv:32:3:relu maxpool:2 dense:64:relu"
_ODD = "conv:6:5:relu:1:2 maxpool:2 conv:21:3:relu maxpool:2 dense:64:relu"
_STRIDED = "conv:24:5:relu:2:2 conv:48:3:relu:2:1 dense:64:relu"
_DEEP = " ".join(f"conv:{16 << i}:3:relu:1:1 batchnorm maxpool:2" for i in range(4))
WORKLOADS = {
    work.name: work
    for work in (
        Workload("online", Table(9, 2), "dense:10:relu", 1, 2000, 10),
        Workload("table", Table(20, 5), "dense:64:relu dense:32:relu", 32, 16000, 8),
        Workload("digits", Table(784, 10), "dense:128:relu", 64, 16000, 2),
        Workload("wide", Table(3072, 10), "dense:512:relu dense:128:relu", 128, 5120, 1.2),
        Workload("cnn", Pictures(32, 3), _CNN, 32, 4800, 1.5),
        Workload("series", Series(24), "lstm:32", 32, 9600, 2),
        Workload("letters", Letters(50, 65), "lstm:128", 32, 3200, 1.3),
        Workload("cnn-odd", Pictures(29, 1), _ODD, 50, 5000),
        Workload("cnn-strided", Pictures(48, 3), _STRIDED, 32, 2560),
        Workload("cnn-deep", Pictures(48, 3), f"{_DEEP} dense:64:relu", 32, 1280),
    )
}
