"""Each kind of edit, drag and undo in a graph of 100 nodes, up to the last paint."""

from collections.abc import Callable, Iterator
from statistics import median

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.shell.window import MainWindow
from waits.driving import open_file, paint, painted, rest, settle
from waits.figures import FRAME_MS, Figure, Setup

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
NODES, CHOSEN, OTHER = 100, "dense25", "dense27"


class Hand:
    """Each method makes one edit in the editor, and gives the milliseconds of its worst frame."""

    def __init__(self, window: MainWindow) -> None:
        self.editor = editor = window.workspace.editor
        self.canvas, self.scene, self.commands = editor.canvas, editor.scene, editor.commands

    def at(self, id: str) -> QPoint:
        return self.canvas.mapFromScene(self.scene.item(id).box().center())

    def drag(self, start: QPoint, end: QPoint, button: Qt.MouseButton = LEFT) -> float:
        view = self.canvas.viewport()
        times = [painted(lambda: QTest.mousePress(view, button, NO_KEYS, start))]
        for point in (start + (end - start) * (step / 6) for step in range(1, 7)):
            times.append(painted(lambda point=point: QTest.mouseMove(view, point)))
        return max(*times, painted(lambda: QTest.mouseRelease(view, button, NO_KEYS, end)))

    def move(self) -> float:
        return self.drag(self.at(CHOSEN), self.at(CHOSEN) + QPoint(25, 18))

    def move_all(self) -> float:
        painted(self.commands.select_all.trigger)
        return self.move()

    def link(self) -> float:
        return self.drag(
            self.canvas.mapFromScene(self.scene.item(CHOSEN).port(True)), self.at(OTHER)
        )

    def setting(self) -> float:
        field = self.editor.inspector.spec.fields["units"]
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, "23")
        return painted(lambda: QTest.keyClick(field, Qt.Key.Key_Return))

    def paste(self) -> float:
        self.commands.copy.trigger()
        return painted(self.commands.paste.trigger)

    def edits(self) -> dict[str, Callable[[], float]]:
        commands, control = self.commands, Qt.KeyboardModifier.ControlModifier
        return {
            "add a layer": lambda: painted(lambda: commands.add(Dense(), True)),
            "delete a layer": lambda: painted(commands.delete.trigger),
            "duplicate": lambda: painted(commands.duplicate.trigger),
            "paste": self.paste,
            "change a setting": self.setting,
            "drag a link": self.link,
            "drag a layer": self.move,
            "drag all layers": self.move_all,
            "move by key": lambda: painted(
                lambda: QTest.keyClick(self.canvas, Qt.Key.Key_Down, control)
            ),
            "tidy up": lambda: painted(commands.tidy.trigger),
        }

    def looks(self) -> dict[str, Callable[[], float]]:
        """These leave the project as it is."""
        view, corner = self.canvas.viewport(), QPoint(3, 3)
        middle = view.rect().center()
        return {
            "select a layer": lambda: painted(
                lambda: QTest.mouseClick(view, LEFT, NO_KEYS, self.at(OTHER))
            ),
            "select all": lambda: painted(self.commands.select_all.trigger),
            "drag a selection box": lambda: self.drag(corner, middle),
            "pan": lambda: self.drag(corner, middle, Qt.MouseButton.MiddleButton),
            "zoom": lambda: painted(self.commands.zoom_in.trigger),
        }

    def begin(self) -> None:
        self.canvas.fit()
        self.canvas.setFocus()
        self.scene.select([CHOSEN])
        paint()
        rest(0.05)


def edits(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    """On a trained network, all in view, so that every node and its weights are painted."""
    open_file(window, setup.table())
    document, space = window.document, window.workspace
    graph = folded(Graph.chain([Dense(), Dropout(fraction=0.01)] * (NODES // 2 - 1)))
    x, y = graph.node("dense1").position
    project = document.project.with_graph(graph.moved({"dense1": (x, y - 40)}))  # to be tidied
    document.edit("", project.with_training(project.training.changed(epochs=1)))
    space.show_tab("Network")
    space.control.train.trigger()
    settle(window)
    assert document.project.model and len(document.project.graph.nodes) == NODES
    overrides, trained = Hand(window), document.project
    changing = overrides.edits()
    for name, act in (changing | overrides.looks()).items():
        times: dict[str, list[float]] = {name: []}
        for _ in range(setup.repeats):
            overrides.begin()
            times[name].append(act())
            assert (document.project is not trained) == (name in changing), name
            if name in changing:
                for words, action in (("  undo", window.undo), ("  redo", window.redo)):
                    times.setdefault(words, []).append(painted(action.trigger))
                window.undo.trigger()
        for words, each in times.items():
            what = f"100 nodes: {words}"
            yield Figure(what, median(each), "ms", FRAME_MS, note=f"worst {max(each):.0f} ms")
