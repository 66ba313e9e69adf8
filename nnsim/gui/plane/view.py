"""The decision plane with its controls. It follows the document only while it is in view."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QSpinBox, QStackedLayout, QWidget

from nnsim.data.columns.cells import spell_number
from nnsim.data.tables import points
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.targets import plain_number
from nnsim.engine.network import missing
from nnsim.errors import NnsimError
from nnsim.gui.datasets.guessing import Guesser
from nnsim.gui.document import Document, Loaded
from nnsim.gui.latest_job import JobStream
from nnsim.gui.plane.canvas import PlaneCanvas
from nnsim.gui.plane.scene import Scene, scene_of, table_of
from nnsim.gui.plane.tools import Chips, PatternButton
from nnsim.gui.widgets.basic import ElidedLabel, EmptyState
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.project.teaching import weight_editing
from nnsim.project.teaching.decision_plane import Axis, Plane, PlaneAnswers, numbers_of, side_for
from nnsim.tensors import Array

MOST_WORK = 5_000_000  # multiply-adds an example; past this, drawing would hold up the training
_UNTRAINED = "Press Train to see what it learns"


def applies(document: Document) -> bool:
    """Whether the data is a table with a number among its inputs, or an empty one to paint."""
    return table_of(document.loaded) is not None


class PlaneView(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._document, self._guesser = document, Guesser(document)
        self._loaded: Loaded | None = None  # what the scene was made from
        self.scene: Scene | None = None
        self._generated: tuple[str, int, object] = ("", 0, None)  # pattern, seed and cells
        self._planes: list[Plane] = []  # the last one, which only the stream's thread touches
        self._stream = JobStream(document.jobs, self)

        self.canvas, self.chips, self.caption = PlaneCanvas(), Chips(), ElidedLabel(role="muted")
        self.lines = QCheckBox("Lines")
        self.lines.setChecked(True)
        self.lines.setToolTip("Each first-layer neuron's dividing line, or its prototype")
        self.patterns = {name: PatternButton(name) for name in points.PATTERNS}
        self.count = _spin("Points to generate", 10, 2000, 50, 200, suffix=" points")
        self.noise = _spin("Noise", 0, 100, 5, 0, suffix="% noise")
        self.across, self.up, self.target = map(_choice, ("Across", "Up", "Target shown"))
        self._pages = QStackedLayout(self)
        self._arrange()

        for name, each in self.patterns.items():
            each.clicked.connect(lambda _=False, name=name: self._generate(name, fresh=True))
        for spin in (self.count, self.noise):
            spin.valueChanged.connect(self._generate_again)
        for choice in (self.across, self.up, self.target):
            choice.activated.connect(self._choose_axes)
        self.lines.toggled.connect(self._show_lines)
        self.chips.chosen.connect(self.canvas.use_brush)
        self.canvas.painted.connect(self._paint)
        self.canvas.erased.connect(self._erase)
        self._stream.arrived.connect(self._show_survey)
        self._stream.failed.connect(self._say)
        document.closing.connect(self._start_afresh)
        document.changed.connect(self._follow)
        document.weights_changed.connect(self._follow)

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The inputs that are drawn, and how far."""
        return self.scene.input_axes if self.scene else ()

    def minimumSizeHint(self) -> QSize:
        return QSize(310, 280)

    def sizeHint(self) -> QSize:
        return QSize(460, 420)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _arrange(self) -> None:
        top = hbox(self.chips, STRETCH, self.lines, spacing=6)
        strip = vbox(10, *self.patterns.values(), STRETCH, spacing=6)
        middle = hbox((self.canvas, 1), strip, spacing=6)
        choices = (self.across, 1), (self.up, 1), (self.target, 1)
        bottom = hbox(*choices, STRETCH, self.count, self.noise, spacing=6)
        page = QWidget()
        vbox(top, (middle, 1), bottom, self.caption, on=page, margins=(10, 6, 10, 6), spacing=3)
        words = "It needs a table with a number among its inputs."
        self._pages.addWidget(EmptyState("results", "No plane", words))
        self._pages.addWidget(page)

    def _start_afresh(self) -> None:
        self.scene = self._loaded = None
        self._generated = "", 0, None
        self._stream.forget()
        self.chips.choose(None)
        for choice in (self.across, self.up, self.target):
            choice.clear()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        if self._document.loaded is not self._loaded:
            self._set_scene()
        if self.scene is not None:
            self._ask(self.scene)

    def _choose_axes(self) -> None:
        if self.scene and self.across.currentText() == self.up.currentText():  # they change places
            self.across.setCurrentText(self.scene.axes[1].name)
            self.up.setCurrentText(self.scene.axes[0].name)
        self._loaded = None
        self._follow()

    def _set_scene(self) -> None:
        self._loaded, wanted = self._document.loaded, [self.across, self.up]
        names = [choice.currentText() for choice in wanted]
        scene = self.scene = scene_of(self._loaded, names, self.target.currentText(), self.scene)
        self._stream.forget()
        self._pages.setCurrentIndex(scene is not None)
        if scene is None:
            return
        self.canvas.show_scene(scene)
        for choice, axis in zip(wanted, scene.axes, strict=True):
            _offer(choice, scene.inputs, axis.name, len(scene.inputs) > 2)
        _offer(self.target, scene.targets, scene.target, len(scene.targets) > 1)
        self.chips.show_names(*_key(scene), scene.paintable)
        if not scene.paintable or not len(scene.places):
            self.chips.choose(0 if scene.paintable else None)
        for pattern in self.patterns.values():
            pattern.setVisible(scene.paintable)
        for spin in (self.count, self.noise):  # beside other points, they would seem to count those
            spin.setVisible(scene.paintable and bool(self._generated[0]))
        self._say("The other inputs are held at typical values." * bool(scene.held))

    def _say(self, words: str) -> None:
        self.caption.setText(words)
        self.caption.setVisible(bool(words))

    def _ask(self, scene: Scene) -> None:
        document, project = self._document, self._document.project
        resolved, weights, prepared = document.resolved, document.weights, document.prepared
        live = prepared if document.training else None
        encoding = live.encoding if live else weight_editing.encoding_of(project, prepared)
        untrained = bool(encoding and not resolved.fault and missing(resolved, weights))
        if document.loading:
            self._clear("")
        elif not isinstance(encoding, TableEncoding):
            self._clear("Paint two classes, or pick a pattern" * scene.paintable)
        elif resolved.fault:
            self._clear("The network has a fault: see the Network tab")
        elif resolved.work() > MOST_WORK:
            self._clear("This network is too large to draw")
        elif not {axis.name for axis in self.axes} <= {*numbers_of(encoding)} or (
            untrained and any(node.layer.samples for node in resolved.order)
        ):
            self._clear(_UNTRAINED)
        else:
            axes, side, planes = self.axes, side_for(resolved), self._planes
            self.canvas.hint = _UNTRAINED * untrained

            def work() -> PlaneAnswers:
                if not any(plane.suits(encoding, axes, side) for plane in planes):
                    planes[:] = [Plane(encoding, axes, side)]
                shown = weight_editing.current(project, resolved) if untrained else weights
                return planes[0].survey(resolved, shown)

            self._stream.offer(work)

    def _clear(self, hint: str) -> None:
        if self._planes or self._document.jobs.running:
            self._stream.forget()
        self.canvas.hint = hint
        self.canvas.show_survey(None)
        self.lines.hide()

    def _show_survey(self, survey: PlaneAnswers) -> None:
        self.canvas.show_survey(survey)
        self.lines.setText("Prototypes" if len(survey.prototypes) else "Lines")
        count = len(survey.lines) + len(survey.prototypes)
        self.lines.setVisible(len(self.axes) == 2 and count > 0)

    def _show_lines(self, shown: bool) -> None:
        self.canvas.with_lines = shown
        self.canvas.viewport().update()

    def _generate(self, pattern: str, fresh: bool) -> None:
        seed = self._generated[1] + fresh
        made = points.generated(pattern, self.count.value(), self.noise.value() / 100, seed)
        self._generated = pattern, seed, made.typed
        self._edit(f"Generate {pattern}", lambda old: made.changed(split=old.split))

    def _generate_again(self) -> None:
        """Points that were painted or typed since are not replaced unasked."""
        pattern, _, cells = self._generated
        if self.scene and self.scene.dataset.typed == cells:
            self._generate(pattern, fresh=False)

    def _paint(self, places: Array) -> None:
        scene, brush = self.scene, self.canvas.brush
        if scene is None or brush is None:
            return
        label = {scene.target: scene.classes[brush]} if brush < len(scene.classes) else {}
        new = [
            label | {axis.name: _cell(axis, v) for axis, v in zip(scene.axes, place, strict=True)}
            for place in places.tolist()
        ]
        self._edit("Paint points", partial(points.with_points, points=new))

    def _erase(self, rows: Collection[int]) -> None:
        self._edit("Erase points", partial(points.without_points, rows=rows))

    def _edit(self, text: str, change: Callable[[TableDataset], TableDataset]) -> None:
        scene = self.scene
        if scene is None or not scene.paintable or self._document.loading:
            return
        try:  # at once, so that the next stroke finds this one's points in place
            self._guesser.edit(text, lambda: change(scene.dataset), now=True)
        except NnsimError as error:
            self._say(str(error))


def _key(scene: Scene) -> tuple[Sequence[str], Sequence[int]]:
    """The names beside the colours, and which colours they are."""
    known = scene.truth[~np.isnan(scene.truth)]
    if scene.classes or not len(known):
        return scene.classes, range(len(scene.classes))
    if scene.curve:
        return ["Examples"], [1]
    return [f"{scene.target} {plain_number(v, 3)}" for v in (known.min(), known.max())], [0, 1]


def _cell(axis: Axis, value: float) -> str:
    """As exact as a pixel."""
    return spell_number(round(value, 3 - math.floor(math.log10(axis.high - axis.low))) + 0.0)


def _spin(name: str, low: int, high: int, step: int, value: int, suffix: str) -> QSpinBox:
    spin = QSpinBox(minimum=low, maximum=high, singleStep=step, value=value, suffix=suffix)
    spin.setFixedWidth(spin.fontMetrics().horizontalAdvance(f"{high}{suffix}") + 36)
    spin.setKeyboardTracking(False)
    spin.setAccessibleName(name)
    spin.setToolTip(f"{name}, for the patterns above")
    return spin


def _choice(name: str) -> QComboBox:
    choice = QComboBox(minimumContentsLength=8)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setAccessibleName(name)
    choice.setToolTip(name)
    return choice


def _offer(choice: QComboBox, names: Sequence[str], current: str, shown: bool) -> None:
    choice.clear()
    choice.addItems(names)
    choice.setCurrentText(current)
    choice.setVisible(shown)
