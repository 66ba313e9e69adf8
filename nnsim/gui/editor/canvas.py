"""Turns the pointer, keys and drops into gestures."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)

from nnsim.engine.graph import Link
from nnsim.gui.editor import edits, geometry, gestures
from nnsim.gui.editor.editing_view import EditingView
from nnsim.gui.editor.palette import dragged_layer
from nnsim.gui.editor.scene import Part, Scene

Key = Qt.Key
Modifier = Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
ENTER = (Key.Key_Return, Key.Key_Enter)
EDGE, MOST_PAN = 12, 24  # pixels: how near the edge a drag pans the view, and how far each frame


class Canvas(EditingView):
    opened = Signal()  # the user asks for the selected layer's settings
    menu_wanted = Signal(QPoint)

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.gesture: gestures.Gesture | None = None
        self._space_held = False
        self._hovered: str | None = None
        self._cursor: Part | None = None  # where the arrow keys last led
        self._pointer = QPoint()
        self._edge_timer = QTimer(self, interval=25)
        self._edge_timer.timeout.connect(self._pan_at_edge)
        self.setAccessibleName("Network canvas")
        self.setAcceptDrops(True)
        self.viewport().setMouseTracking(True)

    def cancel(self) -> None:
        """Drop the gesture under way, and any message."""
        gesture, self.gesture = self.gesture, None
        self._edge_timer.stop()
        if gesture:
            gesture.clear()
            self.viewport().unsetCursor()
        self.say("")

    def _finish(self) -> None:
        if gesture := self.gesture:
            self.cancel()
            with self.explaining():
                gesture.finish()

    def _part_at(self, point: QPointF) -> Part | None:
        scene = self.graph_scene
        near = geometry.around(point, self.reach * 0.7)
        return scene.node_at(point) or scene.link_in(near, point)

    def _point(self, event: QMouseEvent | QDropEvent) -> QPointF:
        return self.mapToScene(event.position().toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.gesture, gestures.LinkByKeys):
            return  # the release finishes it
        self.cancel()
        point, left = self._point(event), event.button() == Qt.MouseButton.LeftButton
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self.gesture = gestures.Pan(self, point)
        elif left:
            adding = event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier)
            self.gesture = self._press(point, bool(adding))

    def _press(self, point: QPointF, adding: bool) -> gestures.Gesture | None:
        scene = self.graph_scene
        if port := scene.port_at(point, self.reach):
            (id, output), link = port, scene.only_selected
            if isinstance(link, Link) and id == (link.source if output else link.target):
                return gestures.MoveLink(self, point, link)
            return gestures.DrawLink(self, *port)
        part = self._part_at(point)
        if part is None:
            scene.select(scene.selection if adding else ())
            return gestures.RubberBand(self, point)
        if adding:
            scene.select(scene.selection ^ {part})
            return None
        if part not in scene.selected_nodes:
            scene.select([part])
        if isinstance(part, Link):
            return gestures.MoveLink(self, point, part)
        return gestures.MoveNodes(self, point, part)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            self.gesture.move(self._point(event))
            self._pointer = event.position().toPoint()
            if self.gesture.pans and not self._edge_timer.isActive():
                self._edge_timer.start()
        else:
            self._hover(self._point(event))

    def _pan_at_edge(self) -> None:
        """The further out the pointer is held, the faster."""

        def beyond(at: int, size: int) -> int:
            return max(-MOST_PAN, min(at - max(EDGE, min(at, size - EDGE)), MOST_PAN))

        at = self._pointer
        step = QPoint(beyond(at.x(), self.width()), beyond(at.y(), self.height()))
        if self.gesture and not step.isNull():
            self.pan(step)
            self.gesture.move(self.mapToScene(at))

    def _hover(self, point: QPointF) -> None:
        scene = self.graph_scene
        before, self._hovered = self._hovered, scene.node_at(point, self.reach)
        for id in {before} ^ {self._hovered}:
            if id in scene.nodes:
                scene.nodes[id].set_hovered(id == self._hovered)
        if self._space_held:
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        elif self._hovered and scene.port_at(point, self.reach):
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._finish()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if isinstance(self.gesture, gestures.MoveNodes):
            self.opened.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            part = self._part_at(self.mapToScene(event.pos()))
            if part not in self.graph_scene.selection:
                self.graph_scene.select([part] if part else [])
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, scene = event.key(), self.graph_scene
        if key == Key.Key_Escape:
            if not self.gesture:
                scene.select(())
            self.cancel()
        elif key == Key.Key_Space:
            self._space_held = True
        elif isinstance(self.gesture, gestures.LinkByKeys) and key in ARROWS:
            self.gesture.step(sum(ARROWS[Key(key)]))
        elif key in ENTER and self.gesture:
            self._finish()
        elif key in ENTER:
            self.opened.emit()
        elif key in ARROWS:
            self.cancel()
            self._arrow(*ARROWS[Key(key)], event.modifiers())
        else:
            event.ignore()

    def _arrow(self, across: int, down: int, modifiers: Modifier) -> None:
        scene = self.graph_scene
        if modifiers & Modifier.AltModifier:
            self.pan(QPoint(across, down) * 60)
        elif modifiers & Modifier.ControlModifier:
            step = 2 * geometry.GRID
            moved = edits.shifted(scene.graph, scene.selected_nodes, across * step, down * step)
            self.edit("Move layers", moved, scene.selection)
        else:
            self._walk(across + down, bool(down), bool(modifiers & Modifier.ShiftModifier))

    def _walk(self, by: int, nodes_only: bool, adding: bool) -> None:
        """Select the next part in reading order, which reaches every one."""
        scene = self.graph_scene
        parts = scene.parts()[::by]
        chosen = [part for part in parts if part in scene.selection]
        start = self._cursor if self._cursor in chosen else chosen[-1] if chosen else None
        ahead = parts[parts.index(start) + 1 :] if start else parts
        self._cursor = next((p for p in ahead if isinstance(p, str) or not nodes_only), start)
        if self._cursor is not None:
            scene.select([*(chosen if adding else ()), self._cursor])
            self.reveal([self._cursor])

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False
        if isinstance(self.gesture, gestures.LinkByKeys):
            self.cancel()
        elif event.reason() != Qt.FocusReason.PopupFocusReason:
            self.say("")
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self.gesture:
            self.say("")
        super().leaveEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.cancel()
        if layer := dragged_layer(event.mimeData()):
            self.gesture = gestures.DropLayer(self, layer)
        # Anything else, such as a file, is left for the window.
        event.setAccepted(layer is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if self.gesture:
            self.gesture.move(self._point(event))
        event.setAccepted(self.gesture is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.cancel()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.gesture:
            self.gesture.move(self._point(event))
            self._finish()
            self.setFocus()
            event.acceptProposedAction()
