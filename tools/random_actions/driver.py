"""Chooses each action from what the window offers just then, so new features need no change here.

The choices follow from the seed, but jobs end when they will, so two runs can part ways.
"""

import multiprocessing
import threading
import traceback
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from time import monotonic, sleep

from PySide6.QtCore import QEvent, QMimeData, QSettings, Qt, QThread, QTimer, QUrl
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)
from shiboken6 import isValid

from nnsim.gui.editor.palette import layer_mime, offered
from nnsim.gui.shell.window import MainWindow
from tools.random_actions.files import NAMES, write_data
from tools.random_actions.markup import misshown, path_to
from tools.random_actions.user import User, takes_address
from tools.random_actions.watch import fenced, watching

_PATIENCE = 120  # seconds; a new machine has to compile first


@dataclass
class Report:
    actions: Counter[str] = field(default_factory=Counter)  # by kind
    states: Counter[str] = field(default_factory=Counter)  # that the actions were made in
    places: set[str] = field(default_factory=set)  # the widgets and menu items that were used
    faults: dict[str, list[str]] = field(default_factory=dict)  # each with the actions before it


class Driver:
    def __init__(self, seed: int, folder: Path, say: Callable[[str], object] = len) -> None:
        """It opens and saves files in `folder` alone. `say` hears of each action and fault."""
        self._rng, self._folder, self._say = Random(seed), folder.resolve(), say
        self._user = User(self._rng)
        self._recent: deque[str] = deque(maxlen=12)
        self._uses: Counter[int] = Counter()
        self._leaving = self._over = False
        self.report = Report()
        write_data(self._folder)

    def run(self, count: int) -> Report:
        with fenced(self._folder), watching(self._fault):
            self._attend()
            while self.report.actions.total() < count:
                self._use_a_window(count)
            self._over = True
        return self.report

    def _use_a_window(self, count: int) -> None:
        threads, children = set(threading.enumerate()), set(multiprocessing.active_children())
        preferences = QSettings(str(self._folder / "nnsim.ini"), QSettings.Format.IniFormat)
        window = self._window = MainWindow(preferences)
        started: set[QThread] = set()
        window.document.jobs.changed.connect(lambda: started.update(window.document.jobs.running))
        window.resize(1280, 720)
        window.show()
        window.warm_up()
        self._pass(_PATIENCE, lambda: not window.document.jobs.running)
        while window.isVisible() and self.report.actions.total() < count:
            self._guarded(self._act)
            self._pass(self._rng.choice([0, 0, 0, 0.01, 0.04]))
            if self._rng.random() < 0.1:
                self._pass(0.5, lambda: not window.document.jobs.running)
            if self._rng.random() < 0.05:
                for fault in misshown(window):
                    self._fault(fault)
        self._leaving = True
        if window.isVisible() and not window.close():
            self._fault("The window would not close")
        self._pass(0.05)
        self._leaving = False
        # Pools keep their idle threads for the next use, and Python lists Qt's as daemons.
        left: list[object] = [job for job in started if isValid(job) and job.isRunning()]
        left += [t for t in set(threading.enumerate()) - threads if not _is_kept(t)]
        left += set(multiprocessing.active_children()) - children
        for each in left:
            self._fault(f"Left running after the window closed: {each}")
        window.deleteLater()
        self._pass(0)

    def _pass(self, seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        end = monotonic() + seconds
        while True:
            self._guarded(QApplication.processEvents)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if done() or monotonic() >= end:
                return
            sleep(0.002)

    def _guarded(self, act: Callable[[], object]) -> None:
        """PySide hands an exception in an event handler to the Python code that sent the event."""
        try:
            act()
        except Exception as error:
            self._fault("".join(traceback.format_exception(error)))

    def _fault(self, text: str) -> None:
        if text not in self.report.faults:
            self.report.faults[text] = list(self._recent)
            self._say(f"FAULT {text}")

    def _note(self, kind: str, place: str = "") -> None:
        document, report = self._window.document, self.report
        report.actions[kind] += 1
        report.places.add(place)
        report.states["training"] += document.training
        report.states["loading"] += any(job.title for job in document.jobs.running)
        report.states["trained"] += document.project.checkpoint is not None
        self._recent.append(f"{report.actions.total()} {kind} {place}")
        self._say(self._recent[-1])

    def _act(self) -> None:
        if popup := QApplication.activePopupWidget():
            self._answer(popup)
        elif modal := QApplication.activeModalWidget():
            self._answer(modal)
        elif (other := QApplication.activeWindow()) and other is not self._window:  # such as help
            self._answer(other)
        else:
            if not QApplication.activeWindow():  # as a window manager would
                self._window.activateWindow()
            ways = {self._use_widget: 76, self._use_menu: 9, self._train: 4, self._undo: 5}
            ways |= {self._drop_file: 1.2, self._drop_layer: 3, self._copy: 0.5, self._resize: 0.5}
            self._rng.choices(list(ways), list(ways.values()))[0]()

    def _attend(self) -> None:
        """A dialog runs an event loop of its own, in which only a timer can go on acting."""
        if not self._over:
            QTimer.singleShot(15, self._attend)
            if QThread.currentThread().loopLevel() and (
                open := QApplication.activePopupWidget() or QApplication.activeModalWidget()
            ):
                self._answer(open)

    def _use_widget(self, within: QWidget | None = None) -> None:
        widgets = (within or self._window).findChildren(QWidget)
        shown = ((w, *self._user.moves(w)) for w in widgets if w.isVisible() and w.isEnabled())
        usable = [each for each in shown if each[1]]
        # What is always in view would otherwise crowd out what is hard to reach.
        if any(
            weights := [weight / (1 + self._uses[id(w)] / weight / 2) for w, weight, _ in usable]
        ):
            widget, _, moves = self._rng.choices(usable, weights)[0]
            self._uses[id(widget)] += 1
            move, name = self._rng.choice(moves), widget.accessibleName() or widget.property("text")
            self._note(move.__name__, f"{path_to(widget)} {str(name or '')[:30]}")
            move(widget)

    def _use_menu(self) -> None:
        """From the menu bar, or one that has only a shortcut."""
        widgets = [w for w in self._window.findChildren(QWidget) if w.isVisible()]
        offers = [action for widget in widgets for action in _leaves(widget)]
        action = self._rng.choice(offers)
        self._note("menu", action.text())
        action.trigger()

    def _train(self) -> None:
        self._note("train")
        self._user.key("F5")
        document = self._window.document
        self._pass(self._rng.choice([0, 2]), lambda: document.training or not document.jobs.running)

    def _undo(self) -> None:
        self._note(kind := self._rng.choice(["undo", "undo", "redo"]))
        for _ in range(self._rng.randint(1, 4)):
            getattr(self._window, kind).trigger()

    def _drop_file(self) -> None:
        mime, path = QMimeData(), self._rng.choice(self._files())
        mime.setUrls([QUrl.fromLocalFile(path)])
        self._note("drop file", path.name)
        self._user.drop(self._rng.choice([self._window, *self._drop_sites()]), mime)

    def _drop_layer(self) -> None:
        if sites := self._drop_sites():
            self._note("drop layer", kind := self._rng.choice(list(offered())))
            self._user.drop(self._rng.choice(sites), layer_mime(kind))

    def _drop_sites(self) -> list[QWidget]:
        widgets = self._window.findChildren(QWidget)
        own = [w for w in widgets if type(w).__module__.startswith("nnsim")]
        return [w for w in own if w.isVisible() and w.isEnabled() and w.acceptDrops()]

    def _copy(self) -> None:
        self._note("copy elsewhere")
        cells = "\t".join(NAMES) + "\n1\t2\tyes\n3\t\tno\n5\t6\tyes\n"
        QApplication.clipboard().setText(self._rng.choice([cells, "1\t2", "7", ""]))

    def _resize(self) -> None:
        self._note("resize")
        self._window.resize(*self._rng.choice([(1280, 720), (600, 400), (1700, 950)]))

    def _files(self) -> list[Path]:
        """The data, whatever has been saved since, and one picture."""
        paths = [path for path in self._folder.glob("[!.]*") if ".ini" not in path.suffixes]
        return [*sorted(paths), min(self._folder.glob("*/*/*.png"))]

    def _answer(self, open: QWidget) -> None:
        rng, is_popup = self._rng, open.windowType() == Qt.WindowType.Popup
        for fault in misshown(open):
            self._fault(fault)
        if isinstance(open, QMessageBox):
            buttons, role = open.buttons(), QMessageBox.ButtonRole.DestructiveRole
            discard = [button for button in buttons if open.buttonRole(button) == role]
            button = rng.choice((discard or buttons) if self._leaving else buttons + discard)
            self._note("answer", button.text())
            button.click()
        elif self._leaving or rng.random() < 0.15 or takes_address(QApplication.focusWidget()):
            self._note("dismiss", type(open).__name__)
            open.close()
        elif isinstance(open, QFileDialog):
            self._choose_file(open)
        elif isinstance(open, QMenu):
            action = rng.choice(offers) if (offers := _leaves(open)) else None
            self._note("pop-up menu", action.text() if action else "")
            if action and action in open.actions():
                open.setActiveAction(action)
                QTest.keyClick(open, Qt.Key.Key_Return)
            else:
                open.close()
                if action:
                    action.trigger()
        elif is_popup and (view := open.findChild(QAbstractItemView)):
            self._note("choose", path_to(open))
            view.setCurrentIndex(view.model().index(rng.randrange(view.model().rowCount() or 1), 0))
            QTest.keyClick(view, Qt.Key.Key_Return)
        else:
            self._use_widget(open)

    def _choose_file(self, dialog: QFileDialog) -> None:
        """Nothing else is ever done in a file dialog, so it cannot lead out of the folder."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            dialog.selectNameFilter(self._rng.choice(dialog.nameFilters() or [""]))
            suffix = Path(next(iter(dialog.selectedFiles()), "")).suffix
            paths = [self._folder / f"{name}{suffix}" for name in ("saved", NAMES[2])]
        else:
            folders = dialog.fileMode() == QFileDialog.FileMode.Directory
            paths = [path for path in self._files() if path.is_dir() == folders]
        path = self._rng.choice(paths)
        self._note("choose file", f"{dialog.windowTitle()}: {path.name}")
        dialog.setDirectory(str(self._folder))
        if line := dialog.findChild(QLineEdit, "fileNameEdit"):
            line.setText(str(path))
        chosen = [Path(name).resolve() for name in dialog.selectedFiles()]
        inside = chosen and all(each.is_relative_to(self._folder) for each in chosen)
        dialog.done(QDialog.DialogCode.Accepted if inside else QDialog.DialogCode.Rejected)


def _leaves(widget: QWidget) -> list[QAction]:
    """What can be chosen from a widget's actions and their submenus."""
    if isinstance(widget, QMenu) and not widget.isVisible():
        widget.aboutToShow.emit()
    found = []
    for action in widget.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            menu = QMenu.menuInAction(action)
            found += _leaves(menu) if menu else [action]
    return found


def _is_kept(thread: threading.Thread) -> bool:
    return thread.name.startswith(("Dummy", "shard", "nnsim-helper"))
