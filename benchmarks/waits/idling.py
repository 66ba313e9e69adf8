"""Processor use while nobody touches the window, as a share of one core."""

from collections.abc import Iterator
from time import perf_counter, process_time

import psutil
from window import wait_until

from nnsim.gui.shell.window import MainWindow
from waits.driving import open_file, rest, settle
from waits.figures import Figure, Setup


def in_children() -> float:
    """Seconds on the processor, which takes a moment of this process's own to find."""
    children = psutil.Process().children(recursive=True)
    return sum(sum(child.cpu_times()[:2]) for child in children)


def idle(setup: Setup, window: MainWindow) -> Iterator[Figure]:
    def figure(where: str) -> Figure:
        rest(0.5)
        settle(window)
        theirs, started, own = in_children(), perf_counter(), process_time()
        rest(0.3 if setup.small else 3)
        used, seconds = process_time() - own, perf_counter() - started
        return Figure(f"Idle, {where}", 100 * (used + in_children() - theirs) / seconds, "%", 1)

    wait_until(lambda: window.workspace)  # it is built ahead, once the engine is ready
    yield figure("start page")
    open_file(window, setup.table())
    space = window.workspace
    space.control.train.trigger()
    settle(window)
    assert window.document.project.model
    for index in range(space.tabs.count()):
        space.tabs.setCurrentIndex(index)
        yield figure(f"{space.tabs.tabText(index)} after training")
