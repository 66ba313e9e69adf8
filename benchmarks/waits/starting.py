"""From the command to a window, and from there to a first point on the plot."""

from collections.abc import Iterator
from time import perf_counter

from nnsim.gui.shell.window import MainWindow
from waits.driving import Pulse, first_point, open_file, rest, settle
from waits.figures import Figure, Setup


def ready(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    pulse = Pulse()
    yield Figure("Window ready, from the command", window.property("ready after"), "s", 1)
    rest(0.1)
    settle(window)
    yield Figure("  longest gap between frames as the engine loads", pulse.longest_gap(), "ms")


def first_training(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    """A file is opened and Train is pressed at once, so none of the compiling is hidden."""
    open_file(window, setup.table())
    pulse, said, space = Pulse(), [], window.workspace
    space.control.changed.connect(lambda: said.append(space.dock.verdict.text()))
    seconds, gap = first_point(window), pulse.longest_gap()
    yield Figure("First training, empty kernel cache", seconds, "s", 10, note=f'"{said[0]}"')
    yield Figure("  longest gap between frames", gap, "ms")


def later_training(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    """Train is pressed a second after the file shows, which is as quick as a hand is."""
    started = perf_counter()
    open_file(window, setup.table())
    opening = perf_counter() - started
    rest(1)
    yield Figure("Train to the first point", first_point(window), "s", 0.3)
    settle(window)
    yield Figure("  the next time", first_point(window), "s", 0.3)
    yield Figure("  before that, opening a table as soon as ready", opening, "s")
