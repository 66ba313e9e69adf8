"""Drawing the diagram: colour for sign, width for size, and fill for activation."""

from dataclasses import dataclass, field
from functools import cache
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFontMetrics,
    QImage,
    QPainter,
    QPen,
    QPolygonF,
    QTransform,
)

from nnsim.engine.layers.conv import tiles
from nnsim.engine.overrides import NO_OVERRIDES, WeightOverrides
from nnsim.gui.editor.geometry import font
from nnsim.gui.neurons.geometry import LINE, TWO_LINES, Geometry, Spot, Wire
from nnsim.gui.shell.theme import colours, mix
from nnsim.gui.widgets.heatmap import heat_map
from nnsim.gui.widgets.painting import rounded_box, text_line
from nnsim.project.teaching.backprop_walk import number
from nnsim.project.teaching.neuron_values import MAP_SIDE, NeuronValues
from nnsim.project.teaching.weight_editing import WeightIndex, is_pinned
from nnsim.project.teaching.wiring import Bundle, Unit
from nnsim.tensors import Array

Align = Qt.AlignmentFlag
NAME_WIDTH = 130
_SHADES = 32
_CELLS = 128  # of a folded bundle, each way


@dataclass(frozen=True)
class Emphasis:
    unit: Unit | None = None
    places: frozenset[WeightIndex] = frozenset()  # lit; if there are any, the others are dimmed
    chosen: WeightIndex | None = None
    blank: frozenset[Unit] = frozenset()  # not reached yet in a walk
    deltas: dict[Unit, float] = field(default_factory=dict)
    walking: bool = False


def short(value: float) -> str:
    text = f"{value:.2f}".rstrip("0").rstrip(".") if abs(value) < 10 else f"{value:.3g}"
    return "0" if text == "-0" else text.replace("-", "−")


def weight_of(seen: NeuronValues, wire: Wire, place: WeightIndex) -> tuple[str, float]:
    """What it is called, and its value. A threshold is the weight of an input of −1."""
    value = place.of(seen.weights)
    if len(place.at) > 1:
        return "Weight", value
    return ("Threshold", -value) if seen.wiring.has_threshold(wire.target) else ("Bias", value)


@cache
def _mixed(base: str, other: str, shade: int) -> QColor:
    return QColor(mix(base, other, shade / _SHADES))


def _signed(base: str, value: float, share: float) -> QColor:
    c = colours()
    return _mixed(base, c.negative if value < 0 else c.positive, round(min(share, 1) * _SHADES))


def _limit(values: Array, least: float = 1.0) -> float:
    largest = float(np.abs(values).max(initial=least))
    return largest if np.isfinite(largest) else least


class Drawing:
    def __init__(
        self,
        painter: QPainter,
        geometry: Geometry,
        seen: NeuronValues,
        emphasis: Emphasis,
        overrides: WeightOverrides = NO_OVERRIDES,
    ) -> None:
        self._p, self._geometry, self._seen = painter, geometry, seen
        self._emphasis, self._overrides, self._c = emphasis, overrides, colours()

    def draw(self) -> None:
        geometry, emphasis = self._geometry, self._emphasis
        self._p.setRenderHint(QPainter.RenderHint.Antialiasing)
        for bundle in geometry.folded:
            self._band(bundle)
        for bundle in geometry.folded:
            self._matrix(bundle)
        self._loops()
        arrays = {(w.place.node, w.place.name) for w in geometry.wires if w.place}
        limit = max((_limit(self._seen.weights[id][name], 1.5) for id, name in arrays), default=1)
        lit = [wire for wire in geometry.wires if wire.place in emphasis.places]
        for wire in geometry.wires:
            if wire.place not in emphasis.places:
                self._wire(wire, limit, dimmed=bool(lit))
        for wire in lit:
            self._wire(wire, limit, dimmed=False)
        for key, at in geometry.biases.items():
            constant = "−1" if self._seen.wiring.has_threshold(Unit(key, 0)) else "1"
            self._chip(at, constant, self._c.muted, 18)
        for spot in geometry.spots.values():
            self._heading(spot)
            (self._strip if spot.folded else self._circles)(spot)
        for wire in geometry.wires:
            roomy = wire.place in emphasis.places and len(lit) <= 12 and geometry.gap >= 90
            if wire.place and (roomy or (wire.labelled and not lit and not emphasis.walking)):
                self._weight(wire, wire.place)
        for unit in {emphasis.unit, *emphasis.deltas} - {None}:
            self._tag(cast(Unit, unit))

    def _tag(self, unit: Unit) -> None:
        """A lit neuron's name and its value or delta, on the side that has no lit connections."""
        emphasis, wiring = self._emphasis, self._seen.wiring
        spot, name = self._geometry.spots[unit.column], wiring.name(unit)
        is_named = not spot.folded and unit.column in (wiring.output, *wiring.inputs)
        words = "" if is_named else name
        if unit in emphasis.deltas:
            words = f"{words}  δ {number(emphasis.deltas[unit])}".strip()
        elif words and unit not in emphasis.blank:
            words = f"{name} = {number(self._seen.value(unit))}"
        if not words or (unit != emphasis.unit and spot.pitch < 18):
            return
        self._p.setFont(font(11))
        across = spot.radius + 11 + self._p.fontMetrics().horizontalAdvance(words) / 2
        onward = unit == emphasis.unit and all(p.node != spot.column.node for p in emphasis.places)
        by = QPointF(-across if onward and emphasis.places else across, 0)
        if unit.column == wiring.output:
            by = QPointF(0, spot.radius + 15) if spot.pitch > 70 else QPointF(-across, 0)
        self._chip(spot.centre(unit.number) + by, words, self._c.text)

    def _text(self, box: QRectF, align: Align, text: str, colour: str, bold: bool = False) -> None:
        text_line(self._p, box, text, colour, font(11, bold), align)

    def _chip(self, at: QPointF, text: str, colour: str, height: int = 16) -> None:
        p = self._p
        p.setFont(font(11))
        box = QRectF(0, 0, max(p.fontMetrics().horizontalAdvance(text) + 10, height), height)
        box.moveCenter(at)
        rounded_box(p, box, 4, self._c.raised, QPen(QColor(self._c.outline)))
        self._text(box, Align.AlignHCenter, text, colour)

    def _wire(self, wire: Wire, limit: float, dimmed: bool) -> None:
        p, c, place = self._p, self._c, wire.place
        value = weight_of(self._seen, wire, place)[1] if place else 0
        pinned = place is not None and is_pinned(self._overrides, self._seen.weights, place)
        lit = place in self._emphasis.places
        size = min(abs(value) / limit, 1) if np.isfinite(value) else 0
        strength = 1 if lit else (0.38 + 0.8 * size**0.7) * (0.25 if dimmed else 1)
        plain = QColor(c.outline if dimmed else c.faint)
        pen = QPen(_signed(c.canvas, value, strength) if size else plain, 1 + 4.5 * size**1.2)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if lit and not size:
            pen.setColor(QColor(c.muted))
        if pen.widthF() < 1.3 and not lit:
            pen.setWidth(0)  # a hairline, which is many times quicker to draw
        if place and place == self._emphasis.chosen:
            p.setPen(QPen(_mixed(c.canvas, c.accent, 10), pen.widthF() + 7))
            p.drawLine(wire.line)
        if pinned:
            pen.setDashPattern([3, 1.5] if value else [1, 5])
            pen.setColor(pen.color() if value or dimmed else QColor(c.muted))
        p.setPen(pen)
        p.drawLine(wire.line)

    def _weight(self, wire: Wire, place: WeightIndex) -> None:
        seen = self._seen
        what, value = weight_of(seen, wire, place)
        text = f"threshold {short(value)}" if what == "Threshold" else short(value)
        if not value and is_pinned(self._overrides, seen.weights, place):
            text = "cut"
        # Short of the middle, where connections cross; but a lone bias has room.
        lone = what != "Weight" and seen.wiring.columns[wire.target.column].size == 1
        along = 0.42 if lone else 0.27
        self._chip(wire.line.pointAt(along), text, self._c.text)

    def _band(self, bundle: Bundle) -> None:
        p, c = self._p, self._c
        source, target = (self._geometry.spots[key] for key in (bundle.source, bundle.target))
        a, b = source.box.adjusted(0, 0, 3, 0), target.box.adjusted(-3, 0, 0, 0)
        p.setPen(Qt.PenStyle.NoPen)
        p.setBrush(_mixed(c.canvas, c.muted, 3))
        p.drawPolygon(QPolygonF([a.topRight(), b.topLeft(), b.bottomLeft(), a.bottomRight()]))

    def _matrix(self, bundle: Bundle) -> None:
        """A folded bundle's weights or, failing a table of those, the layer's own picture."""
        source, target = (self._geometry.spots[key] for key in (bundle.source, bundle.target))
        a, b, c = source.box, target.box, self._c
        within = source.column.node == target.column.node
        if within and not (bundle.weights or source.column.is_context):
            return
        node = self._seen.wiring.resolved.graph.node(target.column.node)
        own = self._seen.weights.get(node.id, {})
        name = bundle.weights or ("feedback" if source.column.is_context else "weights")
        name = name if name in own and own[name].ndim == 2 else ""
        picture = own[name] if name else node.layer.picture(own) if own else None
        width = min(b.left() - a.right() - 26, self._geometry.gap * 0.6, 150)
        if picture is None or picture.ndim != 2 or width < 12:
            return
        tiled = node.layer.tiled and not name
        height = width * len(picture) / picture.shape[1] if tiled else (a.height() + b.height()) / 2
        if shared := len(self._seen.wiring.into(bundle.target)) > 1:
            height = a.height()
        box = QRectF(0, 0, width, height if tiled else min(max(height * 0.6, 24), 220))
        forks = sum(each.source == bundle.source for each in self._seen.wiring.bundles) > 1
        y = a.center().y() if shared and not forks else (a.center().y() + b.center().y()) / 2
        box.moveCenter(QPointF((a.right() + b.left()) / 2, y))
        some = picture[:: -(-len(picture) // _CELLS), :: -(-picture.shape[1] // _CELLS)]
        self._image(box, heat_map(picture if tiled else some, gaps=tiled))
        if not tiled and width > 60:
            words = "{:,} × {:,}".format(*picture.shape)
            under = QRectF(box.left() - 10, box.bottom() + 2, width + 20, 16)
            self._text(under, Align.AlignHCenter, words, c.muted)

    def _image(self, box: QRectF, image: QImage) -> None:
        p = self._p
        p.drawImage(box, image)
        p.setPen(QColor(self._c.outline))
        p.setBrush(Qt.BrushStyle.NoBrush)
        p.drawRect(box)

    def _loops(self) -> None:
        """From a layer back to its context units, which copy it for the next step."""
        for spot in self._geometry.spots.values():
            if spot.column.is_context:
                start = self._geometry.spots[spot.column.node].box
                end, y = spot.box, max(spot.band.bottom(), start.bottom()) + 26
                x, to = start.center().x(), QPointF(end.center().x(), end.bottom() + 1)
                self._p.setPen(QPen(QColor(self._c.muted), 1, Qt.PenStyle.DashLine))
                corners = [QPointF(x, start.bottom()), QPointF(x, y), QPointF(to.x(), y), to]
                self._p.drawPolyline(corners)
                self._p.setPen(QPen(QColor(self._c.muted), 1))
                self._p.drawPolyline([to + QPointF(-4, 6), to, to + QPointF(4, 6)])
                words = QRectF(to.x() + 6, y - 16, x - to.x(), 15)
                self._text(words, Align.AlignLeft, "copied", self._c.muted)

    def _heading(self, spot: Spot) -> None:
        column, wiring = spot.column, self._seen.wiring
        function = wiring.function(Unit(column.key, 0))
        spec = wiring.resolved.specs[column.node]
        size = str(spec) if spec.is_picture else f"{column.size:,}"
        about = f"{size} × {function[0].title}" if function and not spec.is_picture else size
        if column.last_step:
            about = f"{about}, last step"
        box = spot.heading.adjusted(0, 0, 0, -LINE)
        if QFontMetrics(font(11)).horizontalAdvance(about) > box.width():
            about = size
        self._text(box, Align.AlignHCenter, column.title, self._c.text, bold=True)
        self._text(box.translated(0, 14), Align.AlignHCenter, about, self._c.muted)

    def _strip(self, spot: Spot) -> None:
        p, column, box = self._p, spot.column, spot.box
        values, unit = self._seen.values[column.key], self._emphasis.unit
        if self._geometry.is_picture(column):
            shape = self._seen.wiring.resolved.specs[column.node].shape
            maps = np.moveaxis(values.reshape(shape), -1, 0)
            grid = maps.mean(axis=0)
            if len(maps) > 3:
                grid = np.vstack([tiles(maps[:2]), tiles(maps[2:4])])
            self._image(box, heat_map(grid, gaps=True))
            if unit and unit.column == column.key:
                p.setPen(QPen(QColor(self._c.accent), 2))
                p.drawRect(box)
            return
        # The largest of each stretch, so that no active neuron falls between two pixels.
        each = -(-len(values) // max(int(box.height()), 1))
        stretches = np.pad(values, (0, -len(values) % each)).reshape(-1, each)
        largest = np.take_along_axis(stretches, np.abs(stretches).argmax(1)[:, None], 1)
        self._image(box, heat_map(largest, _limit(values)))
        if unit and unit.column == column.key:
            p.setPen(QPen(QColor(self._c.accent), 2))
            at, reach = spot.centre(unit.number), max(spot.pitch / 2, 2)
            p.drawRect(QRectF(box.left() - 3, at.y() - reach, box.width() + 6, 2 * reach))

    def _circles(self, spot: Spot) -> None:
        p, c, seen, key = self._p, self._c, self._seen, spot.column.key
        values, radius = np.nan_to_num(seen.values[key]), spot.radius
        limit, maps = _limit(values), seen.maps.get(key) if radius >= 9 else None
        responses = None
        if maps is not None:
            if key == seen.wiring.output and 0 <= maps.min() <= maps.max() <= 1:
                maps = 2 * maps - 1  # no and yes, in the colours that they have on the plane
            responses = QBrush(heat_map(maps.reshape(-1, MAP_SIDE), _limit(maps, 0.25)))
        for index, value in enumerate(values.tolist()):
            unit, at = Unit(key, index), spot.centre(index)
            known = unit not in self._emphasis.blank
            share = abs(value) / limit * known
            if unit == self._emphasis.unit:
                p.setPen(QPen(QColor(c.accent), 2.5))
                p.setBrush(QColor(c.canvas))
                p.drawEllipse(at, radius + 3.5, radius + 3.5)
            style = Qt.PenStyle.DashLine if spot.column.is_context else Qt.PenStyle.SolidLine
            p.setPen(QPen(QColor(c.muted), 1, style))
            p.setBrush(_signed(c.raised, value, share))
            p.drawEllipse(at, radius, radius)
            if responses is not None and known:
                inner = radius - max(radius * 0.2, 3)
                scale = 2 * inner / MAP_SIDE
                top = at.y() - inner * (1 + 2 * index)
                responses.setTransform(QTransform(scale, 0, 0, scale, at.x() - inner, top))
                p.setPen(QPen(QColor(c.raised), 1))
                p.setBrush(responses)
                p.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                p.drawEllipse(at, inner, inner)
                p.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            inside = known and responses is None and radius >= 16
            if inside:
                box = QRectF(at.x() - radius - 4, at.y() - 8, 2 * radius + 8, 16)
                ink = c.panel if share > 0.7 else c.text
                self._text(box, Align.AlignHCenter, short(value), ink, bold=True)
            self._name(spot, unit, short(value) if known and not inside else "")

    def _name(self, spot: Spot, unit: Unit, value: str) -> None:
        wiring, at, c = self._seen.wiring, spot.centre(unit.number), self._c
        name, reach = wiring.name(unit), spot.radius + 9
        if unit.column == wiring.output:
            target = np.nan if self._seen.targets is None else self._seen.targets[unit.number]
            wanted = "" if np.isnan(target) else f"target {short(target)}"
            value = ", ".join(filter(None, [value, wanted]))
            left, width = at.x() + reach, self._geometry.size.width()
            box, align = QRectF(left, 0, width - left - 4, 15), Align.AlignLeft
        elif unit.column in wiring.inputs:
            box, align = QRectF(4, 0, at.x() - reach - 4, 15), Align.AlignRight
        else:
            return
        if value and spot.pitch >= TWO_LINES:
            self._text(box.translated(0, at.y() - 15), align, name, c.text, bold=True)
            self._text(box.translated(0, at.y()), align, value, c.muted)
        else:
            box.translate(0, at.y() - LINE / 2)
            advance = QFontMetrics(font(11, bold=True)).horizontalAdvance
            if align == Align.AlignLeft:
                named, rest = box, box.adjusted(advance(f"{name}  "), 0, 0, 0)
            else:
                named = box.adjusted(0, 0, -advance(value), 0).translated(-4 * bool(value), 0)
                rest = box
            self._text(named, align, name, c.text, bold=True)
            self._text(rest, align, value, c.muted)
