"""The workers of a Dask cluster, behind the same interface as those on this machine."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any

from distributed import Client, WorkerPlugin

from nnsim.errors import NnsimError
from nnsim.project.search.trial import hold, release
from nnsim.project.search.workers import Workers

_FOR_SCHEDULER, _FOR_WORKERS = 3, 5  # seconds to wait


class _Examples(WorkerPlugin):
    """The scheduler keeps a plugin, and hands it to every worker, also to one that joins later."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self._data = name, data

    def setup(self, worker: object) -> None:
        hold(self.name, self._data)

    def teardown(self, worker: object) -> None:
        release(self.name)


class Cluster(Workers):
    """Dask gives the trial of a lost worker to another."""

    def __init__(self, address: str, search: str, data: bytes) -> None:
        dask: Any = Client
        with ExitStack() as undo:
            try:
                client = dask(address, timeout=_FOR_SCHEDULER, set_as_default=False)
                self._client = undo.enter_context(client)
            except (OSError, ValueError):
                raise NnsimError(
                    f'There is no Dask scheduler at "{address}". An address looks like '
                    "tcp://HOST:8786."
                ) from None
            try:
                self._client.wait_for_workers(1, timeout=_FOR_WORKERS)
            except TimeoutError:
                raise NnsimError(f'The cluster at "{address}" has no workers.') from None
            undo.callback(self._forget, search)
            try:
                self._client.register_plugin(_Examples(search, data))
            except Exception as error:  # whatever the other machine raised
                raise NnsimError(
                    f"The cluster cannot take the data ({error}). Its scheduler and workers need "
                    "the same version of nnsim as this machine."
                ) from None
            self._executor = self._client.get_executor(pure=False)
            self._undo = undo.pop_all()

    def count(self) -> int:
        if self._client.status != "running":
            return 0
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError):
            return 0

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(fn, *args, **kwargs)
        except Exception as error:  # the scheduler is gone, but the trials so far still count
            future = Future()
            future.set_exception(error)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if wait and not cancel_futures:
            self._executor.shutdown()
        self._undo.close()

    def _forget(self, search: str) -> None:
        with suppress(Exception):  # the result does not depend on a cluster that is going away
            self._client.unregister_worker_plugin(search)
