"""Where each neuron and connection goes in a diagram of some size."""

from dataclasses import dataclass
from itertools import product

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF

from nnsim.project.teaching.weight_editing import WeightIndex
from nnsim.project.teaching.wiring import Bundle, Column, Unit, Wiring

HEADING = 38  # above each column
LINE = 15  # of text
TWO_LINES = 38  # the least pitch at which a value goes under its name
LEAST_PITCH, MOST_PITCH, MOST_RADIUS = 15, 84, 25
MOST_CIRCLES = 24  # in a column; more fold into a strip
MOST_WIRES = 300  # in a bundle; more fold into a heat map
BIAS_ROOM, STRIP, PICTURE = 24, 9, 36


@dataclass(frozen=True)
class Spot:
    """A column's place."""

    column: Column
    box: QRectF  # around its circles, or its strip
    band: QRectF  # all the room that it has
    heading: QRectF  # for two lines
    folded: bool

    @property
    def radius(self) -> float:
        return self.box.width() / 2

    @property
    def pitch(self) -> float:
        return self.box.height() / self.column.size

    def centre(self, number: int) -> QPointF:
        return QPointF(self.box.center().x(), self.box.top() + (number + 0.5) * self.pitch)


@dataclass(frozen=True)
class Wire:
    line: QLineF
    target: Unit
    place: WeightIndex | None  # None where a value is handed on as it is
    labelled: bool = False


class Geometry:
    def __init__(
        self, wiring: Wiring, size: QSizeF, left: float, right: float, lost: float = 0
    ) -> None:
        """`left` and `right` are kept free for the names of inputs and outputs.

        The neurons stay where they were before the width `lost` was taken, as far as they fit.
        """
        self.wiring, self.size = wiring, size
        self.spots: dict[str, Spot] = {}
        self.biases: dict[str, QPointF] = {}  # where the constant input of each column is
        self.wires: list[Wire] = []
        self.folded: list[Bundle] = []
        self.stacks: list[list[Column]] = []
        for depth in sorted({column.depth for column in wiring.columns.values()}):
            self.stacks.append([c for c in wiring.columns.values() if c.depth == depth])
        room = size.width() - left - right - 2 * MOST_RADIUS
        self.gap = max(min(room / max(len(self.stacks) - 1, 1), 340), 24)
        spare = max(room - self.gap * (len(self.stacks) - 1), 0)
        # Left of the middle, so that an inspector has room to open on the right.
        first = left + MOST_RADIUS + min(max((spare + lost) / 3, 0), spare)
        for index, stack in enumerate(self.stacks):
            self._place(stack, first + index * self.gap, odd=bool(index % 2))
        for bundle in wiring.bundles:
            self._connect(bundle)
        for spot in self.spots.values():
            self._add_bias(spot)

    def centre(self, unit: Unit) -> QPointF:
        return self.spots[unit.column].centre(unit.number)

    def is_picture(self, column: Column) -> bool:
        return self.wiring.resolved.specs[column.node].is_picture

    def unit_at(self, point: QPointF) -> Unit | None:
        for key, spot in self.spots.items():
            if spot.box.adjusted(-3, 0, 3, 0).contains(point):
                number = int((point.y() - spot.box.top()) / spot.pitch)
                unit = Unit(key, min(number, spot.column.size - 1))
                if spot.folded or QLineF(point, self.centre(unit)).length() <= spot.radius + 4:
                    return unit
        return None

    def wire_at(self, point: QPointF) -> Wire | None:
        wires = [wire for wire in self.wires if wire.place]
        nearest = min(wires, key=lambda wire: _distance(wire.line, point), default=None)
        return nearest if nearest and _distance(nearest.line, point) <= 5 else None

    def beside(self, unit: Unit, across: int, down: int) -> Unit:
        """The neuron that an arrow key leads to."""
        index = next(i for i, s in enumerate(self.stacks) if unit.column in (c.key for c in s))
        stack = self.stacks[min(max(index + across, 0), len(self.stacks) - 1)]
        if across:
            y = self.centre(unit).y()
            spots = [self.spots[column.key] for column in stack]
            spot = min(spots, key=lambda each: abs(each.box.center().y() - y))
            number = int((y - spot.box.top()) / spot.pitch)
            return Unit(spot.column.key, min(max(number, 0), spot.column.size - 1))
        keys, number = [column.key for column in stack], unit.number + down
        at = keys.index(unit.column)
        if number < 0 and at:
            return Unit(keys[at - 1], stack[at - 1].size - 1)
        if number >= stack[at].size and at + 1 < len(stack):
            return Unit(keys[at + 1], 0)
        return Unit(unit.column, min(max(number, 0), stack[at].size - 1))

    def _place(self, stack: list[Column], x: float, odd: bool) -> None:
        shares = [min(column.size, 12) + 1 for column in stack]
        free = max(self.size.height() - 10 - BIAS_ROOM - HEADING * len(stack), 20.0)
        # A few neurons in a tall view stay together, with their headings just above them.
        needed = (
            max(sum(column.size + 0.25 for column in each) for each in self.stacks) * MOST_PITCH
        )
        top, free = 4 + max(free - needed, 0) / 2, min(free, needed)
        for column, share in zip(stack, shares, strict=True):
            band = QRectF(x - self.gap / 2, top + HEADING, self.gap, free * share / sum(shares))
            pitch = min(band.height() / column.size, MOST_PITCH)
            picture = self.is_picture(column)
            folded = picture or column.size > MOST_CIRCLES or pitch < LEAST_PITCH
            radius = STRIP if folded else min(pitch * 0.43, MOST_RADIUS, self.gap * 0.3)
            box = QRectF(0, 0, 2 * radius, pitch * column.size)
            if picture:
                side = 2 * min(PICTURE, self.gap * 0.36, band.height() / 2)
                box = QRectF(0, 0, side, side)
            box.moveCenter(band.center())
            heading = QRectF(band.left() + 2, top + 4, self.gap - 4, 2 * LINE)
            if picture:
                heading.moveBottom(box.top() - 4)
            if picture and len(stack) == 1 and self.gap < 90:
                # Above and below by turns, so that each has the width of two columns.
                heading.adjust(-self.gap * 0.4, 0, self.gap * 0.4, 0)
                if odd:
                    heading.moveTop(box.bottom() + 4)
            self.spots[column.key] = Spot(column, box, band, heading, folded)
            top = band.bottom()

    def _connect(self, bundle: Bundle) -> None:
        source, target = self.spots[bundle.source], self.spots[bundle.target]
        sizes = source.column.size, target.column.size
        if source.folded or target.folded:
            self.folded.append(bundle)
        elif bundle.start is not None:
            for i in range(sizes[0]):
                self._wire(source.centre(i), source.radius, Unit(bundle.target, bundle.start + i))
        elif bundle.weights and sizes[0] * sizes[1] <= MOST_WIRES:
            few = source.pitch >= 26 if sizes[1] == 1 else max(sizes) <= 2 and target.pitch > 60
            for i, j in product(*map(range, sizes)):
                place = WeightIndex(target.column.node, bundle.weights, bundle.at(i, j))
                self._wire(source.centre(i), source.radius, Unit(bundle.target, j), place, few)
        else:
            self.folded.append(bundle)

    def _add_bias(self, spot: Spot) -> None:
        column = spot.column
        if column.bias and any(w.place and w.target.column == column.key for w in self.wires):
            sources = [self.spots[bundle.source] for bundle in self.wiring.into(column.key)]
            lowest = max(each.box.bottom() for each in (spot, *sources))
            y = min(lowest, spot.band.bottom()) + BIAS_ROOM / 2
            at = self.biases[column.key] = QPointF(spot.box.center().x() - self.gap * 0.55, y)
            for j in range(column.size):
                place = WeightIndex(column.node, column.bias, (j,))
                self._wire(at, 0, Unit(column.key, j), place, column.size <= 2)

    def _wire(
        self,
        start: QPointF,
        radius: float,
        to: Unit,
        place: WeightIndex | None = None,
        few: bool = False,
    ) -> None:
        end = self.centre(to) - QPointF(self.spots[to.column].radius, 0)
        line = QLineF(start + QPointF(radius, 0), end)
        self.wires.append(Wire(line, to, place, few and self.gap >= 110))


def _distance(line: QLineF, point: QPointF) -> float:
    along = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1()) / (line.length() ** 2 or 1)
    return QLineF(line.pointAt(min(max(along, 0), 1)), point).length()
