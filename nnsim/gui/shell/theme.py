"""The window's colours, light and dark."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QObject, Signal


@dataclass(frozen=True)
class Colours:
    """Each is a "#rrggbb" string, which Qt, pyqtgraph and style sheets all take."""

    window: str  # behind everything
    panel: str  # cards, tables and side panels
    raised: str  # controls, menus and nodes
    canvas: str  # the editor's floor
    border: str  # between areas
    outline: str  # around controls
    text: str
    muted: str  # secondary text
    faint: str  # disabled text
    accent: str
    on_accent: str
    negative: str  # orange and blue stay apart in every common kind of colour blindness
    positive: str
    good: str
    warning: str
    danger: str
    series: tuple[str, ...]  # after Okabe and Ito


LIGHT = Colours(
    window="#f7f7f9",
    panel="#ffffff",
    raised="#ffffff",
    canvas="#f1f2f5",
    border="#e3e4e9",
    outline="#d0d2da",
    text="#1d1e24",
    muted="#636774",
    faint="#a2a5b1",
    accent="#5b5bd6",
    on_accent="#ffffff",
    negative="#e2741a",
    positive="#1f77d0",
    good="#157f52",
    warning="#a16207",
    danger="#cc2f3a",
    series=("#1f77d0", "#e2741a", "#009e73", "#c2639a", "#3aa6dd", "#b39500", "#b5401a", "#636774"),
)
DARK = Colours(
    window="#18191d",
    panel="#1e1f24",
    raised="#282a31",
    canvas="#131417",
    border="#2d2f36",
    outline="#3d404a",
    text="#e9eaee",
    muted="#9b9fad",
    faint="#626673",
    accent="#6865e3",
    on_accent="#ffffff",
    negative="#f59a45",
    positive="#55a5f5",
    good="#45c58d",
    warning="#e8b341",
    danger="#ff7b81",
    series=("#55a5f5", "#f59a45", "#2fc49a", "#dd8fba", "#9bd8f7", "#e5d74c", "#e2683c", "#9b9fad"),
)


class _Theme(QObject):
    changed = Signal()
    colours = LIGHT


_theme = _Theme()


def colours() -> Colours:
    """The colours now in use. Ask at each paint, or again in `on_change`."""
    return _theme.colours


def use(new: Colours) -> None:
    _theme.colours = new
    _theme.changed.emit()


def on_change(method: Callable[[], None]) -> None:
    """Call a QObject's method after each change of theme, for as long as that object lives.

    Pass a bound method and never a lambda: Qt can drop the connection only if it knows the owner.
    """
    _theme.changed.connect(method)


@lru_cache(256)
def mix(base: str, other: str, share: float) -> str:
    """`base` with a share, from 0 to 1, of `other` in it."""
    start, end = bytes.fromhex(base[1:]), bytes.fromhex(other[1:])
    return "#" + bytes(round(a + (b - a) * share) for a, b in zip(start, end, strict=True)).hex()
