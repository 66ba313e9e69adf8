"""How nodes, links and the floor look."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from nnsim.gui.editor import geometry
from nnsim.gui.editor.node_text import NodeText
from nnsim.gui.shell.icons import icon, layer_icon
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.basic import count_of
from nnsim.gui.widgets.painting import rounded_box, text_line, translucent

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


def paint_node(painter: QPainter, node: NodeText, ring: str | None, hovered: bool) -> None:
    """`ring` is the colour that marks the node as selected, or as a link's target."""
    c = colours()
    body = geometry.body(node)
    edge = c.danger if node.fault else c.faint if hovered or node.unused else c.outline
    _paint_body(painter, body, ring, edge, bool(node.unused))
    if node.feedback:
        painter.strokePath(geometry.feedback_path(), QPen(QColor(ring or c.faint), 1.5))

    painter.setOpacity(0.6 if node.unused else 1)
    far = _is_legible(painter) and painter.worldTransform().m11() < _FAR
    (_paint_far_header if far else _paint_header)(painter, node)
    painter.setOpacity(1)
    if not _is_legible(painter):
        return
    if node.note:
        painter.setFont(geometry.font())
        painter.setPen(QColor(c.danger if node.fault else c.muted))
        painter.drawText(geometry.note_box(node.note), Qt.TextFlag.TextWordWrap, node.note)
    elif node.has_picture:
        count = count_of(node.weights, "parameter")
        text_line(painter, geometry.CAPTION, count, c.muted, geometry.font())

    radius = geometry.PORT_RADIUS + hovered
    painter.setPen(QPen(QColor(ring or (c.accent if hovered else c.faint)), 1.5))
    painter.setBrush(QColor(c.raised))
    if node.takes_input:
        painter.drawEllipse(geometry.IN_PORT, radius, radius)
    if node.gives_output:
        painter.drawEllipse(geometry.OUT_PORT, radius, radius)


def _is_legible(painter: QPainter) -> bool:
    """From far away, where a large graph is all in view, words and trim would only cost time."""
    return painter.deviceTransform().m11() >= _LEGIBLE


def _paint_body(painter: QPainter, body: QRectF, ring: str | None, edge: str, unused: bool) -> None:
    c = colours()
    if ring:
        rounded_box(painter, body.adjusted(-4, -4, 4, 4), RADIUS + 4, translucent(ring, 50))
    elif not unused and _is_legible(painter):
        for blur in (1, 2, 3):
            shadow = body.adjusted(-blur, 2 - blur, blur, blur + 1)
            rounded_box(painter, shadow, RADIUS + blur, translucent("#000000", 5))
    pen = QPen(QColor(ring or edge), 1.5 if ring else 1)
    if unused and not ring:
        pen.setDashPattern([4, 3])
    fill = QColor(mix(c.raised, c.canvas, 0.6 if unused else 0))
    rounded_box(painter, body.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, fill, pen)


def _paint_header(painter: QPainter, node: NodeText) -> None:
    c = colours()
    if node.fault:
        tile, drawing = mix(c.raised, c.danger, 0.15), icon("warning", "danger")
    elif node.takes_input and node.gives_output:
        tile, drawing = mix(c.raised, c.accent, 0.16), layer_icon(node.kind)
    else:
        tile, drawing = c.accent, layer_icon(node.kind, "on_accent")
    rounded_box(painter, geometry.BADGE, 7, tile)
    if not _is_legible(painter):
        return
    drawing.paint(painter, geometry.BADGE.adjusted(5, 5, -5, -5).toRect())
    title = geometry.TITLE if node.subtitle else geometry.TITLE.united(geometry.SUBTITLE)
    text_line(painter, title, node.title, c.text, geometry.font(12, bold=True))
    text_line(painter, geometry.SUBTITLE, node.subtitle, c.muted, geometry.font())


def _paint_far_header(painter: QPainter, node: NodeText) -> None:
    """In letters that stay large enough to read, as far as the node can hold them."""
    c, wanted = colours(), min(10 / painter.worldTransform().m11(), 22)
    title = c.danger if node.fault else c.text
    lines = [(node.title, title, True), (node.subtitle, c.muted, False)][: 1 + bool(node.subtitle)]
    box = QRectF(7, 3, geometry.WIDTH - 14, (geometry.HEADER - 5) / len(lines))
    for text, colour, bold in lines:
        width = QFontMetricsF(geometry.font(20, bold)).horizontalAdvance(text)
        size = max(min(wanted, 19.5 * box.width() / width), 15)
        text_line(painter, box, text, colour, geometry.font(int(size), bold), Align.AlignHCenter)
        box.translate(0, box.height())


def paint_picture(painter: QPainter, box: QRectF, image: QImage | None, tiled: bool) -> None:
    c = colours()
    if image is None:
        rounded_box(painter, box, 4, mix(c.raised, c.canvas, 0.7))
        if _is_legible(painter):
            font = geometry.font(10)
            text_line(painter, box, "not trained yet", c.muted, font, Align.AlignHCenter)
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
        painter.strokePath(path, QPen(translucent(ring, 50), 9))
    style = Qt.PenStyle.DashLine if unused else Qt.PenStyle.SolidLine
    painter.strokePath(path, QPen(QColor(ring or c.faint), 2 if ring else 1.5, style))
    if shape and _is_legible(painter):
        rounded_box(painter, box, 8, ring or c.panel, QPen(QColor(ring or c.outline), 1))
        painter.setFont(geometry.font(10))
        painter.setPen(QColor(c.on_accent if ring else c.muted))
        painter.drawText(box, Align.AlignCenter, shape)


def paint_band(painter: QPainter, box: QRectF) -> None:
    accent = colours().accent
    rounded_box(painter, box, 2, translucent(accent, 28), QPen(QColor(accent), 0))
