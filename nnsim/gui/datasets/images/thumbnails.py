"""The pictures of one class. Only those in view are ever made, so any number stays quick."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from nnsim.data.images.pictures import Picture, Pictures
from nnsim.data.split import PartName, Parts
from nnsim.gui.datasets.split import paint_part_dot
from nnsim.gui.jobs import Jobs
from nnsim.gui.latest_job import JobStream
from nnsim.gui.pictures.thumbnail import thumbnail
from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.cells_model import ROOT, Index
from nnsim.tensors import Rows

_CELL = 62
_AT_A_TIME, _MOST_HELD = 32, 2000


class _Model(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: Rows = np.zeros(0, np.int64)
        self.album = Pictures([], [])
        self.images: dict[Picture, QImage] = {}
        self.missing: list[Picture] = []  # those that the last painting lacked
        self.parts: Parts | None = None

    def part(self, row: int) -> PartName | None:
        return next((name for name, rows in self.parts or () if row in rows), None)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        row = int(self.rows[index.row()])
        words = self.album.items[row].name
        if part := self.part(row):
            words += f"\nIn the {part} part"
        return plain_tooltip(words) if role == Qt.ItemDataRole.ToolTipRole else words


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(_CELL, _CELL)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        c, row = colours(), int(self._model.rows[index.row()])
        picture, cell = self._model.album.items[row], QRectF(option.rect).adjusted(3, 3, -3, -3)
        image = self._model.images.get(picture)
        if image is None:
            self._model.missing.append(picture)
        if image is None or image.isNull():
            image = QImage(1, 1, QImage.Format.Format_RGB32)
            image.fill(QColor(c.canvas))
        size = QSizeF(image.size()).scaled(cell.size(), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), size)
        area.moveCenter(cell.center())
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.drawImage(area, image)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(QColor(c.accent), 2.5 if selected else 1))
            painter.drawRoundedRect(cell.adjusted(-1.5, -1.5, 1.5, 1.5), 4, 4)
        if (part := self._model.part(row)) and part != "training":
            centre = area.topRight() + QPointF(-7, 7)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(c.panel))
            painter.drawEllipse(centre, 4.5, 4.5)
            paint_part_dot(painter, centre, part)
        painter.restore()


class Thumbnails(QListView):
    moved = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._making = JobStream(jobs, self)  # a large photo may have to be read again
        self._making.arrived.connect(self._keep)
        self.words = ""  # for when there is no picture
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setAccessibleName("Pictures of the class")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(2000)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.selectionModel().selectionChanged.connect(self.moved)

    @property
    def rows(self) -> Rows:
        return self._model.rows

    @property
    def row(self) -> int | None:
        """The current picture's row of the data or, failing that, the first one's."""
        return int(self.rows[max(self.currentIndex().row(), 0)]) if len(self.rows) else None

    @property
    def selected(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return [int(row) for span in spans for row in self.rows[span.top() : span.bottom() + 1]]

    def show_rows(self, album: Pictures, rows: Rows, parts: Parts | None) -> None:
        """The selection stays for as long as the rows do."""
        model, others = self._model, not np.array_equal(rows, self.rows)
        if others:
            model.beginResetModel()
        model.rows, model.album, model.parts = rows, album, parts
        if others:
            model.endResetModel()
        self.viewport().update()

    def _keep(self, made: dict[Picture, QImage]) -> None:
        self._model.images = dict([*self._model.images.items()][-_MOST_HELD:]) | made
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        missing = self._model.missing = []
        super().paintEvent(event)
        if missing:
            self._making.offer(lambda: {each: thumbnail(each) for each in missing[:_AT_A_TIME]})
        if not len(self.rows):
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(24, 0, -24, 0), flags, self.words)
