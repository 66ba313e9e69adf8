"""How long work says where it is, and learns that it is no longer wanted."""

from collections.abc import Callable

OnProgress = Callable[[str, float | None], None]
"""Takes what is being done and the fraction finished, if known. It may raise `Cancelled`."""


def silent(doing: str, fraction: float | None) -> None:
    """The progress callback for callers who do not watch."""
