"""Choosing picture and video files."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from nnsim.data.images.sources import SUFFIXES, VIDEOS


def _filter(name: str, suffixes: tuple[str, ...]) -> str:
    return f"{name} ({' '.join(f'*{each}' for each in suffixes)});;All files (*)"


def choose_pictures(parent: QWidget) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, "Add", "", _filter("Pictures", SUFFIXES))
    return list(map(Path, names))


def choose_file(parent: QWidget, video: bool) -> Path | None:
    kinds = _filter("Videos", VIDEOS) if video else _filter("Pictures", SUFFIXES)
    name, _ = QFileDialog.getOpenFileName(parent, "Open", "", kinds)
    return Path(name) if name else None
