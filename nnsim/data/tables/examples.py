"""An encoded table. It takes one number a cell; categories and bins unfold batch by batch.

The network's inputs are the plain numbers, then the categories, then the bins.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.examples import MAIN_INPUT, Array, Batch, Forms, Rows, copy_rows, copy_targets
from nnsim.jit.kernels import Call, kernel


@kernel
def _unfold_categories(hot: Array, rows: Rows, start: int, stop: int, out: Array) -> None:
    for i in range(len(rows)):
        out[i, start:stop].fill(0)
        for place in hot[rows[i]]:
            if place >= 0:
                out[i, start + place] = 1


@kernel
def _unfold_bins(sources: Array, lows: Array, slopes: Array, out: Array) -> None:
    for i in range(len(out)):
        bins = out[i, out.shape[1] - len(sources) :]
        for j in range(len(sources)):
            bins[j] = out[i, sources[j]]
        for j in range(len(sources)):
            bins[j] = min(max((bins[j] - lows[j]) * slopes[j], np.float32(0)), np.float32(1))


@dataclass(frozen=True, eq=False)
class Bins:
    sources: Array  # the plain input that each bin follows
    lows: Array  # where it starts to rise
    slopes: Array  # 1 / its width


@dataclass(frozen=True)
class TableExamples:
    forms: Forms
    plain: Array  # (rows, plain inputs) float32
    hot: Array  # (rows, category columns) int32: which of all the category inputs is 1
    bins: Bins
    targets: Array | None

    def __len__(self) -> int:
        return len(self.plain)

    def overwrite(self, other: "TableExamples") -> None:
        """Take the inputs of as many other rows, so that calls bound to these serve again."""
        self.plain[:], self.hot[:] = other.plain, other.hot

    def fill(self, batch: Batch) -> list[Call]:
        out = batch.inputs[MAIN_INPUT]
        calls = [copy_rows.bind(self.plain, batch.rows, out)]
        if self.hot.size:
            stretch = self.plain.shape[1], out.shape[1] - len(self.bins.sources)
            calls.append(_unfold_categories.bind(self.hot, batch.rows, *stretch, out))
        if len(self.bins.sources):
            calls.append(
                _unfold_bins.bind(self.bins.sources, self.bins.lows, self.bins.slopes, out)
            )
        return calls + copy_targets(self.targets, batch)
