"""Checking that Qt can start. Its own failure is an abort that may blame the wrong library."""

import ctypes
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from nnsim.errors import NnsimError

_ODD_NAMES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    on_wayland = "WAYLAND_DISPLAY" in os.environ
    if not (platform or on_wayland or os.environ.get("DISPLAY")):
        raise NnsimError(
            "There is no screen to open a window on. `nnsim --help` lists the commands."
        )
    uses_x11 = platform.startswith("xcb") or not (platform or on_wayland)
    require_libraries("plugins/platforms/libqxcb.so" if uses_x11 else "lib/libQt6Gui.so.6")


def require_libraries(part_of_qt: str) -> None:
    """Raises `NnsimError` with the packages to install if this file of Qt's cannot be loaded."""
    spec = find_spec("PySide6")
    path = Path(spec.origin).parent / "Qt" / part_of_qt if spec and spec.origin else None
    if path is None or not path.exists():  # a distribution's own Qt brings its libraries along
        return
    try:
        ctypes.CDLL(str(path))
    except OSError as error:
        listing = subprocess.run(["ldd", path], capture_output=True, text=True, check=False).stdout
        raise NnsimError(advice(listing) or f"Qt cannot start: {error}") from None


def advice(ldd_listing: str) -> str | None:
    missing = sorted(set(re.findall(r"(\S+) => not found", ldd_listing)))
    if not missing:
        return None
    packages = " ".join(sorted(set(map(_debian_package, missing))))
    return (
        f"Qt needs system libraries that are not installed: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu: sudo apt install {packages}"
    )


def _debian_package(library: str) -> str:
    """Debian's rule: libfoo.so.1 is in libfoo1, and libfoo2.so.1 in libfoo2-1."""
    name, _, number = library.lower().partition(".so.")
    return _ODD_NAMES.get(library, f"{name}{'-' * name[-1].isdigit()}{number}")


def require_multimedia() -> None:
    """Call before importing Qt's multimedia, which only cameras and videos need."""
    if sys.platform == "linux":
        require_libraries("lib/libQt6Multimedia.so.6")
        require_libraries("plugins/multimedia/libffmpegmediaplugin.so")
    from PySide6.QtCore import QLoggingCategory

    # It reports every optional library that it lacks. Failures that matter are told in place.
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
