"""The panel that shows and edits what is selected, or sums up the network."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.graph import Link, Node
from nnsim.engine.network import Weights
from nnsim.gui.editor.activations import ActivationsView
from nnsim.gui.editor.figures import Curve, SignKey, WeightPicture
from nnsim.gui.editor.node_text import description, weight_sample
from nnsim.gui.editor.scene import Scene
from nnsim.gui.shell.icons import icon, layer_icon
from nnsim.gui.widgets.basic import Banner, ElidedLabel, IconLabel, count_of, label
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.settings_form import SettingsForm

NEXT_STEPS = (
    "Drag a layer from the left onto a link to insert it.\n\n"
    "Click a layer to change its settings.\n\n"
    "Drag from the dot on a layer's edge to another layer to link the two. "
    "Concatenate and Add join branches.\n\n"
    "To start from nothing, choose Edit > Clear the network."
)


class Inspector(QFrame):
    edited = Signal(str, object)  # a node's id, and its new layer

    def __init__(self, scene: Scene, activity: ActivationsView) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._scene, self.activity = scene, activity
        self._node: Node | None = None
        self._icon = IconLabel(icon("network"), 18)
        self.title = label(role="heading")
        self.detail = ElidedLabel(role="muted")
        self.detail.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.flow = label(role="muted", wrap=True)  # what goes in, and what comes out
        self.note = Banner(closable=False)
        names: dict[str, str] = {name: function.title for name, function in ACTIVATIONS.items()}
        self.form = SettingsForm(names={"auto": "Auto", **names})
        self.form.edited.connect(self._edited)
        self.curve = Curve()
        self.count = label()
        self.count.setToolTip("Parameters are the numbers that training sets: weights and biases.")
        self._key = SignKey()
        self.picture = WeightPicture()
        self.words = label(role="muted", wrap=True)
        self._arrange()

    def _arrange(self) -> None:
        heading = hbox(self._icon, self.title, (self.detail, 1))
        about = self.flow, self.note, self.activity, self.form, self.curve
        weights = hbox((self.count, 1), self._key), self.picture
        contents = QWidget()
        vbox(heading, *about, *weights, self.words, STRETCH, on=contents, margins=14, spacing=10)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(contents)
        vbox(scroller, on=self, margins=0)

    def refresh(self) -> None:
        scene = self._scene
        part = scene.only_selected
        before, self._node = self._node, scene.graph.node(part) if isinstance(part, str) else None
        if before and (self._node is None or self._node.id != before.id):
            self.form.discard_typing()
        if self._node:
            self._show_layer(self._node)
            return
        for widget in (self.form, self.curve, self._key, self.picture):
            widget.hide()
        self._icon.set_icon(icon("network"))
        self.count.setVisible(not scene.selection)
        self.note.show_message("" if scene.selection else scene.resolved.fault or "", "error")
        if isinstance(part, Link):
            self._show_link(part)
        elif scene.selection:
            counts = ((len(scene.selected_nodes), "layer"), (len(scene.selected_links), "link"))
            detail = ", ".join(count_of(number, noun) for number, noun in counts if number)
            self._say("Selection", "Move, copy or delete them together.", detail)
        else:
            hidden = sum(node.layer.place == "hidden" for node in scene.resolved.order)
            self._say("Network", NEXT_STEPS, count_of(hidden, "hidden layer"))
            self.count.setText(f"{count_of(scene.resolved.weight_count(), 'parameter')} to learn")
            self.count.setVisible(scene.resolved.fault is None)

    def _show_layer(self, node: Node) -> None:
        resolved, layer, text = self._scene.resolved, node.layer, self._scene.nodes[node.id].text
        inputs = ", ".join(str(resolved.specs.get(id, "?")) for id in resolved.sources[node.id])
        shapes = " → ".join(filter(None, (inputs, str(resolved.specs.get(node.id, "?")))))
        self._say(layer.title, description(type(layer)), flow=shapes * (node.id in resolved.specs))
        self._icon.set_icon(layer_icon(layer.kind))
        self.note.show_message(text.note, "error" if text.fault else "info")
        self.form.show_settings(layer)
        self.form.setVisible(bool(self.form.fields))
        if function := layer.function():
            self.curve.show_function(*function)
        self.curve.setVisible(function is not None)
        self.count.setText(count_of(text.weights, "parameter"))
        self.count.setVisible(text.weights > 0)
        self._key.setVisible(text.has_picture)
        self.picture.setVisible(text.has_picture)

    def _show_link(self, link: Link) -> None:
        source, target = (self._scene.nodes[id].text.title for id in (link.source, link.target))
        spec = self._scene.resolved.specs.get(link.source)
        carried = f"{count_of(spec.size, 'number')} for each example" if spec else "nothing yet"
        self._say(
            "Link",
            f"It carries {carried}.\n\n"
            "Double-click a layer on the left to insert it here. Drag either end to another layer, "
            "or press Delete to cut the link.",
            flow=f"{source} → {target}",
        )

    def _say(self, title: str, words: str, detail: str = "", flow: str = "") -> None:
        self.flow.setText(flow)
        self.flow.setVisible(bool(flow))
        self.title.setText(title)
        self.detail.setText(detail)
        self.words.setText(words)

    def show_weights(self, weights: Weights) -> None:
        node = self._node
        self.activity.show_node(node.id if node else None)
        if node:
            sample = weight_sample(node.layer, weights.get(node.id), 36, 112)
            self.picture.show_sample(sample, node.layer.tiled)

    def focus_settings(self) -> None:
        if self._node and self.form.fields:
            next(iter(self.form.fields.values())).setFocus(Qt.FocusReason.TabFocusReason)

    def _edited(self, layer: object) -> None:
        if self._node:
            self.edited.emit(self._node.id, layer)
