"""Small widgets that every view uses. Their look is in `resources/themes/style.qss`."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from nnsim.gui.shell import icons
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox

Role = Literal["title", "heading", "muted", "figure", "error"]
Level = Literal["info", "warning", "error"]


def label(text: str = "", role: Role | None = None, *, wrap: bool = False) -> QLabel:
    """A label that shows its text as it is, never as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def plain_tooltip(text: str) -> str:
    """Text for `setToolTip` that shows as it is, and wraps."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(sentences: Sequence[str], most: int = 3) -> str:
    more = len(sentences) - most
    return " ".join(sentences[:most]) + f" And {more:,} more." * (more > 0)


def set_look(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet tests. Qt does not notice that by itself."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def button(text: str, icon: str | None = None, primary: bool = False) -> QPushButton:
    """A push button. The primary one, at most one in a view, has the accent colour."""
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("primary", primary)
    # The focus ring is for the keyboard: a click leaves the focus with the user's work.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        widget.setIcon(icons.icon(icon, "on_accent" if primary else "text"))
    return widget


def search_field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name)
    field.setAccessibleName(name)
    field.addAction(icons.icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return field


class IconLabel(QWidget):
    """An icon by itself. Unlike a label's pixmap, it follows the theme and the screen's scale."""

    def __init__(self, icon: QIcon, size: int = 16) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(size, size)

    def set_icon(self, icon: QIcon) -> None:
        self._icon = icon
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class ElidedLabel(QLabel):
    """One line of plain text that ends in "…" where there is no room. The tooltip has it all."""

    def __init__(self, text: str = "", role: Role | None = None) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room, elided = self.contentsRect(), self.fontMetrics().elidedText
        # Hinted text can measure a fraction of a pixel more than the label asked for.
        text = elided(self.text(), Qt.TextElideMode.ElideRight, room.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), text)


class Card(QFrame):
    """A rounded panel. Add its contents to `body`."""

    def __init__(self, heading: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.body = vbox(on=self, margins=12, spacing=8)
        if heading:
            self.body.addWidget(label(heading, "heading"))


class EmptyState(QWidget):
    """What a view shows while it has nothing to show: why, and what to do next."""

    def __init__(
        self, icon: str, title: str, text: str, buttons: Sequence[QPushButton] = ()
    ) -> None:
        super().__init__()
        self.title = label(title, "title", wrap=True)
        self.text = label(text, "muted", wrap=True)
        for words in (self.title, self.text):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = IconLabel(icons.icon(icon, "faint"), 36), 0, Qt.AlignmentFlag.AlignHCenter
        row = hbox(STRETCH, *buttons, STRETCH)
        column = vbox(STRETCH, picture, self.title, self.text, 4, row, STRETCH, spacing=8)
        # The middle third keeps lines short enough to read.
        hbox((STRETCH, 1), (column, 1), (STRETCH, 1), on=self)

    def show_text(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)


class Banner(QFrame):
    """A message in place of a pop-up. It takes no room while it has nothing to say."""

    closed = Signal()

    def __init__(self, closable: bool = True, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._icon = IconLabel(icons.icon("info"))
        self._words = label(wrap=True)
        self._words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = hbox()
        self.buttons: list[QPushButton] = []
        parts = self._icon, (self._words, 1), self._actions
        row = hbox(*parts, on=self, margins=(10, 6, 6, 6), spacing=8)
        if closable:
            close = QToolButton()
            close.setIcon(icons.icon("close", "muted"))
            close.setIconSize(QSize(12, 12))
            close.setAccessibleName("Close message")
            close.clicked.connect(self.clear)
            close.clicked.connect(self.closed)
            row.addWidget(close)
        self.hide()

    def text(self) -> str:
        return self._words.text()

    def show_message(
        self,
        text: str,
        level: Level = "info",
        actions: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        """Replace the message. `actions` gives each button's text and what it does."""
        self._words.setText(text)
        colour = {"info": "accent", "warning": "warning", "error": "danger"}[level]
        self._icon.set_icon(icons.icon("info" if level == "info" else "warning", colour))
        set_look(self, "level", level)
        while self.buttons:
            old = self.buttons.pop()
            old.hide()
            old.deleteLater()
        for name, act in (actions or {}).items():
            new = button(name)
            new.clicked.connect(lambda _=False, act=act: act())
            self._actions.addWidget(new)
            self.buttons.append(new)
        self.setVisible(bool(text))

    def reword(self, text: str) -> None:
        """The buttons stay as they are, even in mid-click."""
        self._words.setText(text)

    def clear(self) -> None:
        self.show_message("")


class Fold(QWidget):
    """Contents that stay out of the way until asked for."""

    def __init__(self, contents: QWidget, title: str = "More") -> None:
        super().__init__()
        self.contents = contents
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setIconSize(QSize(12, 12))
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggle.toggled.connect(self._show)
        vbox(self.toggle, contents, on=self, margins=0, spacing=6)
        self._show(False)

    def _show(self, unfolded: bool) -> None:
        self.toggle.setIcon(icons.icon("chevron-down" if unfolded else "chevron-right", "muted"))
        self.contents.setVisible(unfolded)


class Segmented(QFrame):
    """One choice among a few, all in view. `chosen` tells only of the user's choices."""

    chosen = Signal(int)

    def __init__(self, choices: Sequence[str], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.buttons = [button(choice) for choice in choices]
        self._group = QButtonGroup(self)
        hbox(*self.buttons, on=self, margins=2, spacing=0)
        for index, each in enumerate(self.buttons):
            each.setCheckable(True)
            self._group.addButton(each, index)
        self.set_index(0)
        self._group.idClicked.connect(self.chosen)

    def index(self) -> int:
        return self._group.checkedId()

    def set_index(self, index: int) -> None:
        self.buttons[index].setChecked(True)
