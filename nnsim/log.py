"""The log of unexpected errors and native crashes, shared by the window and the command line."""

import faulthandler
import logging
import platform
import traceback
from contextlib import suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

LOG = logging.getLogger("nnsim")
MOST_BYTES, OLDER_LOGS = 1_000_000, 2
NO_MEMORY = "There is not enough memory for this."


class _Handler(RotatingFileHandler):
    def doRollover(self) -> None:
        super().doRollover()
        self.catch_crashes()

    def catch_crashes(self) -> None:
        """faulthandler holds on to a file's descriptor, so it has to be given each new file."""
        if self.stream:
            faulthandler.enable(self.stream)

    def handleError(self, record: logging.LogRecord) -> None:
        """A log on a full disk must not print a traceback of its own."""


def log_path() -> Path:
    return platformdirs.user_log_path("nnsim") / "nnsim.log"


def start_log() -> None:
    """For a process that is nnsim's own. It runs without a log if none can be written."""
    if LOG.handlers:
        return
    LOG.addHandler(logging.NullHandler())  # keeps Python from falling back on standard error
    with suppress(OSError):
        log_path().parent.mkdir(0o700, parents=True, exist_ok=True)
        handler = _Handler(log_path(), "a", MOST_BYTES, OLDER_LOGS, "utf-8", errors="replace")
        handler.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(message)s"))
        LOG.addHandler(handler)
        handler.catch_crashes()


@dataclass(frozen=True)
class Fault:
    """An unexpected error, as text, so that it keeps none of the failed work's memory alive."""

    summary: str
    details: str

    @classmethod
    def logged(cls, error: BaseException) -> "Fault":
        from importlib.metadata import version

        words = str(error).strip().partition("\n")[0][:200]
        setting = f"nnsim {version('nnsim')}, Python {platform.python_version()}"
        details = f"{setting}, {platform.platform()}\n{''.join(traceback.format_exception(error))}"
        LOG.error("Unexpected error in %s", details)
        named = ": ".join(filter(None, [type(error).__name__, words]))
        return cls(f"Unexpected error ({named}).", details)
