"""The searchable list of layers that can be added."""

import textwrap
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDrag, QKeyEvent, QPixmap
from PySide6.QtWidgets import QApplication, QFrame, QListWidgetItem

from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.gui.editor import geometry
from nnsim.gui.editor.node_text import NodeText, description
from nnsim.gui.editor.painter import paint_node
from nnsim.gui.editor.suitability import suitability
from nnsim.gui.shell.icons import layer_icon
from nnsim.gui.shell.theme import colours, on_change
from nnsim.gui.widgets.basic import label, plain_tooltip, search_field
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.painting import smooth_painter
from nnsim.gui.widgets.row_lists import PlainList
from nnsim.tensors import DataSpec

MIME_TYPE = "application/x-nnsim-layer"
KIND = Qt.ItemDataRole.UserRole


def offered() -> dict[str, type[Layer]]:
    return {kind: layer for kind, layer in LAYERS.items() if kind not in ("input", "output")}


def layer_mime(kind: str) -> QMimeData:
    mime = QMimeData()
    mime.setData(MIME_TYPE, kind.encode())
    return mime


def dragged_layer(mime: QMimeData) -> Layer | None:
    layer = offered().get(mime.data(MIME_TYPE).toStdString())
    return layer.checked() if layer else None


class _List(PlainList):
    dropped = Signal()

    def startDrag(self, actions: Qt.DropAction) -> None:
        kind = self.currentItem().data(KIND)
        drag = QDrag(self)
        drag.setMimeData(layer_mime(kind))
        drag.setPixmap(self._ghost(kind))
        # Held by its corner, it does not hide the link that it is aimed at.
        drag.setHotSpot(QPoint(-4, -10))
        if drag.exec(Qt.DropAction.CopyAction) == Qt.DropAction.CopyAction:
            self.dropped.emit()
        # The list hears nothing of the pointer during a drag, and would keep the row lit.
        QApplication.postEvent(self.viewport(), QEvent(QEvent.Type.Leave))
        self.setCurrentRow(-1)

    def _ghost(self, kind: str) -> QPixmap:
        scale = self.devicePixelRatio()
        pixmap = QPixmap(QSize(int(geometry.WIDTH), int(geometry.HEADER)) * scale)
        pixmap.setDevicePixelRatio(scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        layer = LAYERS[kind].checked()
        with smooth_painter(pixmap) as painter:
            paint_node(painter, NodeText(kind, layer.title, layer.summary()), None, hovered=False)
        return pixmap


class Palette(QFrame):
    chosen = Signal(object, bool)  # a new layer, and whether to link it in

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._data: DataSpec | None = None
        self._suits: dict[str, int] = {}
        self.search = search_field("Search layers")
        self.search.textChanged.connect(self._fill)
        self.list = _List("Layers")
        self.list.setDragEnabled(True)
        self.list.setIconSize(QSize(16, 16))
        self.list.itemDoubleClicked.connect(self._choose)
        self.list.dropped.connect(self.search.clear)
        self._nothing = label("No layer matches.", "muted", wrap=True)
        for widget in (self.search, self.list):
            widget.installEventFilter(self)
        vbox(self.search, self._nothing, self.list, on=self, margins=(8, 10, 8, 4), spacing=4)
        self._nothing.setMargin(6)
        on_change(self._fill)
        self._fill()

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def suit(self, data: DataSpec) -> None:
        """List first what is made for this data, and dim what cannot take it."""
        if data == self._data:
            return
        self._data = data
        suits = {kind: suitability(layer, data) for kind, layer in offered().items()}
        if suits != self._suits:
            self._suits = suits
            self._fill()

    def _fill(self) -> None:
        """Layers whose name matches; failing that, those whose group or description does."""
        words = self.search.text().lower().split()
        layers = offered()
        kinds = [kind for kind, layer in layers.items() if _has(words, layer.title)] or [
            kind for kind, layer in layers.items() if _has(words, layer.group + description(layer))
        ]
        self.list.clear()
        groups = dict.fromkeys((layers[kind].group for kind in kinds), 0)
        for kind in kinds:
            groups[layers[kind].group] += self._suits.get(kind, 0)
        for group in sorted(groups, key=lambda group: -groups[group]):
            lines = textwrap.wrap(group, 24)  # the list is narrow
            self.list.add_heading("\n".join(lines), geometry.font(11), 15 + 15 * len(lines))
            for kind in (kind for kind in kinds if layers[kind].group == group):
                self.list.addItem(_item(layers[kind], kind, self._suits.get(kind, 0) < 0))
        self._nothing.setVisible(not kinds)
        if words and kinds:
            self.list.setCurrentRow(1)

    def _choose(self, item: QListWidgetItem | None, linked: bool = True) -> None:
        if item and item.data(KIND):
            self.chosen.emit(LAYERS[item.data(KIND)].checked(), linked)
            self.search.clear()
            self.list.setCurrentRow(-1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            loose = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._choose(self.list.currentItem(), linked=not loose)
        elif event.key() == Qt.Key.Key_Escape:
            self.search.clear()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and watched is self.search:
            QApplication.sendEvent(self.list, event)
        else:
            return False
        return True


def _item(layer: type[Layer], kind: str, dim: bool) -> QListWidgetItem:
    item = QListWidgetItem(layer_icon(kind, "faint" if dim else "text"), layer.title)
    item.setData(KIND, kind)
    item.setToolTip(plain_tooltip("It does not suit this data.\n\n" * dim + description(layer)))
    if dim:
        item.setForeground(QColor(colours().faint))
    return item


def _has(words: Sequence[str], text: str) -> bool:
    return all(word in text.lower() for word in words)
