"""An encoded table. It takes one number a cell; categories and bins unfold batch by batch.

The network's inputs are the plain numbers, then the categories, then the bins.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.jit.kernels import Call, kernel
from nnsim.tensors import MAIN_INPUT, Array, Batch, DataSpec, Rows, copy_rows, copy_targets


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


@kernel
def _list_inputs(
    plain: Array,
    hot: Array,
    sources: Array,
    lows: Array,
    slopes: Array,
    width: int,
    rows: Rows,
    starts: Rows,
    columns: Array,
    out: Array,
) -> None:
    """The same inputs as a sparse batch."""
    count = 0
    for i in range(len(rows)):
        numbers = plain[rows[i]]
        for j in range(len(numbers)):
            columns[count], out[count] = j, numbers[j]
            count += 1
        for place in hot[rows[i]]:
            if place >= 0:
                columns[count], out[count] = len(numbers) + place, 1
                count += 1
        for j in range(len(sources)):
            rise = (numbers[sources[j]] - lows[j]) * slopes[j]
            if rise > 0:
                columns[count], out[count] = width - len(sources) + j, min(rise, np.float32(1))
                count += 1
        starts[i + 1] = count


@dataclass(frozen=True, eq=False)
class Bins:
    sources: Array  # the plain input that each bin follows
    lows: Array  # where it starts to rise
    slopes: Array  # 1 / its width


@dataclass(frozen=True)
class TableExamples:
    specs: DataSpec
    plain: Array  # (rows, plain inputs) float32
    hot: Array  # (rows, any) int32: which of all the one-hot inputs are 1, or -1
    bins: Bins
    targets: Array | None
    owners: tuple[str, ...] = ()  # the table's column for each column of `hot`

    def __len__(self) -> int:
        return len(self.plain)

    def overwrite(self, other: "TableExamples") -> None:
        """Take the inputs of as many other rows, so that calls bound to these serve again."""
        self.plain[:], self.hot[:] = other.plain, other.hot

    def fill(self, batch: Batch) -> list[Call]:
        out, count = batch.inputs[MAIN_INPUT], len(self.bins.sources)
        bins = self.bins.sources, self.bins.lows, self.bins.slopes
        if entries := batch.entries.get(MAIN_INPUT):
            given = self.plain, self.hot, *bins, out.shape[1]
            calls = [_list_inputs.bind(*given, batch.rows, *entries, out.ravel())]
        else:
            calls = [copy_rows.bind(self.plain, batch.rows, out)]
            if (start := self.plain.shape[1]) < (stop := out.shape[1] - count):
                calls.append(_unfold_categories.bind(self.hot, batch.rows, start, stop, out))
            if count:
                calls.append(_unfold_bins.bind(*bins, out))
        return calls + copy_targets(self.targets, batch)
