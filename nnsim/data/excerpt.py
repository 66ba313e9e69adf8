"""A few examples with their answers, as a report shows them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from nnsim.data.writing import Sheet

_MOST_COLUMNS = 10


class Excerpt(NamedTuple):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    pictures: Sequence[tuple[str, str, str]] = ()  # base64, its class and the answer
    text: str = ""
    title: str = "The examples that it does worst on"

    @classmethod
    def of(cls, sheet: Sheet, targets: Collection[str], numbered: bool) -> "Excerpt":
        """Its first columns and the targets. If `numbered`, after each row's number in its file."""
        assert sheet.rows is not None
        table, rows = sheet.table, sheet.rows.tolist()
        shown = [c for i, c in enumerate(table.columns) if i < _MOST_COLUMNS or c.name in targets]
        columns = [("Row", [str(table.sheet_row(row)) for row in rows])] * numbered
        columns += [(column.name, list(map(column.cell, rows))) for column in shown]
        added = [(name, list(cells)) for name, cells in sheet.added.items() if name != "unfamiliar"]
        headings, cells = zip(*columns, *added[:_MOST_COLUMNS], strict=True)
        return cls(headings, list(zip(*cells, strict=True)))
