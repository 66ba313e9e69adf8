"""The table's two headers: each column at a glance, and each row's part of the split."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QToolTip

from nnsim.data.tables.columns import ColumnSettings
from nnsim.gui.datasets.split import paint_part_dot
from nnsim.gui.datasets.tables.model import TableModel, column_ground
from nnsim.gui.datasets.tables.summaries import Summaries
from nnsim.gui.shell import icons
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.painting import rounded_box

PAD = 8
_BARS_HEIGHT = 20
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def write(
    painter: QPainter, box: QRect, text: str, colour: str, align: Qt.AlignmentFlag = _LEFT
) -> None:
    """One line, cut short where it does not fit."""
    painter.setPen(colour)
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, align | Qt.TextFlag.TextSingleLine, fitting)


def smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.88)
    return small


class _Header(QHeaderView):
    """A click picks a section. Qt's own selecting would visit each of a million cells."""

    picked = Signal(int)

    def __init__(self, orientation: Qt.Orientation, model: TableModel) -> None:
        super().__init__(orientation)
        self._model = model
        self.current = 0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (section := self.logicalIndexAt(event.position().toPoint())) >= 0:
            self.picked.emit(section)

    def _paint_ground(self, painter: QPainter, rect: QRect, section: int, ground: str) -> None:
        c = colours()
        painter.fillRect(rect, c.border)
        colour = mix(ground, c.muted, 0.1) if section == self.current else ground
        painter.fillRect(rect.adjusted(0, 0, -1, -1), colour)
        painter.setFont(self.font())


class RowHeader(_Header):
    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical, model)
        self.setAccessibleName("Rows")
        self.setSectionResizeMode(self.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 8)

    def sizeHint(self) -> QSize:
        words = self.fontMetrics().horizontalAdvance("validation")
        return QSize(self._number_width() + words + 2 * PAD + 14, 0)

    def _number_width(self) -> int:
        return self.fontMetrics().horizontalAdvance("0" * len(f"{max(self.count(), 99):,}")) + 2

    def paintSection(self, painter: QPainter, rect: QRect, row: int) -> None:
        c, shown = colours(), self._model.shown
        self._paint_ground(painter, rect, row, c.panel)
        number = QRect(rect.left() + PAD, rect.top(), self._number_width(), rect.height())
        words = rect.adjusted(number.right() + 18, 0, 0, 0)
        new = row == len(shown.table)
        write(painter, number, "+" if new else f"{row + 1:,}", c.muted, _RIGHT)
        painter.setFont(smaller(self.font()))
        if part := self._model.part(row):
            write(painter, words, part, c.muted)
            paint_part_dot(painter, QPointF(words.left() - 7, QRectF(rect).center().y()), part)
        elif new or shown.prepared:
            write(painter, words, "new row" if new else "no target", c.faint)


class ColumnHeader(_Header):
    """Name, role and type, histogram and missing count."""

    def __init__(self, model: TableModel, summaries: Summaries) -> None:
        super().__init__(Qt.Orientation.Horizontal, model)
        self.setAccessibleName("Columns")
        self.setMinimumSectionSize(64)
        self._summaries = summaries
        self._flagged: dict[str, str] = {}
        self.viewport().installEventFilter(self)
        summaries.arrived.connect(self.viewport().update)

    def flag(self, columns: dict[str, str]) -> None:
        """Mark these columns, each with its level: "warning" or "error"."""
        self._flagged = columns
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().height() + _BARS_HEIGHT + 21)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        c, settings = colours(), self._model.shown.dataset.columns[index]
        self._paint_ground(painter, rect, index, column_ground(settings))
        if index == self.current:
            painter.fillRect(rect.adjusted(0, rect.height() - 2, -1, 0), c.accent)
        line = QRect(rect.left() + PAD, 5, rect.width() - 2 * PAD, self.fontMetrics().height())
        self._paint_name(painter, line, settings)
        painter.setFont(smaller(self.font()))
        line.translate(0, line.height() + 2)
        self._paint_role(painter, line, settings)

        if summary := self._summaries.of(self._model.shown, index):
            box = QRect(line.left(), line.bottom() + 5, line.width(), _BARS_HEIGHT)
            if summary.missing:
                words = f"{summary.missing:,} missing"
                colour = c.faint if settings.role == "ignored" else c.warning
                write(painter, box, words, colour, _RIGHT)
                box.setRight(box.right() - painter.fontMetrics().horizontalAdvance(words) - 5)
            shades = {"target": c.accent, "input": mix(c.panel, c.muted, 0.6), "ignored": c.outline}
            _paint_bars(painter, box, summary.bars, shades[settings.role])

    def _paint_name(self, painter: QPainter, line: QRect, settings: ColumnSettings) -> None:
        if level := self._flagged.get(settings.name):
            icon = icons.icon("warning", "danger" if level == "error" else "warning")
            icon.paint(painter, QRect(line.right() - 13, line.top() + 1, 14, 14))
            line = line.adjusted(0, 0, -16, 0)
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        ignored = settings.role == "ignored"
        write(painter, line, settings.name, colours().faint if ignored else colours().text)

    def _paint_role(self, painter: QPainter, line: QRect, settings: ColumnSettings) -> None:
        c, holds = colours(), settings.shown_unit or settings.type
        if settings.role != "target":
            write(painter, line, f"{settings.role} · {holds}", c.muted)
            return
        pill = QRect(line)
        pill.setWidth(painter.fontMetrics().horizontalAdvance("target") + 10)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        rounded_box(painter, pill.toRectF(), 4, c.accent)
        write(painter, pill, "target", c.on_accent, Qt.AlignmentFlag.AlignCenter)
        write(painter, line.adjusted(pill.width() + 4, 0, 4, 0), holds, c.muted)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or (index := self.logicalIndexAt(event.pos())) < 0:
            return super().eventFilter(watched, event)
        settings = self._model.shown.dataset.columns[index]
        summary = self._summaries.of(self._model.shown, index)
        lines = [settings.name, summary.span if summary else "", settings.reason]
        QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(filter(None, lines))), self)
        return True


def _paint_bars(painter: QPainter, box: QRect, bars: tuple[int, ...], colour: str) -> None:
    if not any(bars) or box.width() < len(bars):
        return
    step, tallest = min(box.width() / len(bars), 18), max(bars)
    gap = 1 if step > 3 else 0
    for place, count in enumerate(bars):
        height = max(1, round(box.height() * count / tallest)) if count else 0
        left, right = (box.left() + round(step * edge) for edge in (place, place + 1))
        painter.fillRect(left, box.bottom() + 1 - height, right - left - gap, height, colour)
