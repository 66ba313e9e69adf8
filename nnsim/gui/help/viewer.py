"""The help window: the list of pages beside the page."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFont, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from nnsim.gui.help import pages, shortcuts
from nnsim.gui.help.page_view import PageView
from nnsim.gui.widgets.actions import action, tool_button

_PAGE = Qt.ItemDataRole.UserRole


class HelpViewer(QWidget):
    def __init__(self, shortcuts_page: Callable[[], str], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Help – nnsim")
        self.view = PageView(
            lambda page: shortcuts_page() if page == shortcuts.PAGE else pages.read(page)
        )
        self.list = QListWidget()
        self.list.setAccessibleName("Pages")
        self.list.setProperty("role", "plain")
        self.list.setFixedWidth(220)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.ensurePolished()  # or its rows are placed without the style's padding
        self._items: dict[str, QListWidgetItem] = {}
        self._add_pages({pages.INDEX: "Contents", shortcuts.PAGE: shortcuts.TITLE})
        for section, titles in pages.contents().items():
            self._add_heading(section)
            self._add_pages(titles)
        self.back = action(self, "Back", self.view.go_back, "back", "Alt+Left", "The page before")
        close = action(self, "Close", self.close)
        close.setShortcuts([QKeySequence("Esc"), QKeySequence("Ctrl+W")])
        self.addActions([self.back, close])
        self._arrange()

        self.list.currentItemChanged.connect(lambda item: self.view.go_to(item.data(_PAGE)))
        self.view.turned.connect(self._follow_page)

    def show_topic(self, address: str) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.view.go_to(address)
        self.view.setFocus()

    def _add_heading(self, text: str) -> None:
        item, bold = QListWidgetItem(text, self.list), self.list.font()
        bold.setWeight(QFont.Weight.DemiBold)
        item.setFont(bold)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(QSize(0, 36))
        item.setTextAlignment(Qt.AlignmentFlag.AlignBottom)

    def _add_pages(self, titles: dict[str, str]) -> None:
        for page, title in titles.items():
            self._items[page] = QListWidgetItem(title, self.list)
            self._items[page].setData(_PAGE, page)

    def _arrange(self) -> None:
        back = tool_button(self.back)
        back.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        side = QVBoxLayout()
        side.setContentsMargins(10, 10, 6, 10)
        side.setSpacing(6)
        side.addWidget(back)
        side.addWidget(self.list)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addLayout(side)
        row.addWidget(self.view, 1)
        self.setMinimumSize(640, 360)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1080, 860)))

    def _follow_page(self) -> None:
        self.back.setEnabled(bool(self.view.trail))
        with QSignalBlocker(self.list):
            self.list.setCurrentItem(self._items[self.view.page])
