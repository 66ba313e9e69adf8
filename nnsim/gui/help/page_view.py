"""One page of the manual, with its links and the way back."""

from collections.abc import Callable
from posixpath import splitext

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QColor, QDesktopServices, QImage, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from nnsim.gui.help import pages
from nnsim.gui.help.search import Query, Section
from nnsim.gui.help.typesetting import blocks, selection, spans, typeset
from nnsim.gui.shell import theme

_MARGIN = 28
_MARKER = "#ffc400"  # a highlighter's yellow
_WIDEST = 860  # longer lines are hard to read


class PageView(QTextBrowser):
    turned = Signal()

    def __init__(self, read: Callable[[str], str]) -> None:
        """`read` gives the Markdown of the page with a name."""
        super().__init__(openLinks=False)
        self.setObjectName("page")
        self.setAccessibleName("Page")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._read = read
        self.page = ""
        self.matches: list[QTextCursor] = []  # highlighted
        self._query: Query | None = None
        self.trail: list[tuple[str, int]] = []  # the pages left, and how far each was scrolled
        self.anchorClicked.connect(self._follow_link)
        theme.on_change(self._restyle)

    def go_to(self, address: str) -> None:
        if self.page:
            self.trail.append((self.page, self.verticalScrollBar().value()))
        page, _, anchor = address.partition("#")
        self._show(page or self.page, 0)
        self.scrollToAnchor(anchor)
        bar = self.verticalScrollBar()
        if bar.value() < bar.maximum():  # Qt leaves no room above the heading
            bar.setValue(bar.value() - _MARGIN // 2)

    def go_to_hit(self, hit: Section) -> None:
        """To its heading or, where that would leave it out of view, to its first match."""
        if hit.page != self.page:
            self.go_to(hit.page)
        self.verticalScrollBar().setValue(0)
        every = list(blocks(self.document()))
        heading = [block for block in every if block.blockFormat().headingLevel()][hit.number]
        top = self.cursorRect(QTextCursor(heading)).top() - _MARGIN // 2
        if first := next((m for m in self.matches if m.position() > heading.position()), None):
            top = max(top, self.cursorRect(first).bottom() - self.viewport().height() * 2 // 3)
        self.verticalScrollBar().setValue(top)

    def highlight(self, query: Query | None) -> None:
        """Mark the query's words, on this page and on those that follow."""
        self._query, self.matches = query, []
        for block in blocks(self.document()):
            for match in query.any_word.finditer(block.text()) if query else ():
                # Qt counts in UTF-16 units, of which an emoji has two.
                start, end = (len(match.string[:at].encode("utf-16le")) // 2 for at in match.span())
                self.matches.append(selection(block, start, end))
        marks = [QTextEdit.ExtraSelection() for _ in self.matches]
        for mark, cursor in zip(marks, self.matches, strict=True):
            mark.cursor = cursor
            mark.format.setBackground(QColor(theme.mix(theme.colours().panel, _MARKER, 0.35)))
        self.setExtraSelections(marks)

    def go_back(self) -> None:
        self._show(*self.trail.pop())

    def _follow_link(self, url: QUrl) -> None:
        if url.isRelative():
            self.go_to(f"{splitext(url.path())[0]}#{url.fragment()}")
        else:
            QDesktopServices.openUrl(url)

    def _restyle(self) -> None:
        if self.page:
            self._show(self.page, self.verticalScrollBar().value())

    def _show(self, page: str, scrolled: int) -> None:
        self.page, document = page, self.document()
        self.setMarkdown(self._read(page))
        editing = QTextCursor(document)
        editing.beginEditBlock()  # or each change of format would lay the page out again
        typeset(document)
        self._fit()
        editing.endEditBlock()
        document.documentLayout().frameBoundingRect(document.rootFrame())  # lays all of it out
        self.verticalScrollBar().setValue(scrolled)
        self.highlight(self._query)
        self.turned.emit()

    def _fit(self) -> None:
        """Centre the text, and scale pictures to it: Qt's own scaling makes words unreadable."""
        document, scale = self.document(), self.devicePixelRatioF()
        room = min(self.viewport().width() - 2 * _MARGIN, _WIDEST)
        frame = document.rootFrame().frameFormat()
        frame.setMargin((self.viewport().width() - room) / 2)
        frame.setTopMargin(_MARGIN)
        frame.setBottomMargin(_MARGIN)
        document.rootFrame().setFrameFormat(frame)
        for span, look in spans(document):
            if look.isImageFormat():
                place = look.toImageFormat()
                picture = QImage(pages.folder() / place.name())
                width = min(room - 2, picture.width())
                smoothly = Qt.TransformationMode.SmoothTransformation
                picture = picture.scaledToWidth(round(width * scale), smoothly)
                document.addResource(document.ResourceType.ImageResource, place.name(), picture)
                place.setWidth(width)
                span.setCharFormat(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()
