from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

import nnsim
from tests.gui.looking_over import shown, spoken_name, tab_stops
from tools.random_actions.watch import fenced


def press(app, *keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWindow(), QKeySequence(key))
        app.settle()


def tab_to(app, name):
    for _ in range(20):
        if spoken_name(QApplication.focusWidget()) == name:
            return
        press(app, "Tab")
    raise AssertionError(f"{name} is not within 20 presses of Tab")


def choose_file(app, path, *keys):
    """The dialog runs an event loop of its own, so a timer types in it."""

    def answer():
        if (dialog := QApplication.activeModalWidget()) and dialog.isActiveWindow():
            timer.stop()
            QTest.keyClicks(dialog.focusWidget(), str(path))
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    timer = QTimer(interval=10, timeout=answer)
    timer.start()
    press(app, *keys)
    assert not timer.isActive()
    with app.qtbot.waitActive(app.window):  # as a window manager would
        app.window.activateWindow()


def test_the_main_path_needs_no_mouse(app, shop_csv, tmp_path):
    def on_show():
        return {label.text() for label in shown(app.window, QLabel)}

    saved, exported = tmp_path / "mine.nnsim", tmp_path / "alone.nnsim"
    with fenced(tmp_path):
        choose_file(app, shop_csv, "Ctrl+O")
        press(app, "Shift+Tab")
        tab_to(app, "Column to predict")
        press(app, "G", "F5", "Ctrl+4")
        assert {"grade", "Accuracy"} <= set(on_show())
        press(app, "Ctrl+5")
        for size, price, grade in (("1", "20", "Small"), ("9", "110", "Large")):
            for name, text in (("size", size), ("price", price)):
                tab_to(app, name)
                press(app, "Ctrl+A", *text, "Return")
            app.wait(lambda grade=grade: grade in on_show())
            press(app, "Ctrl+5")
        choose_file(app, saved, "Ctrl+S")
        choose_file(app, exported, "Alt+F", "E", "M")
    assert app.document.path == saved
    row = {"size": 8.5, "colour": "red", "price": 115}
    assert nnsim.load(exported).predict(row) == "Large"


def test_tab_follows_the_layout_though_views_are_made_later(app):
    app.open_sample("Penguins")
    app.tab("Data")
    app.space.tabs.setFocus()
    stops = tab_stops(app.window)
    names = list(map(spoken_name, stops))
    wanted = ["Train", "Column to predict", "Table", "New split", "Optimiser or learning rule"]
    assert [name for name in names if name in wanted] == wanted
    app.space.tabs.setFocus()
    for stop in reversed(stops[:-1]):
        press(app, "Shift+Tab")
        assert stop.hasFocus()


def test_enter_opens_a_sample_that_tab_has_brought_into_view(app):
    last = app.window.start_page.cards[-1]
    app.window.start_page.cards[-2].setFocus()
    press(app, "Tab")
    assert last.hasFocus() and not last.visibleRegion().isEmpty()
    press(app, "Return")
    assert app.space.isVisible() and app.project.notes


def test_the_enter_that_ends_typing_does_not_press_the_next_button(app):
    field, card = QLineEdit(app.window), app.window.start_page.cards[0]
    field.returnPressed.connect(card.setFocus)
    field.show()
    field.setFocus()
    press(app, "Return")
    assert card.hasFocus() and app.window.start_page.isVisible()


def test_enter_recovers_work_and_leaves_the_focus_in_no_setting(start_app, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with fenced(tmp_path):
        first = start_app()
        first.window.file_controller.start_with_camera()
        first.settle()
        first.document.undo_stack.resetClean()
        first.window.abandon()
        second = start_app()
        press(second, "Return")
        dataset = second.project.dataset
        assert dataset.kind == "images"
        press(second, "Down", "Tab")
        assert second.project.dataset == dataset
