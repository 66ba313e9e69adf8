import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from nnsim.data.tables.dataset import TableDataset
from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers.dense import Dense
from nnsim.engine.training_settings import Training
from nnsim.gui.document import Document, Loaded, load
from nnsim.gui.editor.view import NetworkEditor
from nnsim.progress import silent
from nnsim.project.project import Project

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """Works the editor through its widgets. A link is named by the ids of its two ends."""

    def __init__(self, qtbot, editor, document):
        self.qtbot, self.editor, self.document = qtbot, editor, document
        self.scene, self.canvas = editor.scene, editor.canvas
        self.viewport = editor.canvas.viewport()

    @property
    def graph(self):
        return self.document.project.graph

    @property
    def links(self):
        return {(link.source, link.target) for link in self.graph.links}

    @property
    def steps(self):
        return self.document.undo_stack.count()

    def item(self, id, to=None):
        return self.scene.item(Link(source=id, target=to) if to else id)

    def at(self, id, to=None):
        return self.canvas.mapFromScene(self.item(id, to).box().center())

    def port(self, id, output=True):
        return self.canvas.mapFromScene(self.item(id).port(output))

    def click(self, point, keys=NO_KEYS):
        self.qtbot.mouseClick(self.viewport, LEFT, keys, point)

    def hold(self, start, end, button=LEFT):
        self.qtbot.mousePress(self.viewport, button, NO_KEYS, start)
        for share in (0.25, 0.5, 1):
            self.qtbot.mouseMove(self.viewport, start + (end - start) * share)

    def release(self, point, button=LEFT):
        self.qtbot.mouseRelease(self.viewport, button, NO_KEYS, point)

    def drag(self, start, end, button=LEFT):
        self.hold(start, end, button)
        self.release(end, button)

    def carry(self, mime, point):
        """Bring something over the canvas, and say whether it is welcome there."""
        for kind in (QDragEnterEvent, QDragMoveEvent):
            event = kind(QPointF(point), Qt.DropAction.CopyAction, mime, LEFT, NO_KEYS)
            QApplication.sendEvent(self.viewport, event)
        return event.isAccepted()

    def drop(self, mime, point):
        assert self.carry(mime, point)
        event = QDropEvent(QPointF(point), Qt.DropAction.CopyAction, mime, LEFT, NO_KEYS)
        QApplication.sendEvent(self.viewport, event)

    def press(self, *keys):
        for key in keys:
            self.qtbot.keySequence(self.editor.focusWidget(), key)

    def type(self, text):
        self.qtbot.keyClicks(self.editor.focusWidget(), text)


@pytest.fixture
def user(qtbot, tmp_path):
    """Before an editor with input (2) → dense1 (8) → dense2 (4) → output."""
    path = tmp_path / "cars.csv"
    path.write_text("size,age,<b>price\n" + "".join(f"{n}.5,{n % 7}.5,{n}.25\n" for n in range(12)))
    loaded = load(TableDataset(name="cars", path=path), silent, Loaded(), guess=True)
    graph = Graph.chain([Dense(units=8), Dense(units=4)])
    document = Document()
    document.open(Project(loaded.dataset, graph, Training()), loaded=loaded)
    editor = NetworkEditor(document)
    qtbot.addWidget(editor)
    editor.resize(1280, 480)
    with qtbot.waitActive(editor):
        editor.show()
    editor.setFocus()
    yield User(qtbot, editor, document)
    document.close()
