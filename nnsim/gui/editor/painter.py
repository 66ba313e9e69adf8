"""How nodes, links and the floor look."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from nnsim.gui.editor import geometry
from nnsim.gui.editor.node_text import NodeText, count_of
from nnsim.gui.shell.icons import icon, layer_icon
from nnsim.gui.shell.theme import colours, mix

RADIUS = 9.0
_LEGIBLE = 0.25  # screen pixels to one of the scene's
_FAR = 0.68  # below this zoom, a node's name takes the room of its icon
Align = Qt.AlignmentFlag


def paint_floor(painter: QPainter, area: QRectF, zoom: float) -> None:
    c = colours()
    painter.fillRect(area, QColor(c.canvas))
    step = 20 * 2 ** max(0, math.ceil(math.log2(0.8 / zoom)))
    columns = range(math.floor(area.left() / step), math.ceil(area.right() / step) + 1)
    rows = range(math.floor(area.top() / step), math.ceil(area.bottom() / step) + 1)
    painter.setPen(QPen(QColor(mix(c.canvas, c.outline, 0.8)), 1.6 / zoom))
    x, y = np.meshgrid(columns, rows)
    painter.drawPointsNp(x.ravel() * float(step), y.ravel() * float(step))


def paint_node(painter: QPainter, face: NodeText, ring: str | None, hovered: bool) -> None:
    """`ring` is the colour that marks the node as selected, or as a link's target."""
    c = colours()
    body = geometry.body(face)
    edge = c.danger if face.fault else c.faint if hovered or face.unused else c.outline
    _paint_body(painter, body, ring, edge, bool(face.unused))
    if face.feedback:
        painter.strokePath(geometry.feedback_path(), QPen(QColor(ring or c.faint), 1.5))

    painter.setOpacity(0.6 if face.unused else 1)
    far = _is_legible(painter) and painter.worldTransform().m11() < _FAR
    (_paint_far_header if far else _paint_header)(painter, face)
    painter.setOpacity(1)
    if not _is_legible(painter):
        return
    if face.note:
        painter.setFont(geometry.font())
        painter.setPen(QColor(c.danger if face.fault else c.muted))
        painter.drawText(geometry.note_box(face.note), Qt.TextFlag.TextWordWrap, face.note)
    elif face.has_picture:
        _line(
            painter, geometry.CAPTION, count_of(face.weights, "parameter"), c.muted, geometry.font()
        )

    radius = geometry.PORT_RADIUS + hovered
    painter.setPen(QPen(QColor(ring or (c.accent if hovered else c.faint)), 1.5))
    painter.setBrush(QColor(c.raised))
    if face.takes_input:
        painter.drawEllipse(geometry.IN_PORT, radius, radius)
    if face.gives_output:
        painter.drawEllipse(geometry.OUT_PORT, radius, radius)


def _is_legible(painter: QPainter) -> bool:
    """From far away, where a large graph is all in view, words and trim would only cost time."""
    return painter.deviceTransform().m11() >= _LEGIBLE


def _paint_body(painter: QPainter, body: QRectF, ring: str | None, edge: str, unused: bool) -> None:
    c = colours()
    if ring:
        _rounded(painter, body.adjusted(-4, -4, 4, 4), RADIUS + 4, _veiled(ring, 50))
    elif not unused and _is_legible(painter):
        for spread in (1, 2, 3):
            shadow = body.adjusted(-spread, 2 - spread, spread, spread + 1)
            _rounded(painter, shadow, RADIUS + spread, _veiled("#000000", 5))
    pen = QPen(QColor(ring or edge), 1.5 if ring else 1)
    if unused and not ring:
        pen.setDashPattern([4, 3])
    fill = QColor(mix(c.raised, c.canvas, 0.6 if unused else 0))
    _rounded(painter, body.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, fill, pen)


def _paint_header(painter: QPainter, face: NodeText) -> None:
    c = colours()
    if face.fault:
        tile, drawing = mix(c.raised, c.danger, 0.15), icon("warning", "danger")
    elif face.takes_input and face.gives_output:
        tile, drawing = mix(c.raised, c.accent, 0.16), layer_icon(face.kind)
    else:
        tile, drawing = c.accent, layer_icon(face.kind, "on_accent")
    _rounded(painter, geometry.BADGE, 7, QColor(tile))
    if not _is_legible(painter):
        return
    drawing.paint(painter, geometry.BADGE.adjusted(5, 5, -5, -5).toRect())
    title = geometry.TITLE if face.subtitle else geometry.TITLE.united(geometry.SUBTITLE)
    _line(painter, title, face.title, c.text, geometry.font(12, bold=True))
    _line(painter, geometry.SUBTITLE, face.subtitle, c.muted, geometry.font())


def _paint_far_header(painter: QPainter, face: NodeText) -> None:
    """In letters that stay large enough to read, as far as the node can hold them."""
    c, wanted = colours(), min(10 / painter.worldTransform().m11(), 22)
    title = c.danger if face.fault else c.text
    lines = [(face.title, title, True), (face.subtitle, c.muted, False)][: 1 + bool(face.subtitle)]
    box = QRectF(7, 3, geometry.WIDTH - 14, (geometry.HEADER - 5) / len(lines))
    for text, colour, bold in lines:
        width = QFontMetricsF(geometry.font(20, bold)).horizontalAdvance(text)
        size = max(min(wanted, 19.5 * box.width() / width), 15)
        _line(painter, box, text, colour, geometry.font(int(size), bold), Align.AlignHCenter)
        box.translate(0, box.height())


def paint_picture(painter: QPainter, box: QRectF, image: QImage | None, tiled: bool) -> None:
    c = colours()
    if image is None:
        _rounded(painter, box, 4, QColor(mix(c.raised, c.canvas, 0.7)))
        if _is_legible(painter):
            _line(painter, box, "not trained yet", c.muted, geometry.font(10), Align.AlignHCenter)
    elif tiled:
        size = QSizeF(image.size()).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), size)
        area.moveCenter(box.center())
        painter.drawImage(area, image)
    else:
        painter.drawImage(box, image)


def paint_link(
    painter: QPainter, path: QPainterPath, shape: str, box: QRectF, ring: str | None, unused: bool
) -> None:
    c = colours()
    if ring:
        painter.strokePath(path, QPen(_veiled(ring, 50), 9))
    style = Qt.PenStyle.DashLine if unused else Qt.PenStyle.SolidLine
    painter.strokePath(path, QPen(QColor(ring or c.faint), 2 if ring else 1.5, style))
    if shape and _is_legible(painter):
        _rounded(painter, box, 8, QColor(ring or c.panel), QPen(QColor(ring or c.outline), 1))
        painter.setFont(geometry.font(10))
        painter.setPen(QColor(c.on_accent if ring else c.muted))
        painter.drawText(box, Align.AlignCenter, shape)


def paint_band(painter: QPainter, box: QRectF) -> None:
    accent = colours().accent
    _rounded(painter, box, 2, _veiled(accent, 28), QPen(QColor(accent), 0))


def _rounded(
    painter: QPainter, box: QRectF, radius: float, fill: QColor, pen: QPen | None = None
) -> None:
    painter.setPen(pen or QPen(Qt.PenStyle.NoPen))
    painter.setBrush(fill)
    painter.drawRoundedRect(box, radius, radius)


def _line(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    font: QFont,
    align: Align = Align.AlignLeft,
) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, fitting)


def _veiled(colour: str, alpha: int) -> QColor:
    veiled = QColor(colour)
    veiled.setAlpha(alpha)
    return veiled
