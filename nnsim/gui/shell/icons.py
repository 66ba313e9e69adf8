"""Line icons that take their colour from the theme each time they are drawn."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from nnsim.files import shipped
from nnsim.gui.shell.theme import colours

_clones: list[QIconEngine] = []  # Qt takes a clone over, but PySide would free it all the same


@cache
def icon(name: str, colour: str = "text") -> QIcon:
    """`resources/icons/<name>.svg` in one of the theme's colours, such as "on_accent"."""
    return QIcon(_Engine(_file(name).read_text(encoding="utf-8"), colour))


@cache
def layer_icon(kind: str, colour: str = "text") -> QIcon:
    """A layer's own icon, or the general one, so that a new layer need not bring a drawing."""
    name = f"layer-{kind}"
    return icon(name if _file(name).exists() else "layer", colour)


def _file(name: str) -> Path:
    return shipped("resources") / "icons" / f"{name}.svg"


@cache
def _renderer(drawing: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(drawing.replace("currentColor", colour).encode())


class _Engine(QIconEngine):
    def __init__(self, drawing: str, colour: str) -> None:
        super().__init__()
        self._drawing = drawing
        self._colour = colour

    def clone(self) -> QIconEngine:
        _clones.append(_Engine(self._drawing, self._colour))
        return _clones[-1]

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = getattr(colours(), "faint" if mode == QIcon.Mode.Disabled else self._colour)
        side = min(rect.width(), rect.height())
        square = QRectF(0, 0, side, side)
        square.moveCenter(QRectF(rect).center())
        _renderer(self._drawing, colour).render(painter, square)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        if pixmap.isNull():  # Qt asks even for a widget that has no room
            return pixmap
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
