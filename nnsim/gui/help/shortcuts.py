"""The page of keyboard shortcuts, written from the window's own actions."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from nnsim.gui.help import topics

PAGE, TITLE = "shortcuts", "Keyboard shortcuts"
_ANYWHERE = Qt.ShortcutContext.WindowShortcut


def page(bar: QMenuBar, views: Mapping[str, QWidget]) -> str:
    """Markdown with a table for each view, after one for each menu's keys that work everywhere."""
    groups = {
        f"{top.iconText()} menu": [a for a in menu.actions() if a.shortcutContext() == _ANYWHERE]
        for top in bar.actions()
        if (menu := QMenu.menuInAction(top))
    }
    for name, view in views.items():
        groups[f"In {name}"] = [a for w in (view, *view.findChildren(QWidget)) for a in w.actions()]
    lines = [
        f"# {TITLE}",
        "",
        "Tab and Shift+Tab move between controls, Space or Enter presses a button, and Alt opens "
        f"the menus. [Keys]({topics.KEYS}) has the main path by keyboard.",
    ]
    listed: set[QAction] = set()
    for title, actions in groups.items():
        new = [action for action in actions if action.shortcuts() and action not in listed]
        listed.update(new)
        if rows := dict.fromkeys(f"| {action.iconText()} | {_keys(action)} |" for action in new):
            lines += ["", f"## {title}", "", "| Command | Keys |", "|---|---|", *rows]
    return "\n".join(lines)


def _keys(action: QAction) -> str:
    """The first two are enough to know."""
    names = (keys.toString(QKeySequence.SequenceFormat.NativeText) for keys in action.shortcuts())
    return " or ".join(f"`{name}`" for name in list(names)[:2])
