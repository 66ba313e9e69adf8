"""The Neurons tab: the diagram, with a neuron's inspector, the walk and the plane around it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSpinBox, QSplitter, QWidget

from nnsim.errors import NnsimError
from nnsim.gui.datasets.label_smoothing import explanations
from nnsim.gui.document import Document
from nnsim.gui.editor.figures import SignKey
from nnsim.gui.latest_job import JobStream
from nnsim.gui.neurons.diagram import Diagram
from nnsim.gui.neurons.inspector import NeuronInspector
from nnsim.gui.neurons.painter import Emphasis
from nnsim.gui.neurons.walk_bar import WalkBar
from nnsim.gui.neurons.watcher import Request, Sight, Watcher
from nnsim.gui.plane.view import PlaneView, applies
from nnsim.gui.results.model_view import EmptyReason, ModelView, data_absence
from nnsim.gui.training.control import TrainingControl
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import Banner, ElidedLabel, label
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.project.project import Project
from nnsim.project.teaching.weight_editing import WeightEditor, WeightIndex, can_resize, encoding_of
from nnsim.project.teaching.wiring import Unit
from nnsim.tensors import Array

_MOST_LIT = 200
_PLANE = 400  # its width, until the user drags it


class NeuronsView(ModelView):
    def __init__(self, document: Document, control: TrainingControl) -> None:
        super().__init__(document, "neurons")
        self._control, self._watcher = control, Watcher()
        self._stream = JobStream(document.jobs, self)
        self.sight: Sight | None = None
        self._asked: Request | None = None
        self.unit: Unit | None = None
        self._place: WeightIndex | None = None
        self._typed: Array | None = None  # inputs that take the place of the example's
        self._typed_over: object = None
        self._failure = ""
        self.diagram, self.inspector, self.walk_bar = Diagram(), NeuronInspector(), WalkBar()
        self.plane, self.banner = PlaneView(document), Banner()
        self.example = QSpinBox(minimum=1)
        self.example.setWrapping(True)
        self.example.setKeyboardTracking(False)
        self.example.setAccessibleName("Example")
        self._example_label, self.about = label("Example"), ElidedLabel(role="muted")
        self.softened = ElidedLabel(role="muted")
        self._make_actions()
        self._arrange()

        self._stream.arrived.connect(self._arrive)
        self._stream.failed.connect(self._fail)
        document.weights_changed.connect(self._follow_weights)
        document.opened.connect(self._start_afresh)
        self.example.valueChanged.connect(self._choose_example)
        self.diagram.chosen.connect(self._choose)
        self.diagram.activated.connect(self._activate)
        self.walk_bar.moved.connect(self._draw)
        self.walk_bar.apply.clicked.connect(self._apply_step)
        inspector = self.inspector
        self.diagram.typed.connect(inspector.edit)
        inspector.closed.connect(lambda: self._choose(None, None))
        inspector.place_chosen.connect(self._choose_place)
        inspector.input_entered.connect(self._type_input)
        inspector.weight_entered.connect(self._set_weight)
        inspector.freeze_asked.connect(self._freeze)
        inspector.cut_asked.connect(self._cut)

    def follow(self) -> EmptyReason | None:
        document, project, prepared = self.document, self.document.project, self.document.prepared
        self._show_plane()
        if document.loading and self.sight:
            return None  # painting a point reloads the data, and must not make the view blink
        encoding = encoding_of(project, prepared)
        if encoding is None or document.loading or document.resolved.fault:
            self._stream.forget()
            self.sight = None
            absence = None if encoding and not document.loading else data_absence(document)
            if applies(document) and not prepared:
                self._draw()
                self.about.setText("Paint points of two classes on the plane to see the neurons.")
                return None
            fault = f"{document.resolved.fault} Mend this in the Network tab."
            return absence or EmptyReason("The network has a fault", fault)
        if failure := self._failure:
            self._failure = ""
            return EmptyReason("The network cannot be shown", failure)
        count = len(prepared.encoded.examples) if prepared else 0
        self.example.blockSignals(True)
        self.example.setMaximum(max(count, 1))
        if isinstance(document.example, int):
            self.example.setValue(document.example + 1)
        self.example.blockSignals(False)
        for widget in (self.example, self._example_label):
            widget.setVisible(count > 0)
        self._ask()
        return None

    def _ask(self) -> None:
        document, project, resolved = self.document, self.document.project, self.document.resolved
        encoding = encoding_of(project, document.prepared)
        if encoding is None or document.loading or resolved.fault:
            return
        if self._typed_over != (resolved.data, id(document.example)):
            self._typed = None
        walking = self.walking.isChecked() and not self._is_running()
        shown = document.weights, document.example, self._typed, walking
        request = Request(project, resolved, encoding, document.prepared, *shown)
        idle = self.sight is not None and self.sight.request is self._asked
        self._asked = request
        if idle and self._watcher.is_quick(request):
            self._arrive(self._watcher.look(request))
        else:
            self._stream.offer(partial(self._watcher.look, request))

    def _is_running(self) -> bool:
        return self._control.worker is not None and not self._control.paused

    def _follow_weights(self) -> None:
        if self.contents.isVisible():
            self._ask()

    def _arrive(self, sight: Sight) -> None:
        self.sight, unit, columns = sight, self.unit, sight.seen.wiring.columns
        if unit and not (unit.column in columns and unit.number < columns[unit.column].size):
            self.unit = None
        self.about.setText(self._about(sight))
        if not self.walking.isChecked():
            self._draw()
            return
        self.walk_bar.show_walk(sight.walk, sight.problem or "Pause or stop training to walk.")
        if sight.walk and sight.walk.after and not self._is_for_training(sight.request):
            self.walk_bar.apply.setEnabled(False)
            self.walk_bar.remark.setText("This example is held out, so it is not learnt from.")

    def _fail(self, problem: str) -> None:
        self._failure, self.sight = problem, None
        self.refresh()

    def _is_for_training(self, request: Request) -> bool:
        prepared = request.prepared
        return bool(prepared and self.example.value() - 1 in prepared.parts.training)

    def _about(self, sight: Sight) -> str:
        request, project = sight.request, sight.request.project
        whose = "Initial weights."
        if self.document.training:
            whose = "Training."
        elif project.by_hand:
            whose = "Weights set by hand."
        elif run := project.current_run:
            same = run.checkpoint.model.graph.same_network(project.graph)
            whose = f"Weights of run {run.number}{'' if same else ', in a changed network'}."
        elif project.checkpoint:
            whose = "Trained weights."
        which = f"of {self.example.maximum():,}." if request.prepared else ""
        if request.typed is not None or not isinstance(request.example, int):
            which = f"{which} Showing your own inputs."
        return f"{which} {whose} Click a neuron or a connection.".strip()

    def _draw(self) -> None:
        seen = self.sight.seen if self.sight else None
        unit, overrides = self.unit, self.document.project.overrides
        walking, emphasis = self.walking.isChecked(), Emphasis()
        if walking and self.sight and self.sight.walk is self.walk_bar.walk:
            emphasis = self.walk_bar.emphasis()
        elif seen and unit:
            places = self.inspector.show_unit(seen, unit, self._place, overrides)
            lit = frozenset(places if len(places) <= _MOST_LIT else ())
            emphasis = Emphasis(unit, lit, self.inspector.place)
        self.inspector.setVisible(bool(seen and unit and not walking))
        self._show_plane()
        self.diagram.show_seen(seen, emphasis, overrides)
        why = explanations(self.document.prepared) if seen and seen.targets is not None else {}
        self.softened.setText(next(iter(why.values()), ""))
        self.softened.setVisible(bool(why))
        layer = self._layer_to_resize()
        self.add.setEnabled(layer is not None)
        self.remove.setEnabled(bool(unit and unit.column == layer))
        self._forget_button.setVisible(bool(overrides and self.document.project.dataset))

    def _layer_to_resize(self) -> str | None:
        """The chosen neuron's or, with none chosen, the first that can take another."""
        if self.sight is None:
            return None
        wiring = self.sight.seen.wiring
        ids = [node.id for node in wiring.resolved.order if can_resize(wiring.resolved, node.id)]
        chosen = self.unit and wiring.columns[self.unit.column].node
        return chosen if chosen in ids else next(iter(ids), None)

    def _choose(self, unit: Unit | None, place: WeightIndex | None) -> None:
        if self.walking.isChecked():
            if unit:
                self.walk_bar.go_to(unit)
            return
        self.unit, self._place = unit, place
        self._draw()
        self.diagram.setFocus()

    def _choose_place(self, place: WeightIndex | None) -> None:
        self._place = place
        self.diagram.show_chosen(place)

    def _activate(self) -> None:
        if self.walking.isChecked():
            self.walk_bar.next.trigger()
        elif self.unit:
            self.inspector.edit()

    def _choose_example(self, number: int) -> None:
        self.document.example, self._typed = number - 1, None
        self._ask()

    def _type_input(self, index: int, value: float) -> None:
        if self.sight:
            seen = self.sight.seen
            base = seen.values[seen.wiring.inputs[0]] if self._typed is None else self._typed
            self._typed = np.array(base, np.float32)
            self._typed[index] = value
            self._typed_over = seen.wiring.resolved.data, id(self.document.example)
            self._ask()

    def _edit(
        self, text: str, change: Callable[[WeightEditor], Project], merge: str | None = None
    ) -> None:
        """A run under way is ended and kept, and another goes on from the edited weights."""
        document, control = self.document, self._control
        if document.loading:
            return
        running = self._is_running()
        shown = self.sight and self.sight.request.project is document.project and self.sight
        live = shown.seen.weights if shown else document.weights if document.training else None
        try:
            change(WeightEditor(document.project, document.prepared, live))  # before a run is ended
            control.end_now()
            edited = change(WeightEditor(document.project, document.prepared, live))
        except NnsimError as error:
            self.banner.show_message(str(error), "warning")
            return
        self.banner.clear()
        document.edit(text, edited, merge)
        if running:
            control.go_on.trigger()

    def _edit_shown(
        self, text: str, change: Callable[[WeightEditor], Project], merge: str | None = None
    ) -> None:
        """The diagram lags a moment behind an edit or undo, which may have taken its part away."""
        shown, resolved = self.sight and self.sight.request.resolved, self.document.resolved
        if shown and shown.data == resolved.data and shown.graph.same_network(resolved.graph):
            self._edit(text, change, merge)

    def _set_weight(self, place: WeightIndex, value: float) -> None:
        self._edit_shown("Set a weight", lambda e: e.set(place, value), f"weight {place}")

    def _cut(self, place: WeightIndex) -> None:
        self._edit_shown("Cut a connection", lambda editing: editing.cut(place))

    def _freeze(self, place: WeightIndex, pinned: bool) -> None:
        text = f"{'Freeze' if pinned else 'Unfreeze'} a connection"
        self._edit_shown(text, lambda editing: editing.freeze(place, pinned))

    def _add_neuron(self) -> None:
        id, resolved = self._layer_to_resize(), self.document.resolved
        if id and id in resolved.specs and can_resize(resolved, id):
            self._edit("Add a neuron", lambda editing: editing.add_neuron(id))

    def _remove_neuron(self) -> None:
        if unit := self.unit:
            self._choose(None, None)
            self._edit_shown("Remove a neuron", lambda editing: editing.remove_neuron(*unit))

    def _apply_step(self) -> None:
        sight = self.sight
        fresh = sight and sight.request.project is self.document.project
        if sight and fresh and sight.walk and (after := sight.walk.after):
            self.walk_bar.apply.setEnabled(False)  # until the walk from the new weights arrives
            before = sight.seen.weights
            self._edit("One learning step", lambda e: e.step(before, after))

    def _toggle_walk(self) -> None:
        walking = self.walking.isChecked()
        if walking and self._is_running():
            self._control.pause.trigger()
        if walking:
            self._pass_over_zeros()
        self.unit, self.walk_bar.at = None, 0
        self.walk_bar.setVisible(walking)
        self.walk_bar.show_walk(None)
        self.diagram.setFocus()
        self._ask()

    def _pass_over_zeros(self) -> None:
        """On inputs that are all 0, nearly every number of a step is 0, which shows nothing."""
        seen = self.sight and self.sight.request is self._asked and self.sight.seen
        zeros = seen and not any(seen.values[key].any() for key in seen.wiring.inputs)
        if zeros and self._typed is None and self.example.isVisible():
            self.example.setValue(self.example.value() % self.example.maximum() + 1)

    def _show_plane(self) -> None:
        possible = applies(self.document)
        self.buttons[self.show_plane].setVisible(possible)
        # In a narrow view the inspector takes the plane's place, and leaves the diagram its room.
        depths = {c.depth for c in self.sight.seen.wiring.columns.values()} if self.sight else ()
        needed = 105 * len(depths) + self.inspector.width() + _PLANE
        room = self.inspector.isHidden() or self.width() >= needed
        self.plane.setVisible(possible and room and self.show_plane.isChecked())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_plane()

    def _start_afresh(self) -> None:
        self._stream.forget()
        self.sight, self._typed = None, None
        self.walking.setChecked(False)
        self.banner.clear()
        self._toggle_walk()

    def _make_actions(self) -> None:
        def new(text: str, act: Callable[[], None], icon: str, key: str, tip: str) -> QAction:
            self.addAction(made := action(self, text, act, icon, key, tip))
            made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            return made

        self.add = new("Add neuron", self._add_neuron, "plus", "Ins", "Add one to the layer")
        self.remove = new("Remove", self._remove_neuron, "trash", "Del", "Remove the chosen neuron")
        self.forget = new(
            "Forget my weights",
            lambda: self._edit("Forget the weights set by hand", WeightEditor.forget),
            "reset",
            "Shift+F9",
            "Unfreeze every connection, and let Train start from fresh weights again",
        )
        tip = "Follow one learning step on this example, number by number"
        self.walking = new("Walk through a step", self._toggle_walk, "step", "W", tip)
        self.show_plane = new("Plane", self._show_plane, "picture", "P", "Show the decision plane")
        for toggle in (self.walking, self.show_plane):
            toggle.setCheckable(True)
        self.show_plane.setChecked(True)
        self.diagram.addActions(self.inspector.actions_on_connection)

    def _arrange(self) -> None:
        actions = self.forget, self.add, self.remove, self.walking, self.show_plane
        self.buttons = {each: tool_button(each, with_text=True) for each in actions}
        self._forget_button = self.buttons[self.forget]
        about = self._example_label, self.example, (self.about, 1), SignKey()
        bar = hbox(*about, 6, *self.buttons.values(), margins=(12, 4, 10, 4), spacing=6)
        left, across = QWidget(), QSplitter(childrenCollapsible=False)
        hbox((self.diagram, 1), self.inspector, on=left, margins=0, spacing=0)
        across.addWidget(left)
        across.addWidget(self.plane)
        across.setStretchFactor(0, 1)
        across.setSizes([_PLANE, _PLANE])
        self.softened.setContentsMargins(12, 3, 10, 3)
        rows = bar, self.banner, (across, 1), self.softened, self.walk_bar
        vbox(*rows, on=self.contents, margins=0, spacing=0)
        for hidden in (self.inspector, self.softened, self.walk_bar, self._forget_button):
            hidden.hide()
        self.setFocusProxy(self.diagram)
