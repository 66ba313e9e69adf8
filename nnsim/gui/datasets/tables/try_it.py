"""One row of a table as a form."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from nnsim.data.readers import table_from_cells
from nnsim.data.table import Table
from nnsim.data.tables import entries
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.tables.features import Feature, NumberFeature
from nnsim.errors import NnsimError
from nnsim.gui.datasets.tables.input_fields import InputField, field_for
from nnsim.gui.try_it.example_input import ExampleInput
from nnsim.gui.try_it.single import SingleExamplePanel
from nnsim.gui.widgets.basic import button, label, search_field
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.controls import scrolling

PAGE = 48  # fields at a time: hundreds of widgets are slow to make, and nobody reads them all
_FIELD_WIDTH = 250


class TableForm(ExampleInput):
    def __init__(self) -> None:
        super().__init__()
        self._features: tuple[Feature, ...] = ()
        self._entered: dict[str, str] = {}  # by column; any other has its typical value
        self._first = 0
        self._columns = 1
        self.fields: dict[str, InputField] = {}

        self.search = search_field("Find an input")
        self.search.setClearButtonEnabled(True)
        self.search.setAcceptDrops(False)
        self.count = label(role="muted")
        self.previous, self.next = button("Previous"), button("Next")
        self._finder = QWidget()
        hbox((self.search, 1), self.count, self.previous, self.next, on=self._finder, margins=0)

        self._holder = QWidget()
        self._grid = QGridLayout(self._holder)
        self._grid.setContentsMargins(0, 0, 8, 0)
        self._grid.setHorizontalSpacing(24)
        self._grid.setVerticalSpacing(12)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._scroll = scrolling(self._holder)
        vbox(self._finder, (self._scroll, 1), on=self, margins=0)

        self.search.textChanged.connect(lambda: self._show_page(0))
        self.previous.clicked.connect(lambda: self._show_page(self._first - PAGE))
        self.next.clicked.connect(lambda: self._show_page(self._first + PAGE))

    def show_encoding(self, encoding: TableEncoding) -> None:
        if encoding.features != self._features:
            self._features = encoding.features
            self._finder.setVisible(len(self._features) > PAGE)
            self.search.clear()
            self._show_page(0)

    def raw(self) -> Table:
        names = [feature.column.name for feature in self._features]
        table = table_from_cells(names, [list(map(self._cell, self._features))])
        for name, feature in zip(names, self._features, strict=True):
            if isinstance(feature, NumberFeature) and name in self._entered:
                try:
                    entries.read_cell(feature, self._entered[name])
                except NnsimError as error:
                    raise NnsimError(f"{name}: {error}") from None
        return table

    def fill(self, raw: Table, row: int) -> None:
        self._entered = {f.column.name: entries.cell_of_row(f, raw, row) for f in self._features}
        self._show_cells()

    def reset(self) -> None:
        self._entered = {}
        self._show_cells()

    def resizeEvent(self, event: QResizeEvent) -> None:
        columns = max(1, self.width() // _FIELD_WIDTH)
        if columns != self._columns:
            self._columns = columns
            self._arrange()

    def _cell(self, feature: Feature) -> str:
        cell = self._entered.get(feature.column.name)
        return entries.typical_cell(feature) if cell is None else cell

    def _show_page(self, first: int) -> None:
        wanted = self.search.text().strip().casefold()
        found = [f for f in self._features if wanted in f.column.name.casefold()]
        page, self._first = found[first : first + PAGE], first
        self.count.setText(f"{first + 1}–{first + len(page)} of {len(found):,}" if page else "None")
        self.previous.setEnabled(first > 0)
        self.next.setEnabled(first + PAGE < len(found))

        for field in self.fields.values():
            self._grid.removeWidget(field)
            field.hide()
            field.deleteLater()
        self.fields = {feature.column.name: field_for(feature) for feature in page}
        self._arrange()
        for name, field in self.fields.items():
            field.edited.connect(partial(self._enter, name))
        self._show_cells()
        self._scroll.verticalScrollBar().setValue(0)

    def _arrange(self) -> None:
        for place, field in enumerate(self.fields.values()):
            self._grid.removeWidget(field)
            self._grid.addWidget(field, *divmod(place, self._columns))
        for column in range(max(self._grid.columnCount(), self._columns)):
            self._grid.setColumnStretch(column, int(column < self._columns))

    def _show_cells(self) -> None:
        for feature in self._features:
            if field := self.fields.get(feature.column.name):
                field.show_cell(self._cell(feature))

    def _enter(self, name: str, cell: str) -> None:
        self._entered[name] = cell
        self.edited.emit()


class TryTable(SingleExamplePanel):
    form_class = TableForm
