"""The sections that a search of the manual found, each with its page and a snippet."""

import html
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QListWidgetItem

from nnsim.gui.help.search import Query, Section
from nnsim.gui.shell import theme
from nnsim.gui.widgets.row_lists import PlainList

_PADDING = 30  # of the style around a row, and the scroll bar


class HitList(PlainList):
    def __init__(self) -> None:
        super().__init__("Search results")
        self.hits: list[Section] = []

    def show_hits(self, hits: list[Section], query: Query, titles: Mapping[str, str]) -> None:
        self.clear()
        self.hits, muted = hits, theme.colours().muted
        for hit in hits:
            heading, title = html.escape(hit.heading), html.escape(titles[hit.page])
            row = QLabel(
                f'<b>{heading}</b> <span style="color: {muted}">· {title}<br>'
                f"{query.snippet(hit)}</span>",
                wordWrap=True,
            )
            row.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            item = QListWidgetItem(self)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{hit.heading}, {titles[hit.page]}")
            self.setItemWidget(item, row)
            item.setSizeHint(QSize(0, row.heightForWidth(self.width() - _PADDING) + 14))
