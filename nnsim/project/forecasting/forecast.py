"""A forecast of every series, and the table that it is written as."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from nnsim.data.columns.cells import NumberCells
from nnsim.data.series.series import Series
from nnsim.data.targets import plain_number
from nnsim.data.writing import Sheet
from nnsim.tensors import Array, Rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Forecast:
    series: Series
    origins: Rows  # (series,): the panel's step that each starts at
    times: Array  # (series, steps)
    values: Array
    lower: Array  # NaN without a band
    upper: Array
    others: Array  # (series, steps, other predicted columns)
    plan: Array  # (series, steps, planned columns), as it was used
    example_errors: Array  # MAE on held-out values 1, 2... steps ahead, as far as they reach
    series_errors: Array  # (series,): MASE on held-out values, NaN for one that has none
    remarks: tuple[str, ...]

    def numbers(self) -> dict[str, Array]:
        """By column of the output, each (series, steps)."""
        others = zip(self.series.names[1:], np.moveaxis(self.others, 2, 0), strict=False)
        own = {"prediction": self.values, "lower": self.lower, "upper": self.upper}
        return own | {f"prediction_{name}": values for name, values in others}

    @property
    def _owners(self) -> Rows:
        """Each output row's series."""
        return np.arange(len(self.times)).repeat(self.times.shape[1])

    def _sheet(self) -> Sheet:
        added = {
            name: NumberCells(plain_number(x, 7) for x in each.ravel().tolist())
            for name, each in self.numbers().items()
        }
        return Sheet(self.series.table_of(self._owners, self.times.ravel()), added)

    def write(self, file: TextIO) -> None:
        self._sheet().write(file)

    def save(self, path: Path) -> str:
        return self._sheet().save(path)

    def value(self) -> "pd.DataFrame":
        """Indexed by time. Any keys are the first columns."""
        import pandas as pd

        series, times = self.series, self.times.ravel()
        if series.dated:
            times = (times * 86_400_000).round().astype("datetime64[ms]")
        elif not (times % 1).any():
            times = times.astype(np.int64)
        columns = {}
        for name, labels in zip(series.key_names, zip(*series.keys, strict=True), strict=True):
            numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
            as_written = tuple(map(str, numbers)) == labels  # 007 stays text
            columns[name] = np.array(numbers if as_written else pd.Series(labels))[self._owners]
        columns |= {name: each.ravel() for name, each in self.numbers().items()}
        return pd.DataFrame(columns, pd.Index(times, name=series.time_name))
