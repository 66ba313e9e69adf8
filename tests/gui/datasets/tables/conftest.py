import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from nnsim.data.tables.dataset import TableDataset
from nnsim.gui.datasets.view import DataView
from nnsim.gui.document import Document, Loaded, load
from nnsim.progress import silent
from nnsim.project.create import new_project
from tests.gui.waiting import settle


class Tab:
    """The Data tab on a document of its own, and a user's ways with it."""

    def __init__(self, qtbot, folder):
        self.qtbot, self.path = qtbot, folder / "data.csv"
        self.document = Document()
        self.view = DataView(self.document)
        qtbot.addWidget(self.view)
        self.view.resize(1280, 400)
        with qtbot.waitActive(self.view):
            self.view.show()
            self.view.activateWindow()

    @property
    def panel(self):
        return self.view.panels["table"]

    @property
    def dataset(self):
        return self.document.project.dataset

    @property
    def notices(self):
        return " ".join(notice.text for notice in self.panel.notice_board.notices)

    def open(self, dataset):
        loaded = load(dataset, silent, Loaded(), guess=True)
        self.document.open(new_project(loaded.dataset, loaded.prepared), loaded=loaded)
        self.settle()

    def open_rows(self, header, rows):
        self.path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        self.open(TableDataset(name="data", path=self.path))

    def settle(self):
        self.qtbot.wait(1)
        settle(self.qtbot, self.document)

    def click(self, text):
        buttons = self.view.findChildren(QPushButton)
        (button,) = [each for each in buttons if each.text() == text and each.isVisible()]
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.settle()

    def choose(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def enter(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()


@pytest.fixture
def tab(qtbot, tmp_path):
    tab = Tab(qtbot, tmp_path)
    yield tab
    tab.document.close()
