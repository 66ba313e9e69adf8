"""A table's encoding: one input for each raw column. See `nnsim.data.tables.features`."""

import numpy as np

from nnsim.data.columns.cells import is_number
from nnsim.data.columns.dates import FIRST_YEAR
from nnsim.data.tables.calendar import DAY
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import CategoryFeature, FlagFeature, NumberFeature, TagsFeature
from nnsim.project.export.onnx.builder import BATCH, Builder, Tensor
from nnsim.project.export.onnx.cells import (
    fits_float32,
    has_tag,
    is_absent,
    label_places,
    number_input,
)
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.targets import answer
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT

_EXACT = 2**24  # float32 holds every whole number up to here
_DAYS = "Days since 1970-01-01, with the time of day as a fraction"


def table(b: Builder, encoding: TableEncoding, model: Model) -> None:
    answer(b, model, {MAIN_INPUT: Flow(b.join(columns(b, encoding)))})


def columns(b: Builder, encoding: TableEncoding) -> list[Tensor]:
    """Blocks of (batch, inputs) in the network's order: plain numbers, one-hot categories, bins."""
    plain: list[Tensor] = []
    hot: list[Tensor] = []
    bins: list[Tensor] = []
    for feature in encoding.features:
        if isinstance(feature, NumberFeature):
            values, scaled, absent = _number(b, feature)
            plain += [scaled, b.cast(absent, np.float32)] if feature.marks_missing else [scaled]
            if feature.cycles:
                waves, steps = _calendar(b, feature, values, absent)
                plain, hot = plain + waves, hot + steps
            if feature.edges:
                lows = np.array(feature.edges[:-1], np.float32)
                slopes = (1 / np.diff(feature.edges)).astype(np.float32)
                bins.append(b("Clip", b("Mul", b("Sub", scaled, lows), slopes), 0.0, 1.0))
        elif isinstance(feature, FlagFeature):
            codes = np.array([[0], [1], [0.5]], np.float32)
            plain.append(b("Gather", codes, _places(b, feature, -1)))
        elif isinstance(feature, TagsFeature):
            hot += _tags(b, feature)
        elif feature.hot_names:
            places = b.column(_places(b, feature, len(feature.labels)))
            hot.append(b.cast(b("Equal", places, np.arange(len(feature.hot_names))), np.float32))
    if dates := [f'"{f.column.name}"' for f in encoding.features if f.column.type == "date"]:
        b.outside.append(f"Turn the dates in {', '.join(dates)} into days since 1970-01-01.")
    if local := [f'"{c.name}"' for c in encoding.input_columns if c.has_calendar]:
        b.outside.append(f"Use the local time of {', '.join(local)}, ignoring any offset from UTC.")
    for column in encoding.input_columns:
        if column.type == "date" and (first := column.first_year) != FIRST_YEAR:
            b.outside.append(f'Two-digit years in "{column.name}" are {first} to {first + 99}.')
        if column.shown_unit:
            b.outside.append(f'Give "{column.name}" as a bare number, in {column.unit}.')
    return plain + hot + bins


def _number(b: Builder, feature: NumberFeature) -> tuple[Tensor, Tensor, Tensor]:
    """(batch, 1) each: the value, the scaled value, and whether it was missing."""
    column, known = feature.column, (feature.lowest, feature.typical, feature.highest)
    largest = max(map(abs, known))
    whole = largest <= _EXACT and all(each % 1 == 0 for each in known)
    narrow = whole or fits_float32(largest, max(abs(feature.scale), (known[2] - known[0]) / 100))
    narrow = narrow and "hour" not in feature.cycles
    what, stand_ins = (_DAYS, ()) if column.type == "date" else ("A number", column.missing)
    values = b.column(number_input(b, column.name, what, stand_ins, narrow, column=column.name))
    absent = b("IsNaN", values)
    values = b("Where", absent, np.float64(feature.typical), values)
    ends = np.float64(feature.lowest), np.float64(feature.highest)
    held = b("Min", b("Max", values, ends[0]), ends[1]) if column.has_calendar else values
    scaled = b("Div", b("Sub", held, np.float64(feature.offset)), np.float64(feature.scale))
    return values, b("Clip", b.cast(scaled, np.float32), -1e18, 1e18), absent


def _calendar(
    b: Builder, feature: NumberFeature, days: Tensor, absent: Tensor
) -> tuple[list[Tensor], list[Tensor]]:
    """The sines and cosines, and the one-hot blocks. All are 0 where the date is missing."""
    exact = b("Add", b("Mul", days, np.float64(DAY)), np.float64(0.5))
    seconds = b.cast(exact, np.int64)  # which rounds up before 1970, so:
    seconds = b("Sub", seconds, b.cast(b("Less", exact, b.cast(seconds, np.float64)), np.int64))
    present = b.cast(b("Not", absent), np.float32)
    waves, steps = [], []
    for period, _ in feature.waves:
        angle = b("Mul", b.cast(b("Mod", seconds, period), np.float32), 2 * np.pi / period)
        waves += [b("Mul", b(wave, angle), present) for wave in ("Sin", "Cos")]
    for length, names in feature.steps:
        step = b("Div", b("Mod", seconds, length * len(names)), length)
        steps.append(b("Mul", b.cast(b("Equal", step, np.arange(len(names))), np.float32), present))
    return waves, steps


def _tags(b: Builder, feature: TagsFeature) -> list[Tensor]:
    column, labels = feature.column, feature.labels
    holds = f'Tags with "{column.separator}" between them, spelt as in the data.'
    cells = b.input(column.name, str, (BATCH,), holds, column=column.name, tags=list(labels))
    found = (has_tag(b, cells, tag, column.separator or ",", column.match_case) for tag in labels)
    return [b.cast(b.column(each), np.float32) for each in found]


def _places(b: Builder, feature: FlagFeature | CategoryFeature, if_missing: int) -> Tensor:
    """Among the labels, or -1 for a new one."""
    column, labels = feature.column, feature.labels
    holds = 'A category, spelt as in the data, or "" where missing.'
    cells = b.input(column.name, str, (BATCH,), holds, column=column.name, categories=list(labels))
    absent = is_absent(b, cells, column.missing, all(map(is_number, labels)), column.keep_na)
    return b("Where", absent, if_missing, label_places(b, cells, labels, column.match_case))
