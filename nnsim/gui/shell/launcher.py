"""nnsim's entry among the desktop's applications, so that it starts without a terminal."""

import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

import platformdirs
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

from nnsim.errors import NnsimError
from nnsim.files import replacing, shipped

# -P keeps a file such as numpy.py in the user's folder from being imported.
_ARGUMENTS = "-P -m nnsim"


@dataclass(frozen=True)
class DesktopEntry:
    """The files that make an entry, by their path in `folder`. The first one starts nnsim."""

    folder: Path
    files: dict[str, bytes]
    indexers: tuple[
        tuple[str, str], ...
    ] = ()  # programs to run after a change, each on a subfolder
    bundle: str = ""  # a subfolder that is nnsim's alone

    def is_there(self) -> bool:
        """One left by an install that has moved does not count, so that adding mends it."""
        name, content = next(iter(self.files.items()))
        try:
            return (self.folder / name).read_bytes() == content
        except OSError:
            return False

    def add(self) -> str:
        # The starter comes last, so that an entry which is there is whole.
        for name, content in reversed(self.files.items()):
            path = self.folder / name
            with suppress(OSError):  # writing then fails, and says why
                path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(content)
            if content.startswith(b"#!"):
                path.chmod(0o755)
        self._index()
        return f"nnsim is now among your applications. Wrote {self._listing()}."

    def remove(self) -> str:
        try:
            for name in self.files:
                (self.folder / name).unlink(missing_ok=True)
            if self.bundle:
                shutil.rmtree(self.folder / self.bundle)
        except OSError as error:
            raise NnsimError(f"Cannot remove {error.filename}: {error.strerror}.") from None
        self._index()
        return f"nnsim is no longer among your applications. Removed {self._listing()}."

    def _listing(self) -> str:
        return f"{self.bundle or ', '.join(self.files)} in {self.folder}"

    def _index(self) -> None:
        for program, subfolder in self.indexers:
            if shutil.which(program):
                subprocess.run([program, self.folder / subfolder], capture_output=True, check=False)


def entry(system: str = sys.platform, python: str = sys.executable) -> DesktopEntry:
    make = {"win32": _start_menu, "darwin": _application}.get(system, _freedesktop)
    return make(_folder(system), python)


def _folder(system: str) -> Path:
    if system == "win32":
        return platformdirs.user_data_path(roaming=True) / "Microsoft/Windows/Start Menu/Programs"
    return Path.home() / "Applications" if system == "darwin" else platformdirs.user_data_path()


def _resource(name: str) -> Path:
    return shipped("resources") / name


def _freedesktop(folder: Path, python: str) -> DesktopEntry:
    # Escaped twice, as the specification asks: once as an argument, and once as a value.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", python).replace("%", "%%")
    command = f'"{argument}" {_ARGUMENTS}'.replace("\\", "\\\\")
    desktop = Template(_resource("desktop/nnsim.desktop").read_text(encoding="utf-8"))
    files = {
        "applications/nnsim.desktop": desktop.substitute(command=command).encode(),
        "icons/hicolor/scalable/apps/nnsim.svg": _resource("icons/nnsim.svg").read_bytes(),
        "mime/packages/nnsim.xml": _resource("desktop/nnsim.xml").read_bytes(),
    }
    indexers = ("update-mime-database", "mime"), ("update-desktop-database", "applications")
    return DesktopEntry(folder, files, indexers)


def _start_menu(folder: Path, python: str) -> DesktopEntry:
    """pythonw opens no console, and code page 65001 is UTF-8."""
    windowed = re.sub(r"python\.exe$", "pythonw.exe", python).replace("%", "%%")
    script = f'@chcp 65001 >nul\r\n@start "" "{windowed}" {_ARGUMENTS} %*\r\n'
    return DesktopEntry(folder, {"nnsim.cmd": script.encode()})


def _application(folder: Path, python: str) -> DesktopEntry:
    script = f'#!/bin/sh\nexec {shlex.quote(python)} {_ARGUMENTS} "$@"\n'
    about = {
        "CFBundleName": "nnsim",
        "CFBundleIdentifier": "nnsim",
        "CFBundleExecutable": "nnsim",
        "CFBundleIconFile": "nnsim",
        "CFBundlePackageType": "APPL",
        "NSCameraUsageDescription": "To take the pictures that a network learns and recognises.",
        "NSHighResolutionCapable": True,
    }
    files = {
        "nnsim.app/Contents/MacOS/nnsim": script.encode(),
        "nnsim.app/Contents/Info.plist": plistlib.dumps(about),
        "nnsim.app/Contents/Resources/nnsim.icns": _icns(),
    }
    return DesktopEntry(folder, files, bundle="nnsim.app")


def _icns() -> bytes:
    reader, buffer = QImageReader(str(_resource("icons/nnsim.svg"))), QBuffer()
    reader.setScaledSize(QSize(512, 512))
    QImageWriter(buffer, b"icns").write(reader.read())
    return bytes(buffer.data().data())
