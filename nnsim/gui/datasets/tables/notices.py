"""Notices above the table: as many as there is room for, and a button for the rest."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.tables.notices import Notice
from nnsim.gui.widgets.basic import Banner
from nnsim.gui.widgets.boxes import vbox

_MOST = 3


class NoticeBoard(QWidget):
    mended = Signal(str, object)  # a column's name, and its changed fields
    reread = Signal(object)  # the changed fields of how the file is read

    def __init__(self) -> None:
        super().__init__()
        self.notices: Sequence[Notice] = ()
        self._first, self._room = 0, 1
        self.banners = [Banner(closable=False) for _ in range(_MOST)]
        vbox(*self.banners, on=self, spacing=4, margins=0)
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        if notices != self.notices:
            self.notices, self._first = notices, 0
            self._fill()

    def set_room(self, banners: int) -> None:
        if (room := min(max(banners, 1), _MOST)) != self._room:
            self._room, self._first = room, 0
            self._fill()

    def _fill(self) -> None:
        page = self.notices[self._first : self._first + self._room]
        for banner in self.banners[len(page) :]:
            banner.clear()
        for banner, notice in zip(self.banners, page, strict=False):
            mend = partial(self.mended.emit, notice.column) if notice.column else self.reread.emit
            actions: dict[str, Callable[[], object]] = {
                text: partial(mend, fields) for text, fields in notice.mends.items()
            }
            if notice is page[-1] and len(page) < len(self.notices):
                actions[f"Next ({self._first + len(page)} of {len(self.notices)})"] = self._turn
            banner.show_message(notice.text, notice.level, actions)
        self.setVisible(bool(page))

    def _turn(self) -> None:
        following = self._first + self._room
        self._first = following if following < len(self.notices) else 0
        by_keyboard = self.isAncestorOf(self.focusWidget() or self.window())
        self._fill()
        if by_keyboard:
            [button for banner in self.banners for button in banner.buttons][-1].setFocus()
