"""The table panel: joins its parts to the document."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QResizeEvent

from nnsim.data.table import Table
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.notices import Notice, notices
from nnsim.data.tables.summary import EncodedCell, encoded_row
from nnsim.gui.datasets.guessing import Guesser
from nnsim.gui.datasets.label_smoothing import LabelSmoothingControl, explanations
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.datasets.tables.editing import CellCommands
from nnsim.gui.datasets.tables.grid import Grid
from nnsim.gui.datasets.tables.inspector import ColumnInspector
from nnsim.gui.datasets.tables.model import Shown, TableModel
from nnsim.gui.datasets.tables.notices import NoticeBoard
from nnsim.gui.datasets.tables.reading import ReadingControl
from nnsim.gui.datasets.tables.row import RowStrip
from nnsim.gui.datasets.tables.summaries import Summaries
from nnsim.gui.datasets.tables.target import TargetChooser
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import Banner
from nnsim.gui.widgets.boxes import add, hbox, vbox

_HEIGHT_PER_LINE = 280  # for each such stretch of height, one more notice and line of cards


class TablePanel(Panel):
    remedy: ReadingControl

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._followed: tuple[object, ...] = ()
        self._has_table = False
        self._encoded_for: tuple[object, int] | None = None
        self._guesser = Guesser(document)
        self._noticing, self._encoding = LatestJob(document.jobs), LatestJob(document.jobs)

        self.model = TableModel()
        self.summaries = Summaries(document.jobs, self)
        self.target = TargetChooser()
        self.grid = Grid(self.model, self.summaries)
        self.editing = CellCommands(self.grid, self.model, self._guesser)
        self.refusal = Banner()
        self.notice_board = NoticeBoard()
        self.strip = RowStrip()
        self.inspector = ColumnInspector()
        self.split = SplitControl(document)
        self.smoothing = LabelSmoothingControl(document)
        self.reading = ReadingControl("How the file was read")
        self.remedy = ReadingControl("Read it another way")
        self._arrange()
        self.setFocusProxy(self.grid)

        self.target.chosen.connect(self._choose_target)
        self.grid.moved.connect(self._show_selection)
        self.grid.moved.connect(self.strip.reveal)
        self.summaries.arrived.connect(self._show_selection)
        self.editing.refused.connect(self._refuse)
        self.editing.rename_wanted.connect(self.inspector.start_renaming)
        self.notice_board.mended.connect(self._change_column)
        self.notice_board.reread.connect(self.reading.choose)
        self.inspector.edited.connect(self._change_column)
        self.inspector.renamed.connect(self.editing.rename)
        self.inspector.name.returnPressed.connect(self.grid.setFocus)
        self.inspector.scaling_shared.connect(self._share_scaling)
        self.reading.edited.connect(self._guesser.reread)
        self.remedy.edited.connect(self._guesser.reread)

    def _arrange(self) -> None:
        top = hbox((self.target, 1), self.editing)
        self.beside_grid = hbox((self.grid, 1), spacing=10)
        main = self.main = vbox(top, self.refusal, self.notice_board, spacing=6)
        add(main, (self.beside_grid, 1), self.strip)
        self.set_side_by_side(main, [self.inspector], [self.split, self.smoothing, self.reading])

    def resizeEvent(self, event: QResizeEvent) -> None:
        lines = min(max(self.height() // _HEIGHT_PER_LINE, 1), 3)
        self.notice_board.set_room(lines)
        self.strip.set_lines(min(lines, 2))

    def start_afresh(self) -> None:
        if self._has_table:
            self.grid.go_to(0, 0)
            if self.model.shown.editable and self.isVisible():
                self.grid.setFocus()

    def follow(self) -> bool:
        dataset, loaded = self.document.project.dataset, self.document.loaded
        assert isinstance(dataset, TableDataset)
        now = (dataset, loaded)
        if list(map(id, now)) != list(map(id, self._followed)):
            self._followed = now
            self.remedy.show_reading(dataset.reading, None)
            table = self._table_of(dataset)
            self._has_table = table is not None
            if table is not None:
                # Until it has loaded anew, the same table may still be prepared as another kind.
                own = table is loaded.raw and type(loaded.dataset) is type(dataset)
                prepared = loaded.prepared if own else None
                self._show(Shown(dataset.aligned(table), table, prepared))
        return self._has_table

    def _table_of(self, dataset: TableDataset) -> Table | None:
        loaded = self.document.loaded
        if isinstance(loaded.raw, Table) and loaded.dataset and dataset.reads_like(loaded.dataset):
            return loaded.raw
        # After an undo the cells must be there for the next key, before any job could bring them.
        return dataset.read() if dataset.typed and self.document.loading else None

    def _show(self, shown: Shown) -> None:
        self.refusal.clear()
        self.grid.show_table(shown)
        self.target.show_targets(shown)
        self.editing.offer(shown.editable)
        self.split.show_split(shown.dataset.split, shown.prepared.parts if shown.prepared else None)
        self.split.offer(shown.dataset, shown.table)
        self.smoothing.show_dataset(shown.dataset, shown.prepared)
        self.reading.show_reading(shown.dataset.reading, shown.table)
        self.reading.setVisible(any(value is not None for _, value in shown.table.understood))
        self._show_selection()
        self._noticing.cancel()
        if not self.document.loading:
            found = (shown.dataset, shown.table, shown.prepared, self.document.loaded.problem)
            if not shown.small:
                self._show_notices([])
            self._noticing.start(lambda _: notices(*found), self._show_notices, now=shown.small)

    def _show_notices(self, found: list[Notice]) -> None:
        self.notice_board.show_notices(found)
        self.grid.column_header.flag(
            {n.column: n.level for n in reversed(found) if n.column and n.level != "info"}
        )

    def _show_selection(self) -> None:
        shown = self.model.shown
        if not self.grid.currentIndex().isValid() or not self._has_table:
            return
        column, prepared = self.grid.column, shown.prepared
        self.inspector.show_column(shown, column, self.summaries.of(shown, column))
        self.strip.setVisible(prepared is not None)
        self._show_encoded()

    def _show_encoded(self) -> None:
        shown = self.model.shown
        column, prepared = self.grid.column, shown.prepared
        self.strip.point_at(shown.dataset.columns[column].name)
        row = min(self.grid.row, len(shown.table) - 1)
        if prepared and self._encoded_for != (prepared, row):
            self._encoded_for = prepared, row

            def arrive(cells: list[EncodedCell]) -> None:
                self.strip.show_row(row, cells, explanations(prepared))
                self.strip.point_at(self.model.shown.dataset.columns[self.grid.column].name)

            self._encoding.start(lambda _: encoded_row(prepared, row), arrive)

    def _refuse(self, message: str) -> None:
        self.refusal.show_message(message, "warning")

    def _choose_target(self, name: str) -> None:
        shown = self.model.shown
        data = shown.dataset
        make = partial(data.with_targets, shown.table, [name]) if name else data.without_target
        self._guesser.edit(f"Predict {name or 'nothing'}", make, now=shown.small)

    def _change_column(self, name: str, fields: Mapping[str, object]) -> None:
        shown = self.model.shown
        # A notice can outlast its column for as long as other data takes to load.
        if any(column.name == name for column in shown.dataset.columns):
            changed = shown.dataset.with_choice(shown.table.column(name), shown.table, **fields)
            self.document.edit_dataset(f"Change {name}", changed)

    def _share_scaling(self, name: str) -> None:
        self.document.edit_dataset("Scale all columns", self.model.shown.dataset.scaled_like(name))
