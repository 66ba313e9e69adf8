"""The File > Export menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.files import replacing
from nnsim.gui.document import Document
from nnsim.gui.shell import icons
from nnsim.gui.shell.file_controller import FileController, choose_output
from nnsim.gui.widgets.actions import action
from nnsim.progress import OnProgress
from nnsim.project.export.formats import export, protect_inputs

if TYPE_CHECKING:
    from nnsim.gui.shell.figure_export import Figure
    from nnsim.project.export.code import Language
    from nnsim.project.export.reproduce import Recipe

_KINDS = {
    ".nnsim": "nnsim projects",
    ".onnx": "ONNX models",
    ".html": "Web pages",
    ".csv": "CSV tables",
    ".png": "PNG pictures",
    ".svg": "SVG drawings",
}
_COPIED = {
    "python": "Copied Python that trains this network. To use a trained one as it is, save the "
    "project and give that file to nnsim.load.",
    "command": "Copied a command that trains this network.",
}
_NEEDS_COPY = (
    "Nothing is copied yet. The code needs a copy of this project to read, with any examples and "
    "recordings that are kept in it, so choose where that goes."
)


class ExportMenu(QMenu):
    """It also answers a right-click on any figure in the window."""

    def __init__(self, document: Document, files: FileController, window: QWidget) -> None:
        super().__init__("&Export", window)
        self._document, self._files, self._window = document, files, window
        self.setIcon(icons.icon("download"))
        self.setToolTipsVisible(True)

        def file(text: str, ending: str, tip: str, **how: bool) -> QAction:
            return action(self, text, partial(self._export, ending, **how), tip=tip)

        def code(text: str, language: "Language") -> QAction:
            tip = "Trains the current run again, to the same weights"
            return action(self, text, partial(self._copy, language), "copy", tip=tip)

        self.model = file("&Model alone…", "-model.nnsim", "For nnsim, with no examples or paths")
        self.onnx = file("Model as &ONNX…", ".onnx", "For other programs")
        self.report = file("&Report…", "-report.html", "One web page, with none of your examples")
        self.full_report = file(
            "Report with &examples…",
            "-report.html",
            "Adds your notes, the data's path and some of its rows, pictures or texts",
            examples=True,
        )
        self.history = file("Loss &history as CSV…", "-history.csv", "A row for each epoch")
        self.weights = file("&Weights as CSV…", "-weights.csv", "A row for each", weights=True)
        self.python = code("Copy as &Python", "python")
        self.command = code("Copy as &command", "command")
        models, reports = [self.model, self.onnx], [self.report, self.full_report]
        for group in (models, reports, [self.history, self.weights]):
            self.addActions(group)
            self.addSeparator()
        self.figures = self.addMenu("&Figure in view")
        self.addSeparator()
        self.addActions([self.python, self.command])

        self.aboutToShow.connect(self._list_figures)
        document.changed.connect(self._enable)
        window.installEventFilter(self)
        self._enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A right-click that no view wanted has risen to the window."""
        if watched is self._window and isinstance(event, QContextMenuEvent) and self._is_open():
            menu = QMenu(self._window)
            if self.offer(menu, self._window.childAt(event.pos())):
                menu.aboutToHide.connect(menu.deleteLater)
                menu.popup(event.globalPos())
                return True
            menu.deleteLater()
        return False

    def offer(self, menu: QMenu, widget: QWidget | None) -> bool:
        """Add the ways to keep the figure that `widget` is part of, if it is part of one."""
        from nnsim.gui.shell.figure_export import figures_in

        for figure in figures_in(self._window):
            if widget is not None and figure.widget.isAncestorOf(widget):
                menu.addActions(self._ways(menu, figure))
                return True
        return False

    def _is_open(self) -> bool:
        project = self._document.project
        return project.dataset is not None or project.checkpoint is not None

    def _enable(self) -> None:
        project = self._document.project
        self.menuAction().setEnabled(self._is_open())
        for each in (self.model, self.onnx, self.report, self.weights):
            each.setEnabled(project.model is not None)
        self.full_report.setEnabled(project.model is not None and project.dataset is not None)
        self.history.setEnabled(project.current_run is not None)
        for each in (self.python, self.command):
            each.setEnabled(project.dataset is not None)

    def _list_figures(self) -> None:
        from nnsim.gui.shell.figure_export import figures_in

        for old in self.figures.findChildren(QMenu):
            old.deleteLater()
        self.figures.clear()
        for number, figure in enumerate(figures_in(self._window), 1):
            menu = self.figures.addMenu(f"&{number}  {figure.name.replace('&', '&&')}")
            menu.addActions(self._ways(menu, figure))
        self.figures.menuAction().setEnabled(not self.figures.isEmpty())

    def _ways(self, menu: QMenu, figure: "Figure") -> list[QAction]:
        def copy() -> None:
            QGuiApplication.clipboard().setImage(figure.image())

        return [
            action(menu, "Save as &PNG…", partial(self._save_figure, figure, ".png"), "picture"),
            action(menu, "Save as &SVG…", partial(self._save_figure, figure, ".svg"), "picture"),
            action(menu, "Copy as p&icture", copy, "copy"),
        ]

    def _save_figure(self, figure: "Figure", suffix: str) -> None:
        from nnsim.gui.shell.figure_export import png

        # Painted now, on the window's thread: training goes on while the dialog is open.
        painted = figure.svg() if suffix == ".svg" else figure.image()
        project, source = self._document.project, self._document.path

        def write(path: Path, on_progress: OnProgress) -> list[str]:
            protect_inputs(project, path, source)
            with replacing(path) as file:
                file.write(painted if isinstance(painted, bytes) else png(painted))
            return [f"Saved the figure to {path}."]

        self._save(f" {figure.name}{suffix}", write)

    def _export(self, ending: str, **how: bool) -> None:
        document = self._document
        known = {"source": document.path, "prepared": document.prepared}
        self._save(ending, partial(export, document.project, **known, **how))  # type: ignore[arg-type]

    def _save(self, ending: str, write: Callable[[Path, OnProgress], list[str]]) -> None:
        if path := self._choose(ending):
            self._document.jobs.start("Exporting", partial(write, path), self._tell)

    def _choose(self, ending: str, title: str = "Export") -> Path | None:
        from nnsim.project.export.reproduce import file_name

        stem, _, suffix = (self._document.name + ending).rpartition(".")
        suggestion = self._files.folder / f"{file_name(stem)}.{suffix}"
        kinds = f"{_KINDS[suggestion.suffix]} (*{suggestion.suffix})"
        path = choose_output(self._window, title, suggestion, kinds)
        if path and path.suffix.lower() != suggestion.suffix:
            self._files.failed.emit(f"The name must end in .{suffix}, unlike {path.name}.")
            return None
        return path

    def _copy(self, language: "Language") -> None:
        from nnsim.project.export.reproduce import recipe

        document = self._document
        # During a training, the run that is meant is not yet in the project.
        project = replace(document.project, runs=()) if document.training else document.project
        protect = partial(protect_inputs, document.project, source=document.path)

        def work(copy: Path | None, on_progress: OnProgress) -> "Recipe | None":
            if copy:
                protect(copy)
            return recipe(project, language, on_progress, copy)

        def check(copy: Path | None = None) -> None:
            document.jobs.start("Checking the code", partial(work, copy), arrive)

        def arrive(found: "Recipe | None") -> None:
            if found is not None:
                QGuiApplication.clipboard().setText(found.text)
                self._tell([_COPIED[language], *found.remarks])
                return
            self._tell([_NEEDS_COPY])
            if copy := self._choose("-for-code.nnsim", "Save a copy for the code to read"):
                check(copy)

        check()

    def _tell(self, sentences: list[str]) -> None:
        self._files.told.emit(" ".join(sentences))


def offer_figure(menu: QMenu, widget: QWidget) -> None:
    """For a figure with a right-click menu of its own: add the ways to keep it."""
    if exports := widget.window().findChild(ExportMenu):
        menu.addSeparator()
        exports.offer(menu, widget)
