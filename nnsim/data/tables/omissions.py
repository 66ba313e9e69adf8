"""Sentences on the columns and categories that the network does not get."""

from collections import defaultdict
from collections.abc import Sequence

from nnsim.data.table import Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import FEW_CATEGORIES, UNKNOWN, CategoryFeature
from nnsim.tensors import Rows

_MOST_LISTED = 20


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(f'"{n}"' for n in names[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def left_out(columns: Sequence[ColumnSettings]) -> list[str]:
    """A sentence for each reason that a guess had to ignore columns."""
    by_reason = defaultdict(list)
    for column in columns:
        if column.reason and column.role == "ignored":
            by_reason[column.reason].append(column.name)
    return [
        f"Left out {listed(names)}. {reason.replace('It ', 'Each ') if names[1:] else reason}"
        for reason, names in by_reason.items()
    ]


def categories_left_out(encoding: TableEncoding, table: Table, rows: Rows, most: int) -> list[str]:
    """Where the limit is reached, or a twentieth of the training `rows` have too rare a value."""
    found = []
    for feature in encoding.features:
        if not isinstance(feature, CategoryFeature):
            continue
        name, limit = feature.column.name, FEW_CATEGORIES if feature.column.edition == 1 else most
        share = (feature.indexes(table.column(name))[rows] == UNKNOWN).mean()
        if share and len(feature.labels) == limit:
            found.append(f'Only the {limit:,} commonest values of "{name}" have an input.')
        elif share > 0.05:
            found.append(
                f'In {share:.0%} of the training rows, "{name}" has a value that no other has. '
                "Such values get no input."
            )
    return found
