"""Ctrl-C, or `kill`, as a request to stop, so that what was learnt is kept."""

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
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
