"""Ctrl-C, `kill` or a closed terminal as a request to stop, so that what was learnt is kept."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread


@contextmanager
def interruption(stop: Callable[[], object]) -> Iterator[None]:
    """Calls `stop` in place of raising KeyboardInterrupt, which only the main thread ever gets."""
    if current_thread() is not main_thread():
        yield
        return
    before = {n: signal.signal(n, lambda *_: stop()) for n in (signal.SIGINT, signal.SIGTERM)}
    if hangup := hangup_signal():
        before[hangup] = signal.signal(hangup, _on_hangup(stop))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def hangup_signal() -> signal.Signals | None:
    """SIGHUP, unless the system has none, or `nohup` has asked that it be ignored."""
    hangup: signal.Signals | None = getattr(signal, "SIGHUP", None)
    return hangup if hangup and signal.getsignal(hangup) != signal.SIG_IGN else None


def _on_hangup(stop: Callable[[], object]) -> Callable[..., None]:
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

    def handle(number: int, _: object) -> None:
        # The shell and the system each send one. A second stop would cut a search's winner short.
        signal.signal(number, lambda *_: None)
        for descriptor in terminals:
            if not os.isatty(descriptor):  # it has closed, and every write to it would fail
                with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                    os.dup2(nowhere.fileno(), descriptor)
        stop()

    return handle
