"""Windows on a series. They are never stored: each is copied straight into its batch."""

from dataclasses import dataclass

from nnsim.jit.kernels import Call
from nnsim.tensors import MAIN_INPUT, Array, Batch, DataSpec, Rows, copy_windows


@dataclass(frozen=True)
class Windows:
    specs: DataSpec
    values: Array  # (steps, columns) float32, as the network sees them
    spacing: int
    firsts: Rows  # (examples,): the step of the window's oldest value
    nexts: Rows  # (examples,): the first step to predict

    def __len__(self) -> int:
        return len(self.firsts)

    def fill(self, batch: Batch) -> list[Call]:
        calls = []
        if (out := batch.inputs.get(MAIN_INPUT)) is not None:
            calls.append(copy_windows(self.values, self.firsts, batch.rows, out, self.spacing))
        if batch.target is not None:
            calls.append(copy_windows(self.values, self.nexts, batch.rows, batch.target))
        return calls


@dataclass(frozen=True)
class SeriesExamples(Windows):
    """With what it takes to turn outputs back into values."""

    levels: Array  # (steps,): the target in its own units, filled in
    ready: Array  # (examples,): whether a whole window comes before it
