"""Texts are listed by their words, on one line each, before any other columns."""

from nnsim.data.table import Column, Table
from nnsim.data.text.encoding import TextEncoding
from nnsim.data.text.sources import TextFiles
from nnsim.gui.datasets.tables import listing as table_listing
from nnsim.gui.results.examples import Listing
from nnsim.gui.widgets.cells_model import Cell

_LONGEST = 1000


def _one_line(column: Column) -> Cell:
    return lambda row: " ".join(column.cell(row)[:_LONGEST].split())


def listing(table: Table, encoding: TextEncoding) -> Listing:
    plain = table_listing.listing(table, encoding)
    texts = {column.name: _one_line(column) for column in encoding.texts(table)}
    others = {name: cell for name, cell in plain.columns.items() if name not in texts}
    place = (lambda row: str(row + 1)) if isinstance(table, TextFiles) else plain.place
    return Listing(place, texts | others, prose=tuple(texts))
