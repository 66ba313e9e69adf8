"""The window does no work that it need not: counted, never timed."""

from collections import Counter
from itertools import count

from PySide6.QtCore import QEvent, QObject, QTimer

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.gui.document import Document
from nnsim.gui.editor import geometry, items
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.widgets import redraw_throttle


def test_moving_one_node_of_a_hundred_redraws_only_its_links(app, shop_csv, monkeypatch):
    app.drop_file(shop_csv)
    app.document.edit_graph("Long", folded(Graph.chain([Dense(units=2)] * 98)))
    app.tab("Network")
    calls = Counter()
    for module, name in ((geometry, "link_path"), (items, "weight_sample"), (items, "paint_node")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, f=real: calls.update([f.__name__]) or f(*a))
    x, y = app.project.graph.node("dense50").position
    app.document.edit_graph("Move", app.project.graph.moved({"dense50": (x, y + 10)}))
    app.settle()
    app.window.undo.trigger()
    app.settle()
    assert 0 < calls["link_path"] < 10 and calls["weight_sample"] == 0 and calls["paint_node"] <= 4


def test_no_timer_runs_in_any_view_of_an_idle_window(app, shop_csv):
    app.drop_file(shop_csv)
    app.document.edit("Short", app.project.with_training(app.project.training.changed(epochs=2)))
    app.train()
    for index in range(app.space.tabs.count()):
        app.tab(app.space.tabs.tabText(index))
        timers = app.window.findChildren(QTimer)
        assert [t.parent() for t in timers if t.isActive() and not t.isSingleShot()] == []


def test_a_slow_view_skips_live_weights_but_never_the_last(qtbot, monkeypatch):
    monkeypatch.setattr(redraw_throttle, "thread_time", count().__next__)  # a second for each look
    document, seen = Document(), []
    redraw_throttle.RedrawThrottle(document, document).due.connect(
        lambda: seen.append(document.training)
    )
    for _ in range(10):
        document.show_live_weights({})
    assert seen == [True]
    qtbot.waitUntil(lambda: seen == [True, True])
    document.show_live_weights(None)
    assert seen == [True, True, False]

    document.edit("Slowly", document.project.with_pace("slow"))
    for _ in range(10):
        document.show_live_weights({})
    assert len(seen) == 13
    document.close()


def test_no_stray_window_flashes_as_the_views_are_built(app, qapp, shop_csv):
    """A widget that is shown before it has a parent is a window, and takes the focus."""
    strays = []

    class Spy(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                strays.append(type(watched).__name__)
            return False

    qapp.installEventFilter(spy := Spy())
    try:
        app.drop_file(shop_csv)
    finally:
        qapp.removeEventFilter(spy)
    assert strays == [] and app.window.isActiveWindow()
