import pytest
from PySide6.QtCore import QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from nnsim.gui.shell.window import MainWindow
from tests.gui.waiting import settle, wait

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class App:
    """Works the whole window through its widgets."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.document = qtbot, window, window.document

    @property
    def project(self):
        return self.document.project

    @property
    def space(self):
        return self.window.workspace

    @property
    def control(self):
        return self.space.control

    def wait(self, done):
        wait(self.qtbot, done)

    def settle(self):
        settle(self.qtbot, self.document, besides=self.warming)

    def drop(self, widget, mime, point):
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(QPointF(point), Qt.DropAction.CopyAction, mime, LEFT, NO_KEYS)
            QApplication.sendEvent(widget, event)
            assert event.isAccepted()

    def drop_file(self, path):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path))])
        self.drop(self.window, mime, self.window.rect().center())
        self.settle()

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT)

    def press(self, action):
        self.click(self.space.button(action))

    def tab(self, name):
        tabs = self.space.tabs
        index = [tabs.tabText(i) for i in range(tabs.count())].index(name)
        self.qtbot.mouseClick(tabs, LEFT, NO_KEYS, tabs.tabRect(index).center())
        self.settle()

    def enter(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def train(self):
        self.press(self.control.train)
        self.settle()
        return self.project.current_run

    def open_sample(self, title):
        self.click(next(card for card in self.window.start_page.cards if card.text() == title))
        self.settle()


@pytest.fixture
def start_app(qtbot, tmp_path):
    """Starts a window, as often as it is called, with the same preferences."""
    windows = []

    def start():
        window = MainWindow(QSettings(str(tmp_path / "nnsim.ini"), QSettings.Format.IniFormat))
        windows.append(window)
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
        window.warm_up()
        app = App(qtbot, window)
        (app.warming,) = window.document.jobs.running
        return app

    yield start
    for window in windows:
        window.file_controller.leaving.emit()
        window.file_controller.unfinished = str
        window.document.undo_stack.setClean()
        assert window.close()
        window.deleteLater()
    qtbot.wait(1)


@pytest.fixture
def app(start_app):
    return start_app()
