"""Where the parts of nodes and links are. A node's position is its top left corner."""

from collections.abc import Iterable
from functools import cache, lru_cache, reduce

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainterPath, QPainterPathStroker

from nnsim.gui.editor.node_text import NodeText

WIDTH = 156.0
HEADER = 48.0
ROW = 140.0  # from one node to the next below it
GRID = 10.0
PORT_RADIUS = 4.5
LOOP = 14.0  # how far a feedback loop rises above its node

BADGE = QRectF(10, 10, 28, 28)
TITLE = QRectF(46, 8, WIDTH - 54, 17)
SUBTITLE = TITLE.translated(0, 16)
PICTURE = QRectF(10, HEADER, WIDTH - 20, 36)
CAPTION = QRectF(10, PICTURE.bottom() + 3, WIDTH - 20, 17)
IN_PORT = QPointF(0, HEADER / 2)
OUT_PORT = QPointF(WIDTH, HEADER / 2)


@cache
def font(pixels: int = 11, bold: bool = False) -> QFont:
    """Sized in pixels, like the boxes that it must fit in; zooming scales both."""
    sized = QFont()
    sized.setPixelSize(pixels)
    sized.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    sized.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return sized


def note_box(text: str) -> QRectF:
    room = QRectF(10, HEADER - 2, WIDTH - 20, ROW - HEADER - 6)
    needed = QFontMetricsF(font()).boundingRect(room, Qt.TextFlag.TextWordWrap, text)
    room.setHeight(needed.height())
    return room


def body(text: NodeText) -> QRectF:
    if text.note:
        return QRectF(0, 0, WIDTH, note_box(text.note).bottom() + 9)
    return QRectF(0, 0, WIDTH, CAPTION.bottom() + 4 if text.has_picture else HEADER)


def feedback_path() -> QPainterPath:
    """Out of the top of a node near its output, and back in near its input, with an arrowhead."""
    left, right, bend = 24, WIDTH - 24, 8
    path = QPainterPath(QPointF(right, 0))
    path.lineTo(right, bend - LOOP)
    path.quadTo(right, -LOOP, right - bend, -LOOP)
    path.lineTo(left + bend, -LOOP)
    path.quadTo(left, -LOOP, left, bend - LOOP)
    path.lineTo(left, -1)
    path.moveTo(left - 3.5, -5)
    path.lineTo(left, -1)
    path.lineTo(left + 3.5, -5)
    return path


def link_path(start: QPointF, end: QPointF, nodes: Iterable[QRectF] = ()) -> QPainterPath:
    """A curve from port to port. Where it would pass behind nodes, it goes round them."""
    path = QPainterPath(start)
    _curve_to(path, end)
    span = end.x() - start.x()
    if span < -WIDTH and abs(end.y() - start.y()) < HEADER:
        return _loop_back(start, end, min(start.y(), end.y()) - HEADER)
    if span < -WIDTH and end.y() - start.y() >= ROW:  # to the start of the next line
        return _loop_back(start, end, end.y() - HEADER / 2 - 16)
    if span < WIDTH:
        return path
    between = [box for box in nodes if start.x() < box.left() and box.right() < end.x()]
    blocking: list[QRectF] = []
    while more := [box for box in crossed(path, between) if box not in blocking]:
        blocking += more
        path = _detour(start, end, blocking)
    return path


def _detour(start: QPointF, end: QPointF, blocking: list[QRectF]) -> QPainterPath:
    block = reduce(QRectF.united, blocking)
    # Longer detours swing wider, so that nested ones stay apart.
    clearance = 12 + 14 * min(len(blocking), 6)
    tracks = block.top() - clearance, block.bottom() + clearance
    track = min(tracks, key=lambda y: abs(2 * y - start.y() - end.y()))
    path = QPainterPath(start)
    _curve_to(path, QPointF(block.left() + 4, track))
    path.lineTo(block.right() - 4, track)
    _curve_to(path, end)
    return path


def _loop_back(start: QPointF, end: QPointF, track: float) -> QPainterPath:
    path = QPainterPath(start)
    path.cubicTo(start.x() + 32, start.y(), start.x() + 32, track, start.x(), track)
    path.lineTo(end.x(), track)
    path.cubicTo(end.x() - 32, track, end.x() - 32, end.y(), end.x(), end.y())
    return path


def crossed(path: QPainterPath, areas: Iterable[QRectF]) -> list[QRectF]:
    """The areas that the line passes through. A path's own test counts what it encloses too."""
    line = QPainterPathStroker().createStroke(path)
    return [area for area in areas if line.intersects(area)]


def _curve_to(path: QPainterPath, end: QPointF) -> None:
    start = path.currentPosition()
    span = end.x() - start.x()
    reach = QPointF(max(span / 2, 24) if span >= 0 else min(24 - span / 2, 140), 0)
    path.cubicTo(start + reach, end - reach, end)


@lru_cache(256)
def _text_size(text: str) -> QSizeF:
    return QFontMetricsF(font(10)).size(0, text)


def wrapped(path: QPainterPath, shape: str) -> str:
    """A large picture's shape takes two lines where the link is too short for one."""
    fits = _text_size(shape).width() <= path.length() - 2 * PORT_RADIUS
    return shape if fits else "\n×".join(shape.rsplit("×", 1))


def pill(path: QPainterPath, text: str) -> QRectF:
    """The box, half way along a link, that shows its `wrapped` shape."""
    size = _text_size(text)
    box = QRectF(0, 0, max(size.width() + 10, 20), size.height() + 4)
    box.moveCenter(path.pointAtPercent(path.percentAtLength(path.length() / 2)))
    return box


def snapped(point: QPointF) -> tuple[float, float]:
    return round(point.x() / GRID) * GRID, round(point.y() / GRID) * GRID


def around(point: QPointF, reach: float) -> QRectF:
    return QRectF(point.x() - reach, point.y() - reach, 2 * reach, 2 * reach)
