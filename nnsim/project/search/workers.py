"""The child processes that run trials on this machine.

The standard process pool would not do: it breaks for good when one worker dies, cannot end a task
that is under way, and runs the user's script again in each child.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from nnsim.files import PACKAGE

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_Child = subprocess.Popen[bytes]


class Workers(Executor):
    """An executor whose workers all hold a search's examples, which each is sent once."""

    def count(self) -> int:
        """How many trials can run at once just now."""
        raise NotImplementedError


class LocalWorkers(Workers):
    """A worker that dies fails its current task, and is replaced."""

    def __init__(self, count: int, prepare: Callable[[], object]) -> None:
        """Each worker calls `prepare` first."""
        self._prepare, self._closed, self._lock = prepare, False, Lock()
        self._waiting: SimpleQueue[tuple[Future[Any], bytes] | None] = SimpleQueue()
        self.children = [_spawn() for _ in range(count)]
        self._threads = [Thread(target=self._feed, args=(i,), daemon=True) for i in range(count)]
        for thread in self._threads:
            thread.start()

    def count(self) -> int:
        return len(self.children)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.put((future, pickle.dumps((fn, args, kwargs))))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, tasks that are under way end too."""
        with self._lock:
            self._closed |= cancel_futures
            for child in self.children:
                self._waiting.put(None)
                if cancel_futures:
                    child.kill()
        for thread in self._threads if wait else ():
            thread.join()

    def _feed(self, place: int) -> None:
        prepared = False
        while (waiting := self._waiting.get()) is not None:
            future, task = waiting
            if self._closed:
                future.cancel()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                if not prepared:
                    _ask(self.children[place], pickle.dumps((self._prepare, (), {})))
                    prepared = True
                future.set_result(_ask(self.children[place], task))
            except (OSError, EOFError, pickle.UnpicklingError):
                future.set_exception(BrokenExecutor("Its worker was lost."))
                with self._lock:
                    if not self._closed:
                        _end(self.children[place])
                        self.children[place], prepared = _spawn(), False
            except Exception as error:
                future.set_exception(error)
        _end(self.children[place])


def _spawn() -> _Child:
    # -P keeps the user's current folder off the child's import path.
    paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(paths)},
        start_new_session=True,  # Ctrl-C is for the parent
    )


def _end(child: _Child) -> None:
    child.kill()
    with suppress(OSError), child:  # closes its pipes, and waits
        pass
    child.wait()


def _ask(child: _Child, task: bytes) -> Any:
    assert child.stdin and child.stdout
    child.stdin.write(task)
    child.stdin.flush()
    result, failure = pickle.load(child.stdout)
    if failure:
        raise RuntimeError(failure)
    return result


def serve() -> None:
    """A child's life. It ends with its input, so also when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever is printed must not mix with them
    tasks: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    while True:
        function, args, kwargs = tasks.get()
        try:
            answer = function(*args, **kwargs), ""
        except Exception as error:
            answer = None, f"{type(error).__name__}: {error}"
        pickle.dump(answer, results)
        results.flush()
