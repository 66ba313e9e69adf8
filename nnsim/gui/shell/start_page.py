"""The start page: somewhere to drop a file, the samples, and recent files."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QPaintEvent, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QFrame, QGridLayout, QScrollArea, QWidget

from nnsim.gui.shell import icons, theme
from nnsim.gui.widgets.basic import IconLabel, button, label, plain_tooltip, set_look
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.painting import rounded_box, smooth_painter
from nnsim.project.storage.samples import SECTIONS, Sample, samples

_COLUMNS = 5
_RECENT_ICONS = {".nnsim": "network", ".zip": "picture", "": "picture"}
_CENTRED = Qt.AlignmentFlag.AlignHCenter


class SampleCard(QAbstractButton):
    def __init__(self, sample: Sample, number: int | None = None) -> None:
        super().__init__()
        self.sample, self.number = sample, number
        self.setText(sample.card.title)
        self.setAccessibleDescription(sample.card.summary)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(self.sizeHint())

    @cached_property
    def _picture(self) -> QSvgRenderer:
        """Read when first drawn: most cards start out of view."""
        picture = QSvgRenderer(str(self.sample.picture), self)
        picture.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        return picture

    def sizeHint(self) -> QSize:
        return QSize(190, 108 + 3 * self.fontMetrics().lineSpacing())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, edge = theme.colours(), 1 if self.hasFocus() else 0.5
        whole = QRectF(self.rect()).adjusted(edge, edge, -edge, -edge)
        picture = QRectF(6, 6, self.width() - 12, 84)
        words = QRectF(12, 96, self.width() - 24, self.height() - 100)
        with smooth_painter(self) as painter:
            lit = self.underMouse() or self.hasFocus()
            outline = QPen(QColor(colours.accent if lit else colours.border), 2 * edge)
            rounded_box(painter, whole, 10, colours.panel, outline)
            rounded_box(painter, picture, 6, colours.canvas)
            self._picture.render(painter, picture)
            painter.setPen(QColor(colours.muted))
            below = words.adjusted(0, self.fontMetrics().lineSpacing() + 2, 0, 0)
            painter.drawText(below, Qt.TextFlag.TextWordWrap, self.sample.card.summary)
            bold = self.font()
            bold.setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(QColor(colours.text))
            painter.drawText(words, 0, self.text())
            if self.number is not None:
                badge = QRectF(12, 12, 22, 22)
                rounded_box(painter, badge, 11, colours.accent)
                painter.setPen(QColor(colours.on_accent))
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(self.number))


class StartPage(QScrollArea):
    sample_chosen = Signal(object)
    file_chosen = Signal(object)

    def __init__(self, ways_in: Sequence[QAction]) -> None:
        """`ways_in` become the drop zone's buttons; the first is the main one."""
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cards: list[SampleCard] = []
        self.drop_zone = _drop_zone(ways_in)
        self._recent_heading, self._recent = label("Recent", "heading"), QGridLayout()

        logo = IconLabel(icons.icon("nnsim"), 32)
        motto = label("Draw a neural network, watch it learn, and use it.", "muted")
        heading = hbox(logo, label("nnsim", "title"), (motto, 1), spacing=10)
        page, middle = QWidget(), QWidget()
        middle.setMaximumWidth(1160)
        rows = heading, 4, self.drop_zone, 8, self._recent_heading, self._recent, self._sections()
        vbox((STRETCH, 1), *rows, (STRETCH, 2), on=middle, spacing=10)
        hbox((STRETCH, 1), (middle, 100), (STRETCH, 1), on=page)
        self.setWidget(page)

    def _sections(self) -> QGridLayout:
        """Each has a heading over its cards. Short ones share a row."""
        grid, top, left, bottom = QGridLayout(), 0, 0, 0
        grid.setSpacing(12)
        for section, group in groupby(samples(), lambda sample: sample.card.section):
            members = list(group)
            if left + len(members) > _COLUMNS:
                top, left = bottom, 0
            heading = label(SECTIONS[section], "heading")
            heading.setContentsMargins(0, 10 * bool(top), 0, 0)
            grid.addWidget(heading, top, left)
            for index, sample in enumerate(members):
                card = SampleCard(sample, index + 1 if section == "course" else None)
                card.clicked.connect(lambda _=False, sample=sample: self.sample_chosen.emit(sample))
                grid.addWidget(card, top + 1 + index // _COLUMNS, left + index % _COLUMNS)
                self.cards.append(card)
            left, bottom = left + len(members), grid.rowCount()
        for place in range(_COLUMNS):
            grid.setColumnStretch(place, 1)
        return grid

    def show_recent(self, paths: Sequence[Path]) -> None:
        while (item := self._recent.takeAt(0)) is not None:
            if old := item.widget():
                old.deleteLater()
        self._recent_heading.setVisible(bool(paths))
        for index, path in enumerate(paths[:_COLUMNS]):
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 160)
            link = button(name, _RECENT_ICONS.get(path.suffix, "table"))
            link.setProperty("role", "link")
            link.setToolTip(plain_tooltip(str(path)))
            link.clicked.connect(lambda _=False, path=path: self.file_chosen.emit(path))
            self._recent.addWidget(link, 0, index)
        for column in range(_COLUMNS):
            self._recent.setColumnStretch(column, 1)
        self._recent.setContentsMargins(0, 0, 0, 8 * bool(paths))

    def light_up(self, lit: bool) -> None:
        """While a file is held over the window."""
        set_look(self.drop_zone, "lit", lit)


def _drop_zone(ways_in: Sequence[QAction]) -> QFrame:
    zone = QFrame()
    zone.setObjectName("drop_zone")
    buttons = [button(way.iconText(), primary=way is ways_in[0]) for way in ways_in]
    for each, way in zip(buttons, ways_in, strict=True):
        each.clicked.connect(way.trigger)
    icon = IconLabel(icons.icon("upload", "accent"), 24)
    title = hbox(STRETCH, icon, label("Drop your data here", "title"), STRETCH)
    kinds = (
        "A table or series (CSV, Excel, ODS, ARFF), text, a folder or zip of pictures or texts, "
        "or a saved project. It stays on this computer."
    )
    about, row = (label(kinds, "muted"), 0, _CENTRED), hbox(STRETCH, *buttons, STRETCH)
    vbox(title, about, 4, row, on=zone, margins=(16, 14, 16, 14), spacing=6)
    return zone
