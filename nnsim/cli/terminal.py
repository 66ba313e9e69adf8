"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import Any, TextIO, cast

from nnsim.data.dataset import Raw
from nnsim.data.table import Doubt
from nnsim.progress import OnProgress, silent


class _Messages:
    """Standard error. Work goes on and is saved even once no terminal or pipe takes messages."""

    def __init__(self) -> None:
        self._stream = sys.stderr

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
            self._stream.flush()
        return len(text)

    def flush(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def say(*messages: str) -> None:
    """Each on its own line, unless it is empty."""
    _Messages().write("".join(f"{message}\n" for message in messages if message))


def doubts_of(raw: Raw) -> Iterator[str]:
    """Each with the options that settle it another way, if there are any."""
    for doubt in raw.doubts:
        mends = doubt.mends() if isinstance(doubt, Doubt) else {}
        ways = [
            f"--read {name}={value}" + f" ({choice})" * (len(mends) > 1)
            for choice, settings in mends.items()
            for name, value in settings.items()
        ]
        lead = "To settle it" if len(ways) > 1 else "Otherwise"
        yield f"{doubt} {lead}, add {' or '.join(ways)}" if ways else doubt


def say_how_read(raw: Raw) -> None:
    """What was left out of the data, and what had to be guessed."""
    for sentence in (*raw.skipped, *doubts_of(raw)):
        say(sentence)


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, indent=2))


def csv_output() -> TextIO:
    """Standard output as UTF-8 with line ends left alone, whatever the terminal's locale."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar that shows on a terminal only, and is gone afterwards."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(file=cast(TextIO, _Messages()))
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(doing: str, fraction: float | None) -> None:
            bar.tasks[0].total = None if fraction is None else 1
            bar.update(task, description=doing, completed=fraction)

        yield show
