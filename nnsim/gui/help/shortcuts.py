"""The page of keyboard shortcuts, written from the window's own actions."""

from collections.abc import Iterable, Mapping

from PySide6.QtGui import QAction, QKeySequence

from nnsim.gui.help import topics

PAGE, TITLE = "shortcuts", "Keyboard shortcuts"


def page(groups: Mapping[str, Iterable[QAction]]) -> str:
    """Markdown with a table for each group. An action is listed where it comes first."""
    lines = [
        f"# {TITLE}",
        "",
        "Tab and Shift+Tab move between controls, Space presses a button, and Alt opens the menus. "
        f"[Keys]({topics.KEYS}) has the main path by keyboard.",
    ]
    listed: set[QAction] = set()
    for title, actions in groups.items():
        new = [action for action in actions if action.shortcuts() and action not in listed]
        listed.update(new)
        if rows := dict.fromkeys(f"| {action.iconText()} | {_keys(action)} |" for action in new):
            lines += ["", f"## {title}", "", "| Command | Keys |", "|---|---|", *rows]
    return "\n".join(lines)


def _keys(action: QAction) -> str:
    """The first two: the system adds rare ones, such as F14 for Undo."""
    names = (keys.toString(QKeySequence.SequenceFormat.NativeText) for keys in action.shortcuts())
    return " or ".join(f"`{name}`" for name in list(names)[:2])
