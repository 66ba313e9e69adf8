"""One way to declare a menu or button action."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QToolButton

from nnsim.gui.shell import icons


def action(
    parent: QObject,
    text: str,
    act: Callable[[], object],
    icon: str | None = None,
    key: str | QKeySequence.StandardKey | None = None,
    tip: str = "",
) -> QAction:
    new = QAction(text, parent)
    new.triggered.connect(lambda: _after_typing(act))
    if icon:
        new.setIcon(icons.icon(icon))
    if key is not None:
        new.setShortcut(QKeySequence(key))
    if tip:
        new.setToolTip(f"{tip} ({new.shortcut().toString()})" if key else tip)
    return new


def _after_typing(act: Callable[[], object]) -> None:
    """Shortcuts and tool buttons take no focus, so a value still being typed would be missed."""
    field = QApplication.focusWidget()
    if isinstance(field, QLineEdit | QAbstractSpinBox):
        field.clearFocus()
        # A cell's editor has closed by now.
        (field if field.isVisible() else field.parentWidget() or field).setFocus()
    act()


def tool_button(of: QAction, with_text: bool = False) -> QToolButton:
    tool = QToolButton()
    tool.setDefaultAction(of)
    tool.setIconSize(QSize(16, 16))
    tool.setAccessibleName(of.iconText())
    tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if with_text:
        tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return tool
