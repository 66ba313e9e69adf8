"""A table's examples are listed as their cells, each beside its row's number in a spreadsheet."""

from nnsim.data.table import Table
from nnsim.data.tables.encoding import TableEncoding
from nnsim.gui.results.examples import Listing


def listing(table: Table, encoding: TableEncoding) -> Listing:
    """Targets go last: the answer beside the row already speaks of them."""
    targets = {target.name for target in encoding.targets}
    columns = sorted(table.columns, key=lambda column: column.name in targets)
    return Listing(lambda row: f"row {table.sheet_row(row)}", {c.name: c.cell for c in columns})
