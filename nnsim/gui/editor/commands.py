"""What menus, shortcuts and the palette can do to the selection."""

from collections.abc import Callable

from pydantic import ValidationError
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from nnsim.engine.graph import Link
from nnsim.engine.layer import Layer
from nnsim.gui.editor import edits
from nnsim.gui.editor.auto_layout import tidied
from nnsim.gui.editor.canvas import Canvas
from nnsim.gui.editor.gestures import LinkByKeys
from nnsim.gui.shell.icons import icon

Standard = QKeySequence.StandardKey


class Commands(QObject):
    """The editor's actions. Their shortcuts work only while the canvas has the focus.

    `for_edit_menu` and `for_view_menu` list them in the order for a window's menus.
    """

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._scene = canvas, canvas.graph_scene
        new = self._action
        self.cut = new("Cu&t", "cut", self._cut, Standard.Cut)
        self.copy = new("&Copy", "copy", self._copy, Standard.Copy)
        self.paste = new("&Paste", "paste", self._paste, Standard.Paste)
        self.duplicate = new("D&uplicate", None, self._duplicate, "Ctrl+D")
        self.delete = new("&Delete", "trash", self._delete, "Del", "Backspace")
        self.select_all = new("Select &all", None, self._select_all, Standard.SelectAll)
        self.link = new("&Link to…", None, self._link, "L")
        self.clear = new("Clear the &network", None, self._clear, "Ctrl+Shift+Del")
        self.zoom_in = new("Zoom &in", "zoom-in", canvas.zoom_in, "Ctrl++", "Ctrl+=", "+", "=")
        self.zoom_out = new("Zoom &out", "zoom-out", canvas.zoom_out, "Ctrl+-", "-")
        self.fit = new("&Fit to view", "fit", canvas.fit, "F", "Ctrl+0")
        self.tidy = new("Tid&y up", "tidy", self._tidy, "T")
        self.for_edit_menu = [self.cut, self.copy, self.paste, self.duplicate, self.delete]
        self.for_edit_menu += [self.select_all, self.link, self.clear]
        self.for_view_menu = [self.zoom_in, self.zoom_out, self.fit, self.tidy]

    def _action(
        self, text: str, drawing: str | None, act: Callable[[], None], *keys: str | Standard
    ) -> QAction:
        action = scoped_action(text, self._canvas, *keys)
        if drawing:
            action.setIcon(icon(drawing))

        def run() -> None:
            self._canvas.cancel()
            with self._canvas.explaining():
                act()

        action.triggered.connect(run)
        return action

    def enable(self, shown: bool) -> None:
        """Offer what fits the selection, and nothing while the editor is out of sight."""
        layers, one = bool(self._piece().nodes), self._scene.only_selected
        fits = {
            self.cut: layers,
            self.copy: layers,
            self.duplicate: layers,
            self.delete: bool(self._scene.selection),
            self.link: isinstance(one, str) and self._scene.nodes[one].text.gives_output,
        }
        for action in (*self.for_edit_menu, *self.for_view_menu):
            action.setEnabled(shown and fits.get(action, True))

    def add(self, layer: Layer, linked: bool) -> None:
        """Put a layer in the selected link, after the selected node, or before the output."""
        if layer.place == "last":
            self._canvas.ending_wanted.emit(layer)
            return
        graph, part = self._scene.graph, self._scene.only_selected
        with self._canvas.explaining():
            if not linked:
                above = graph.node(part) if isinstance(part, str) else graph.output
                graph, id = edits.added_at(graph, layer, above.position)
            elif isinstance(part, Link):
                graph, id = edits.added_on(graph, layer, part)
            else:
                graph, id = edits.added_after(graph, layer, part)
            self._canvas.edit(f"Add {layer.title}", graph, [id])

    def _piece(self) -> edits.Piece:
        return edits.piece_of(self._scene.graph, set(self._scene.selected_nodes))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._piece().model_dump_json())

    def _cut(self) -> None:
        self._copy()
        self._remove("Cut")

    def _paste(self) -> None:
        try:
            piece = edits.Piece.model_validate_json(QGuiApplication.clipboard().text())
        except ValidationError:
            self._canvas.say("There are no layers on the clipboard.")
        else:
            self._canvas.edit("Paste", *edits.pasted(self._scene.graph, piece))

    def _duplicate(self) -> None:
        self._canvas.edit("Duplicate", *edits.pasted(self._scene.graph, self._piece()))

    def _delete(self) -> None:
        if self._piece().nodes or self._scene.selected_links:
            self._remove("Delete")
        else:
            words = "Every network needs its input and its output."
            self._canvas.say(words, beside=self._scene.selected_nodes[0])

    def _remove(self, name: str) -> None:
        graph = self._scene.graph.unlinked(self._scene.selected_links)
        self._canvas.edit(name, graph.removed(self._scene.selected_nodes), ())

    def _clear(self) -> None:
        self._canvas.edit("Clear the network", edits.cleared(self._scene.graph), ())
        self._canvas.fit()

    def _select_all(self) -> None:
        self._scene.select(self._scene.nodes)

    def _link(self) -> None:
        self._canvas.setFocus()
        self._canvas.gesture = LinkByKeys(self._canvas, self._scene.selected_nodes[0])

    def _tidy(self) -> None:
        self._canvas.edit("Tidy up", tidied(self._scene.graph))
        self._canvas.fit()


def scoped_action(text: str, owner: QWidget, *keys: str | Standard) -> QAction:
    """An action whose keys work while the focus is within its owner."""
    action = QAction(text, owner)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{action.iconText()} ({shortcut})")
    owner.addAction(action)
    return action
