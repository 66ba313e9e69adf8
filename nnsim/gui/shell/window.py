"""The main window: the start page or the open project, under the menus."""

from functools import partial
from importlib import import_module
from threading import Event
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from nnsim.gui.document import EMPTY, Document
from nnsim.gui.help import topics
from nnsim.gui.help.menu import HelpMenu
from nnsim.gui.shell import icons, launcher, style
from nnsim.gui.shell.autosave import Autosave
from nnsim.gui.shell.autosave_files import Draft
from nnsim.gui.shell.crash_handling import ErrorHandler
from nnsim.gui.shell.drops import accept_as_copy, dropped_paths
from nnsim.gui.shell.export_menu import ExportMenu
from nnsim.gui.shell.file_controller import FileController
from nnsim.gui.shell.recovery import RecoveryOffer
from nnsim.gui.shell.source_notice import SourceNotice
from nnsim.gui.shell.start_page import StartPage
from nnsim.gui.shell.status_bar import StatusBar
from nnsim.gui.widgets import tab_order
from nnsim.gui.widgets.actions import action
from nnsim.gui.widgets.basic import Banner
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.enter_key import EnterKey
from nnsim.gui.widgets.file_dialogs import TypedPaths
from nnsim.log import Fault, log_path
from nnsim.progress import OnProgress
from nnsim.project.storage.embedded_data import refers_to_table

if TYPE_CHECKING:
    from nnsim.gui.shell.workspace import Workspace

Keys = QKeySequence.StandardKey
_THEMES: dict[style.Mode, str] = {
    "system": "Follow the &system",
    "light": "&Light",
    "dark": "&Dark",
}
_BREATH = 20  # milliseconds


class MainWindow(QMainWindow):
    warmed = Signal()  # all that starting loads is loaded

    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        self._preferences = preferences
        self._apply_theme(cast(style.Mode, preferences.value("theme", "system")))
        self.document = Document(self)
        self.file_controller = FileController(self.document, preferences, self)
        self.workspace: Workspace | None = None  # built later, to start sooner
        self._engine_ready = Event()
        self.banner, self.status = Banner(), StatusBar(self.document.jobs)
        self.error_handler, self.autosave = ErrorHandler(self), Autosave(self.document, self)
        self.recovery, self.autosave_trouble = RecoveryOffer(), Banner()
        self.source_notice = SourceNotice(self.document)
        self._make_menus()
        self.start_page = StartPage(self._ways_in)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._arrange()
        EnterKey(self)
        TypedPaths(self)

        self.start_page.sample_chosen.connect(self.file_controller.open_sample)
        self.start_page.file_chosen.connect(self.file_controller.open)
        self.file_controller.arriving.connect(self._show_workspace)
        self.file_controller.failed.connect(self.show_error)
        self.file_controller.told.connect(self.banner.show_message)
        self.document.told.connect(self.banner.show_message)
        self.document.changed.connect(self._offer_export)
        self.file_controller.filed.connect(self._follow_files)
        self.document.jobs.failed.connect(self.show_error)
        self.document.jobs.faulted.connect(self.show_fault)
        self.error_handler.caught.connect(self.show_fault)
        self.recovery.accepted.connect(partial(self.file_controller.recover, take=self._take))
        self.autosave.troubled.connect(partial(self.autosave_trouble.show_message, level="warning"))
        self.document.undo_stack.cleanChanged.connect(self._follow_files)
        self._follow_files()
        self._offer_export()
        if self.recovery.buttons:
            self.recovery.buttons[0].setFocus()

    def warm_up(self) -> None:
        """Get the engine's kernels and the workspace ready while the user is choosing data."""
        ready = self._engine_ready

        def work(on_progress: OnProgress) -> None:
            try:
                from nnsim.project.precompile import (
                    warm_up,  # here, the window need not wait for it
                )

                warm_up(on_progress, ready)
            finally:
                ready.set()

        # The workspace follows in steps, between which the start page answers to the user.
        modules = ["pyqtgraph", "nnsim.gui.shell.workspace"]

        def go_on(_: object = None) -> None:
            if modules:
                import_module(modules.pop(0))
                QTimer.singleShot(_BREATH, self, go_on)
            elif self.isVisible():
                self._make_workspace()
                self.warmed.emit()

        self.document.jobs.start("", work, go_on)

    def show_error(self, message: str) -> None:
        self.banner.show_message(message, "error")

    def show_fault(self, fault: Fault) -> None:
        def copy() -> None:
            QApplication.clipboard().setText(fault.details)
            self.banner.reword(f"{fault.summary} The details are copied, and are in {log_path()}.")

        words = f"{fault.summary} You can go on working, and save as usual."
        self.banner.show_message(words, "error", {"Copy details": copy})

    def abandon(self) -> None:
        """End without a question. Unsaved work is offered back at the next start."""
        self.autosave.write_now()  # ending a run may take longer than the system allows
        self.file_controller.leaving.emit()
        self._end(keep=True)

    def _end(self, keep: bool) -> None:
        self.autosave.close(keep)
        self.recovery.release()
        self.document.close()

    def _take(self, draft: Draft) -> None:
        if self.recovery.withdraw(draft):
            self.autosave.adopt(draft)
        else:  # the offer was closed while it was being opened
            self.document.undo_stack.resetClean()

    def _arrange(self) -> None:
        whole = QWidget()
        banners = self.recovery, self.autosave_trouble, self.banner, self.source_notice
        for banner in banners:
            banner.setObjectName("across")
        vbox(*banners, (self._pages, 1), on=whole, margins=0, spacing=0)
        self.setCentralWidget(whole)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowIcon(icons.icon("nnsim"))
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        self.restoreGeometry(cast(QByteArray, self._preferences.value("geometry", QByteArray())))

    def _make_menus(self) -> None:
        files, stack, bar = self.file_controller, self.document.undo_stack, self.menuBar()
        self._ways_in = [
            action(self, "&Open a file…", files.choose_and_open, "open", Keys.Open),
            action(self, "Open a &folder…", files.choose_folder, "picture", "Ctrl+Shift+O"),
            action(self, "Use the ca&mera", files.start_with_camera, "camera"),
            action(self, "&Type a table", files.type_table, "new", Keys.New),
            action(self, "&Paste a table", files.paste_table, "paste", "Ctrl+Shift+V"),
        ]
        self.build = action(self, "&Build a network by hand…", files.build_by_hand, "neurons")
        self.save = action(self, "&Save", files.save, "save", Keys.Save)
        self.save_as = action(self, "Save &as…", files.save_as, None, "Ctrl+Shift+S")
        self.save_inside = action(self, "Save with the &data inside…", files.save_with_data)
        self.exports = ExportMenu(self.document, files, self)
        self.go_home = action(self, "&Close project", self._close_project, "home", "Ctrl+W")
        file = bar.addMenu("&File")
        file.addActions([*self._ways_in, self.build])
        self._recent = file.addMenu("Open &recent")
        file.addSeparator()
        file.addActions([self.save, self.save_as, self.save_inside])
        file.addMenu(self.exports)
        file.addSeparator()
        self.launcher = action(self, "", self._change_launcher, "launcher")
        self._word_launcher()
        file.addAction(self.launcher)
        file.addSeparator()
        file.addActions([self.go_home, action(self, "&Quit", self.close, None, "Ctrl+Q")])

        self.undo, self.redo = stack.createUndoAction(self), stack.createRedoAction(self)
        self.undo.setShortcut(Keys.Undo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        for each, name in ((self.undo, "Undo"), (self.redo, "Redo")):
            each.setIcon(icons.icon(name.lower()))
            each.setIconText(name)  # its text names the edit too
        self._edit, self._view = bar.addMenu("&Edit"), bar.addMenu("&View")
        self._edit.addActions([self.undo, self.redo])
        self._themes = self._view.addMenu("&Theme")
        self._themes.addActions(self._theme_actions())
        self._network = bar.addMenu("&Network")
        self.help = HelpMenu(self._topic, lambda: self._make_workspace().views, self)
        bar.addMenu(self.help)

    def _topic(self) -> str:
        space = self.workspace
        return space.topic() if space and space.isVisible() else topics.START

    def _word_launcher(self) -> None:
        there = launcher.entry().is_there()
        self.launcher.setText("Remove from the &launcher" if there else "Add to the &launcher")

    def _change_launcher(self) -> None:
        entry = launcher.entry()
        change = entry.remove if entry.is_there() else entry.add

        def changed(words: str) -> None:
            self._word_launcher()
            self.banner.show_message(words, "info", {"Undo": self.launcher.trigger})

        self.document.jobs.start("", lambda _: change(), changed)

    def _theme_actions(self) -> list[QAction]:
        group = QActionGroup(self)
        for mode, text in _THEMES.items():
            choice = group.addAction(action(self, text, partial(self._apply_theme, mode)))
            choice.setCheckable(True)
            choice.setChecked(mode == self._preferences.value("theme"))
        return group.actions()

    def _apply_theme(self, mode: style.Mode) -> None:
        self._preferences.setValue("theme", mode)
        style.apply(cast(QApplication, QApplication.instance()), mode)

    def _make_workspace(self) -> "Workspace":
        if self.workspace is not None:
            return self.workspace
        from nnsim.gui.shell.workspace import Workspace

        space = Workspace(self.document, self._engine_ready, self._preferences, self._pages)
        self.workspace = space
        self._pages.addWidget(space)
        self._edit.addSeparator()
        self._edit.addActions(space.editor.commands.for_edit_menu)
        toggles = [space.show_notes, space.show_dock]
        for group in (space.tab_actions, toggles, space.editor.commands.for_view_menu):
            self._view.insertActions(self._themes.menuAction(), group)
            self._view.insertSeparator(self._themes.menuAction())
        self._network.addActions(space.control.all)
        self._network.addSeparator()
        self._network.addActions(space.search_actions)
        self._network.addSeparator()
        self._network.addAction(space.editor.search)
        self._network.addMenu(space.templates)
        self.file_controller.leaving.connect(space.control.end_now)
        self.file_controller.unfinished = space.unfinished
        self.source_notice.search_wanted.connect(lambda folder: space.data.find_data(folder))
        self.file_controller.tab_wanted.connect(space.show_tab)
        self.file_controller.sample_opened.connect(space.notes.show_sample)
        space.notes.sample_chosen.connect(self.file_controller.open_sample)
        space.refused.connect(self.show_error)
        space.control.began.connect(self.banner.clear)
        space.dock.status_changed.connect(self.status.text.setText)
        return space

    def _show_workspace(self) -> None:
        self.banner.clear()
        self._pages.setCurrentWidget(self._make_workspace())

    def _close_project(self) -> None:
        if self.file_controller.may_leave():
            self.document.open(EMPTY)
            self.banner.clear()
            self._pages.setCurrentWidget(self.start_page)
            self._follow_files()

    def _follow_files(self) -> None:
        is_open = self._pages.currentWidget() is not self.start_page
        for each in (self.save, self.save_as, self.go_home, self._network.menuAction()):
            each.setEnabled(is_open)
        name = self.document.name.replace("[*]", "[*][*]")  # Qt's mark for the unsaved star
        self.setWindowTitle(f"{name}[*] – nnsim" if is_open else "nnsim[*]")
        self.setWindowModified(not self.document.undo_stack.isClean())
        recent = self.file_controller.recent
        self.start_page.show_recent(recent)
        self._recent.clear()
        self._recent.setEnabled(bool(recent))
        for path in recent:
            name = path.name.replace("&", "&&")
            reopen = partial(self.file_controller.open, path)
            self._recent.addAction(action(self._recent, name, reopen))

    def _offer_export(self) -> None:
        self.save_inside.setEnabled(refers_to_table(self.document.project))

    def focusNextPrevChild(self, next: bool) -> bool:
        return tab_order.move_focus(self, next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if dropped_paths(event.mimeData()):
            accept_as_copy(event)
            self.start_page.light_up(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start_page.light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.start_page.light_up(False)
        if paths := dropped_paths(event.mimeData()):
            accept_as_copy(event)
            self.file_controller.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.file_controller.may_leave():
            event.ignore()
            return
        self._preferences.setValue("geometry", self.saveGeometry())
        self._end(keep=False)
