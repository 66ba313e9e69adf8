"""A table's encoding: one input for each raw column. See `nnsim.data.tables.features`."""

import numpy as np

from nnsim.data.cells import is_number
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import CategoryFeature, FlagFeature, NumberFeature
from nnsim.examples import MAIN_INPUT
from nnsim.project.model import Model
from nnsim.project.onnx.builder import BATCH, Builder, Tensor
from nnsim.project.onnx.cells import fits_float32, is_absent, label_places, number_input
from nnsim.project.onnx.flow import Flow
from nnsim.project.onnx.targets import answer

_EXACT = 2**24  # float32 holds every whole number up to here
_DAYS = "Days since 1970-01-01, with the time of day as a fraction"


def table(b: Builder, encoding: TableEncoding, model: Model) -> None:
    answer(b, model, {MAIN_INPUT: Flow(b.join(columns(b, encoding)))})


def columns(b: Builder, encoding: TableEncoding) -> list[Tensor]:
    """Blocks of (batch, inputs) in the network's order: plain numbers, categories, bins."""
    plain: list[Tensor] = []
    hot: list[Tensor] = []
    bins: list[Tensor] = []
    for feature in encoding.features:
        if isinstance(feature, NumberFeature):
            scaled, absent = _number(b, feature)
            plain += [scaled, b.cast(absent, np.float32)] if feature.marks_missing else [scaled]
            if feature.edges:
                lows, slopes = np.array(feature.edges[:-1]), 1 / np.diff(feature.edges)
                rise = b(
                    "Mul", b("Sub", scaled, lows.astype(np.float32)), slopes.astype(np.float32)
                )
                bins.append(b("Clip", rise, 0.0, 1.0))
        elif isinstance(feature, FlagFeature):
            plain.append(
                b("Gather", np.array([[0], [1], [0.5]], np.float32), _places(b, feature, -1))
            )
        else:
            places = b.column(_places(b, feature, len(feature.labels)))
            hot.append(b.cast(b("Equal", places, np.arange(len(feature.hot_names))), np.float32))
    if dates := [f'"{f.column.name}"' for f in encoding.features if f.column.type == "date"]:
        b.outside.append(f"Turn the dates in {', '.join(dates)} into days since 1970-01-01.")
    return plain + hot + bins


def _number(b: Builder, feature: NumberFeature) -> tuple[Tensor, Tensor]:
    """(batch, 1) each: the scaled value, and whether it was missing."""
    column, known = feature.column, (feature.lowest, feature.typical, feature.highest)
    largest = max(map(abs, known))
    whole = largest <= _EXACT and all(each % 1 == 0 for each in known)
    narrow = whole or fits_float32(largest, max(abs(feature.scale), (known[2] - known[0]) / 100))
    what, stand_ins = (_DAYS, ()) if column.type == "date" else ("A number", column.missing)
    values = b.column(number_input(b, column.name, what, stand_ins, narrow, column=column.name))
    absent = b("IsNaN", values)
    values = b("Where", absent, np.float64(feature.typical), values)
    scaled = b("Div", b("Sub", values, np.float64(feature.offset)), np.float64(feature.scale))
    return b("Clip", b.cast(scaled, np.float32), -1e18, 1e18), absent


def _places(b: Builder, feature: FlagFeature | CategoryFeature, if_missing: int) -> Tensor:
    """Among the labels, or -1 for a new one."""
    column, labels = feature.column, feature.labels
    holds = 'A category, spelt as in the data, or "" where missing.'
    cells = b.input(column.name, str, (BATCH,), holds, column=column.name, categories=list(labels))
    absent = is_absent(b, cells, column.missing, all(map(is_number, labels)))
    return b("Where", absent, if_missing, label_places(b, cells, labels))
