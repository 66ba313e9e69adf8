"""The help window: a search field and the list of pages, or of hits, beside the page."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QListWidgetItem, QWidget

from nnsim.gui.help import pages, shortcuts
from nnsim.gui.help.hit_list import HitList
from nnsim.gui.help.page_view import PageView
from nnsim.gui.help.search import Query, Section, sections
from nnsim.gui.shell import theme
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import count_of, label, search_field
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.row_lists import PlainList

_PAGE = Qt.ItemDataRole.UserRole
_SIDE = 280  # pixels
_MOST_HITS = 40
_NOTHING = "Nothing in the manual has all of these words. Try fewer, or the start of a word."


class HelpViewer(QWidget):
    def __init__(self, shortcuts_page: Callable[[], str], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Help – nnsim")
        self._shortcuts_page = shortcuts_page
        self.view, self.list, self.results = PageView(self._read), PlainList("Pages"), HitList()
        self.search, self.found = search_field("Search the manual"), label(role="muted", wrap=True)
        self.search.setClearButtonEnabled(True)
        self.list.ensurePolished()  # or its rows are placed without the style's padding
        self._items: dict[str, QListWidgetItem] = {}
        self._add_pages({pages.INDEX: "Contents", shortcuts.PAGE: shortcuts.TITLE})
        bold = self.list.font()
        bold.setWeight(QFont.Weight.DemiBold)
        for section, titles in pages.contents().items():
            self.list.add_heading(section, bold, 36)
            self._add_pages(titles)
        self.back = action(self, "Back", self.view.go_back, "back", "Alt+Left", "The page before")
        find = action(self, "Search", self.start_search, key=QKeySequence.StandardKey.Find)
        close = action(self, "Close", self.close, key="Ctrl+W")
        self.addActions([self.back, find, close, action(self, "Escape", self._escape, key="Esc")])
        self._arrange()

        self.list.currentItemChanged.connect(lambda item: self.view.go_to(item.data(_PAGE)))
        self.view.turned.connect(self._follow_page)
        self.search.textChanged.connect(self._find)
        self.results.currentRowChanged.connect(self._open_hit)
        self.results.clicked.connect(lambda index: self._open_hit(index.row()))  # the same again
        theme.on_change(self._find)
        self._find()

    def show_topic(self, address: str) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.clear()
        self.view.go_to(address)
        self.view.setFocus()

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """From the field, arrows go through the hits. Enter opens one, for the keys to scroll."""
        results, key = self.results, event.key()
        if self.focusWidget() is self.view:
            return
        if results.hits and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            row = results.currentRow() + (1 if key == Qt.Key.Key_Down else -1)
            results.setCurrentRow(min(max(row, 0), results.count() - 1))
        elif results.hits and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            results.setCurrentRow(max(results.currentRow(), 0))
            self.view.setFocus()

    def _read(self, page: str) -> str:
        return self._shortcuts_page() if page == shortcuts.PAGE else pages.read(page)

    @cached_property
    def _sections(self) -> list[Section]:
        return [each for page in self._items for each in sections(page, self._read(page))]

    def _find(self) -> None:
        query, searching = Query(self.search.text()), bool(self.search.text().strip())
        hits = query.hits(self._sections) if searching else []
        titles = {page: item.text() for page, item in self._items.items()}
        with QSignalBlocker(self.results):
            self.results.show_hits(hits[:_MOST_HITS], query, titles)
        count = f"The best {_MOST_HITS} of " * (len(hits) > _MOST_HITS)
        self.found.setText(count + count_of(len(hits), "section") if hits else _NOTHING)
        self.found.setVisible(searching)
        self.results.setVisible(bool(hits))
        self.list.setVisible(not searching)
        self.view.highlight(query if hits else None)

    def _open_hit(self, row: int) -> None:
        self.view.go_to_hit(self.results.hits[row])

    def _escape(self) -> None:
        if self.search.text():
            self.search.clear()
        else:
            self.close()

    def _add_pages(self, titles: dict[str, str]) -> None:
        for page, title in titles.items():
            self._items[page] = QListWidgetItem(title, self.list)
            self._items[page].setData(_PAGE, page)

    def _arrange(self) -> None:
        for widget in (self.search, self.found, self.results, self.list):
            widget.setFixedWidth(_SIDE)
        self.found.setContentsMargins(6, 2, 6, 0)
        lists = (self.results, 1), (self.list, 1)
        top = tool_button(self.back, with_text=True), self.search, self.found
        side = vbox(*top, *lists, STRETCH, margins=(10, 10, 6, 10), spacing=6)
        hbox(side, (self.view, 1), on=self, margins=0, spacing=0)
        self.setMinimumSize(700, 360)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1140, 860)))

    def _follow_page(self) -> None:
        self.back.setEnabled(bool(self.view.trail))
        with QSignalBlocker(self.list):
            self.list.setCurrentItem(self._items[self.view.page])
