"""The cells of one row as a person enters them, for the features of a model."""

import math

from nnsim.data.columns.cells import spell_number
from nnsim.data.columns.dates import spell_date
from nnsim.data.readers import table_from_cells
from nnsim.data.table import Table
from nnsim.data.tables.features import MISSING, UNKNOWN, Feature, NumberFeature, TagsFeature
from nnsim.errors import NnsimError


def spell(feature: NumberFeature, value: float) -> str:
    """A cell that reads back as the value, whatever the marks of the training file were."""
    if math.isnan(value):
        return ""
    return spell_date(value) if feature.column.type == "date" else spell_number(value)


def typical_cell(feature: Feature) -> str:
    return (
        spell(feature, feature.typical) if isinstance(feature, NumberFeature) else feature.typical
    )


def cell_of_row(feature: Feature, table: Table, row: int) -> str:
    column = table.column(feature.column.name)
    if isinstance(feature, NumberFeature):
        return spell(feature, feature.column.values(column)[row])
    if isinstance(feature, TagsFeature):
        return column.cell(row).strip()
    index = int(feature.indexes(column)[row])
    if index == UNKNOWN:
        return column.cell(row).strip()
    return "" if index == MISSING else feature.labels[index]


def read_cell(feature: NumberFeature, cell: str) -> float:
    """The value that the model takes a cell for, or NaN if it is missing."""
    column = table_from_cells([feature.column.name], [[cell]]).columns[0]
    try:
        return float(feature.column.values(column)[0])
    except NnsimError:
        if feature.column.shown_unit:
            raise NnsimError(f"This is not a number in {feature.column.unit}.") from None
        dated = feature.column.type == "date"
        raise NnsimError("Write it as 2020-12-31." if dated else "This is not a number.") from None


def cell_along(feature: NumberFeature, fraction: float) -> str:
    """A round value, so far from the lowest training value to the highest."""
    low, high = feature.lowest, feature.highest
    if not (0 < fraction < 1 and low < high):
        return spell(feature, high if fraction >= 1 else low)
    digits = 2 - math.floor(math.log10(high - low))
    if high - low >= 10 and all(x.is_integer() for x in (low, feature.typical, high)):
        digits = min(digits, 0)
    return spell(feature, min(max(round(low + fraction * (high - low), digits), low), high))


def fraction_along(feature: NumberFeature, value: float) -> float:
    """Where a value lies in the training range, from 0 to 1. A missing one counts as typical."""
    value = feature.typical if math.isnan(value) else value
    return min(max((value - feature.lowest) / (feature.highest - feature.lowest or 1), 0), 1)
