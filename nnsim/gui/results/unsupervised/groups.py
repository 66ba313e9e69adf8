"""A map or a competitive layer: over the data, as a grid, and as a list of groups."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QComboBox, QWidget

from nnsim.data.dataset import Prepared
from nnsim.data.targets import plain_number
from nnsim.engine.network import Network
from nnsim.gui.plane.shading import class_colour
from nnsim.gui.results.unsupervised.page import Cloud, Page, Table, some_rows
from nnsim.gui.results.unsupervised.pictures import as_images
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import Card, label
from nnsim.gui.widgets.boxes import add
from nnsim.gui.widgets.controls import cards_side_by_side
from nnsim.project.inference.clusters import Groups, Trait, describe, distance_map, listing, traits
from nnsim.project.inference.reconstruction import findings, principal_components, reconstruct
from nnsim.tensors import MAIN_INPUT, Array, Rows

_DISTANCES, _SIZES, _PICTURES = "Distance to neighbours", "Number of examples", "Pictures"
_MOST_TRAITS = 40


class Grid(QWidget):
    """A colour or a picture for each neuron. The list of groups is the keyboard's way to choose."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Map of the neurons")
        self.fills: list[str | QImage | None] = []
        self.columns, self.marked = 1, -1

    def cell(self, unit: int) -> QRectF:
        rows = -(-len(self.fills) // self.columns)
        side = min((self.width() - 2) / self.columns, (self.height() - 2) / rows)
        left = (self.width() - side * self.columns) / 2
        row, column = divmod(unit, self.columns)
        return QRectF(left + column * side, 1 + row * side, side, side)

    def mark(self, unit: int) -> None:
        self.marked = unit
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for unit in range(len(self.fills)):
            if self.cell(unit).contains(event.position()):
                self.chosen.emit(unit)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            for unit, fill in enumerate(self.fills):
                box = self.cell(unit).adjusted(0.5, 0.5, -0.5, -0.5)
                if isinstance(fill, QImage):
                    painter.drawImage(box, fill)
                elif fill:
                    painter.fillRect(box, QColor(fill))
                else:
                    painter.fillRect(box, QColor(colours.window))
                    painter.setPen(QColor(colours.faint))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "·")
            if 0 <= self.marked < len(self.fills):
                painter.setPen(QPen(QColor(colours.text), 2))
                painter.drawRect(self.cell(self.marked))


class _Found(NamedTuple):
    rows: Rows
    points: Array
    places: Array  # of the neurons, among the points
    prototypes: Array
    shape: tuple[int, ...]  # of an input
    traits: list[Trait]
    groups: Groups | None  # not described while training


class GroupsPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self._found: _Found | None = None
        self.cloud, self.grid, self.table = Cloud(), Grid(), Table("Groups")
        self.cloud.name_axes("Principal component 1", "Principal component 2")
        self.colouring, self.key = QComboBox(), label(role="muted", wrap=True)
        self.colouring.setAccessibleName("Colour the map by")
        self.about = label(role="muted", wrap=True)
        over, grid, listed = Card("Neurons over the data"), Card(), Card("Groups")
        over.body.addWidget(self.cloud, 1)
        add(grid.body, self.colouring, (self.grid, 1), self.key)
        add(listed.body, self.about, (self.table, 1))
        cards_side_by_side(self, (over, 36), (grid, 26), (listed, 38))
        self.colouring.activated.connect(self._colour)
        self.grid.chosen.connect(self.table.selectRow)
        self.table.currentCellChanged.connect(self.grid.mark)

    def work_out(self, network: Network, prepared: Prepared, live: bool, judged: Network) -> _Found:
        examples, rows = prepared.encoded.examples, some_rows(prepared)
        inputs = reconstruct(network, examples, rows).inputs
        prototypes = network.weights[network.resolved.graph.output.id]["prototypes"]
        middle, axes = principal_components(inputs)
        columns, groups = traits(prepared.encoding, prepared.raw)[:_MOST_TRAITS], None
        if not live:
            (answer,) = findings(network, examples, np.arange(len(examples)))
            groups = describe(columns, answer.values, prototypes[..., 0].size)
        shape = examples.specs.inputs[MAIN_INPUT].shape
        points, places = (inputs - middle) @ axes, (prototypes - middle) @ axes
        return _Found(rows, points, places, prototypes, shape, columns, groups)

    def show_found(self, found: _Found) -> None:
        self._found = found
        self.cloud.show_points(found.points, found.rows, found.traits)
        self.cloud.show_neurons(found.places)
        names = [_PICTURES] * (len(found.shape) == 3) + [_DISTANCES] * (found.places.ndim == 3)
        names += [_SIZES, *(trait.name for trait in found.traits)]
        if names != [self.colouring.itemText(i) for i in range(self.colouring.count())]:
            self.colouring.clear()
            self.colouring.addItems(names)
        self._colour()
        if found.groups is None:
            self.about.setText("The groups are described when training ends or pauses.")
            self.table.show_rows([], [])
            return
        self.about.setText("One for each neuron, with the median or commonest of each column.")
        self.table.show_rows(*listing(found.traits, found.groups))

    def _colour(self) -> None:
        assert self._found is not None
        grid = self._found.prototypes.shape[:-1]
        self.grid.columns = grid[1] if len(grid) > 1 else int(np.ceil(grid[0] ** 0.5))
        self.grid.fills, key = self._fills(self._found)
        self.key.setText(key)
        self.grid.update()

    def _fills(self, found: _Found) -> tuple[list[str | QImage | None], str]:
        index = self.colouring.currentIndex() - self.colouring.count() + len(found.traits)
        view = self.colouring.currentText() if index < 0 else ""
        if view == _PICTURES:
            return [*as_images(found.prototypes, found.shape)], "What each neuron stands for."
        if view == _DISTANCES:
            return _shades(distance_map(found.prototypes).ravel()), "Strong ridges part clusters."
        if found.groups is None:
            return [None] * found.prototypes[..., 0].size, "Shown when training ends or pauses."
        values = found.groups.sizes if view else found.groups.values[index]
        if not view and found.traits[index].labels is not None:
            c = theme.colours()
            fills = [None if np.isnan(x) else class_colour(int(x), c).name() for x in values]
            return [*fills], "The commonest in each cell. Click one to see which."
        if np.isnan(values).all():
            return [None] * len(values), "This column is empty."
        low, high = (plain_number(float(end(values)), 4) for end in (np.nanmin, np.nanmax))
        return _shades(values), f"From {low} (faint) to {high} (strong)."


def _shades(values: Array) -> list[str | QImage | None]:
    colours = theme.colours()
    shares = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values) or 1)
    return [
        None if np.isnan(share) else theme.mix(colours.panel, colours.accent, 0.1 + 0.9 * share)
        for share in shares.tolist()
    ]
