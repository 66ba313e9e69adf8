"""The Network tab: palette, canvas and inspector, following the document."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QWidget

from nnsim.engine.layer import Layer
from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.editor.activations import ActivationsView
from nnsim.gui.editor.canvas import Canvas
from nnsim.gui.editor.commands import Commands, scoped_action
from nnsim.gui.editor.inspector import Inspector
from nnsim.gui.editor.palette import Palette
from nnsim.gui.editor.scene import Scene
from nnsim.gui.shell.export_menu import offer_figure
from nnsim.gui.shell.template_menu import use_template
from nnsim.gui.widgets.actions import tool_button
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.redraw_throttle import RedrawThrottle
from nnsim.project import templates

PICTURE_INTERVAL_MS = 100  # while panning and zooming bring more nodes into view
KEYS = "Arrow keys choose a layer or a link. Enter opens its settings, and L links it to another."


class NetworkEditor(QWidget):
    """`commands` holds the actions, for the window to put in its menus."""

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._shown: object = None
        self.scene = Scene(document.resolved, self)
        self.layers = Palette()
        self.canvas = Canvas(self.scene)
        self.commands = Commands(self.canvas)
        self.inspector = Inspector(self.scene, ActivationsView(document))
        self.search = scoped_action("&Add a layer…", self, QKeySequence.StandardKey.Find)
        self._pictures = QTimer(self, singleShot=True, interval=PICTURE_INTERVAL_MS)
        self._arrange()

        self.search.triggered.connect(self.layers.start_search)
        self.layers.chosen.connect(self._add)
        self.canvas.edited.connect(document.edit_graph)
        self.canvas.ending_wanted.connect(self._end_with)
        self.canvas.opened.connect(self.inspector.focus_settings)
        self.canvas.menu_wanted.connect(self._show_menu)
        self.canvas.moved.connect(self._want_pictures)
        self.inspector.edited.connect(self._edit_layer)
        self.scene.selected.connect(self._follow_selection)
        self._pictures.timeout.connect(self._show_pictures)
        document.changed.connect(self._follow_document)
        document.opened.connect(self._start_afresh)
        RedrawThrottle(document, self).due.connect(self._show_pictures)
        self._follow_document()

    def _arrange(self) -> None:
        tools = QFrame()
        tools.setProperty("role", "floating")
        buttons = [tool_button(action) for action in self.commands.for_view_menu]
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        hbox(*buttons, on=tools, margins=2, spacing=0)
        corner = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        vbox((tools, 0, corner), on=self.canvas)

        splitter = QSplitter(childrenCollapsible=False)
        for widget, least in ((self.layers, 140), (self.canvas, 300), (self.inspector, 250)):
            widget.setMinimumWidth(least)
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([188, 300, 264])
        hbox(splitter, on=self, margins=0)
        self.setFocusProxy(self.canvas)

    def _follow_document(self) -> None:
        resolved, (data, target) = self._document.resolved, self._document.end_names
        wanted = resolved, {"first": data, "last": target}
        # Other edits, such as a run that ends, must not disturb a drag.
        if wanted != self._shown:
            self._shown = wanted
            self.canvas.cancel()
            self.layers.suit(resolved.data)
            self.scene.show_graph(*wanted)
            self.canvas.keep_in_view()
        self._follow_selection()

    def _start_afresh(self) -> None:
        self.scene.select(())
        self.canvas.fit()

    def _follow_selection(self) -> None:
        self.inspector.refresh()
        part = self.scene.only_selected
        self.canvas.setAccessibleDescription(self.scene.spoken(part) if part else KEYS)
        self.commands.enable(self.isVisible())
        self._show_pictures()

    def _want_pictures(self) -> None:
        if self.isVisible() and not self._pictures.isActive():
            self._pictures.start()

    def _show_pictures(self) -> None:
        if self.isVisible():
            weights = self._document.weights
            self.scene.show_weights(weights, self.canvas.visible_area())
            self.inspector.show_weights(weights)

    def _add(self, layer: Layer, linked: bool) -> None:
        self.commands.add(layer, linked)
        self.canvas.setFocus()

    def _end_with(self, layer: Layer) -> None:
        """Such a layer comes with the rule and the settings of the data that it needs."""
        document, dataset = self._document, self._document.project.dataset
        if dataset is not None and layer.kind in templates.of(dataset):
            use_template(document, layer.kind)
            self.canvas.fit()
            self.scene.select([document.project.graph.output.id])
            words = f"{layer.title} is a network by itself, with its own learning rule."
            self.canvas.say(f"{words} Press Train.")
        else:
            with self.canvas.explaining():
                layer.output(list(document.resolved.data.inputs.values()), document.resolved.data)
                raise NnsimError(f"{layer.title} does not suit this kind of dataset.")

    def _edit_layer(self, id: str, layer: Layer) -> None:
        self._document.edit_graph(f"Change {layer.title}", self.scene.graph.with_layer(id, layer))

    def _show_menu(self, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.search, *self.commands.for_edit_menu])
        menu.addSeparator()
        menu.addActions([self.commands.fit, self.commands.tidy])
        offer_figure(menu, self.canvas)
        menu.popup(where)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_selection()

    def hideEvent(self, event: QHideEvent) -> None:
        self.canvas.cancel()
        self.commands.enable(False)
