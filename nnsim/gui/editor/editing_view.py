"""What a gesture needs of the canvas: a way to edit the graph, and to say why it cannot."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt, Signal

from nnsim.engine.graph import Graph
from nnsim.errors import NnsimError
from nnsim.gui.editor.scene import Part, Scene
from nnsim.gui.editor.viewport import Viewport
from nnsim.gui.widgets.basic import Banner, Level


class EditingView(Viewport):
    edited = Signal(str, object)  # the undo step's name, and the new graph
    ending_wanted = Signal(object)  # a last layer, which is a network by itself

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.message = Banner(closable=False, parent=self)
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    @property
    def reach(self) -> float:
        """How near the pointer must come to a port or link, in the scene's units."""
        return min(10 / self.zoom, 18)

    def edit(self, name: str, graph: Graph, select: Iterable[Part] | None = None) -> None:
        self.edited.emit(name, graph)
        if select is not None:
            self.graph_scene.select(select)
            self.reveal(self.graph_scene.selection)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Show in place why an edit cannot be made."""
        try:
            yield
        except NnsimError as error:
            self.say(str(error), "error")

    def say(self, text: str, level: Level = "info", beside: Part | None = None) -> None:
        """Show a message under a node, or at the top, until the user does something else."""
        self.message.show_message(text, level)
        if not text:
            return
        self.setAccessibleDescription(text)
        width = min(self.fontMetrics().horizontalAdvance(text) + 48, 320)
        height = self.message.heightForWidth(width)
        x, y = (self.width() - width) // 2, 12
        if beside is not None:
            box = self.mapFromScene(self.graph_scene.item(beside).box()).boundingRect()
            x, y = box.center().x() - width // 2, box.bottom() + 12
            if y + height > self.height():
                y = box.top() - height - 12
        x = max(8, min(x, self.width() - width - 8))
        self.message.setGeometry(x, max(y, 8), width, height)
        self.message.raise_()
