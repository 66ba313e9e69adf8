"""A series as a person sees it: one example in words, and what deserves a second look."""

from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.series.channels import change
from nnsim.data.series.dataset import VALUES, SeriesDataset
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.guesses.sentences import guesses
from nnsim.data.series.series import Series
from nnsim.data.table import Table
from nnsim.data.tables.leakage import stand_in_warning
from nnsim.data.tables.notices import Notice, doubted
from nnsim.data.targets import plain_number
from nnsim.tensors import Array, Rows

_MOST_SPELT, _MOST_STRAYS = 8, 20


class Example(NamedTuple):
    taps: Rows  # steps
    targets: Rows
    lines: list[str]  # its values, then their changes if the network sees those


def example(prepared: Prepared, point: int) -> Example:
    series, encoding = prepared.raw, prepared.encoding
    assert isinstance(series, Series) and isinstance(encoding, SeriesEncoding)
    step, levels, values = series.steps[point], series.filled[:, 0], encoding.channels[0].values
    start, end = series.panel.bounds[series.owners[point] :][:2]
    taps = np.arange(step - encoding.span, step, encoding.spacing)
    taps, targets = taps[taps >= start], np.arange(step, min(step + encoding.ahead, end))
    lines = [f"{series.names[0]}:  {_spelt(levels[taps], 6)}  →  {_spelt(levels[targets], 6)}"]
    if values in ("differences", "percent"):
        digits = 2 if values == "percent" else 4
        seen = (_spelt(change(levels[s - 1], levels[s], values), digits) for s in (taps, targets))
        lines.append(f"{VALUES[values]}:  {'  →  '.join(seen)}")
    return Example(taps, targets, lines)


def _spelt(values: Array, digits: int) -> str:
    texts = [plain_number(value, digits) or "?" for value in values.tolist()]
    return ", ".join(texts if len(texts) <= _MOST_SPELT else [*texts[:2], "…", *texts[-5:]])


def notices(
    dataset: SeriesDataset, table: Table, prepared: Prepared | None, problem: str
) -> list[Notice]:
    """A mend holds new fields for the dataset's `columns`."""
    columns = dataset.columns
    assert columns is not None

    def as_missing(*cells: str) -> dict[str, dict[str, object]]:
        what = f'"{cells[0][:20]}"' if len(cells) == 1 else "the words"
        return {f"Treat {what} as missing": {"missing": (*columns.missing, *cells)}}

    if prepared is not None:
        stand_ins = dataset.stand_ins(prepared).items()
        found = [Notice(stand_in_warning(n, c), "warning", n, as_missing(c)) for n, c in stand_ins]
        assert isinstance(prepared.raw, Series)
        found += [Notice(g.text, "info", columns.target, g.mends) for g in guesses(prepared.raw)]
        return found + [
            doubted(text) if text in table.doubts else Notice(text)
            for text in (*prepared.raw.doubts, *table.skipped)
        ]
    for column in table.columns:
        if column.problem != problem:
            continue
        mends: dict[str, dict[str, object]] = {}
        if column.name == columns.time and not column.strays():
            mends = {"Day first": {"day_first": True}, "Month first": {"day_first": False}}
        elif 0 < len(column.strays()) <= _MOST_STRAYS:
            mends = as_missing(*column.strays())
        return [Notice(problem, "error", column.name, mends)]
    return [Notice(problem, "error")]
