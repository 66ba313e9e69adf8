"""The Help menu."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from nnsim.gui.help import pages, shortcuts
from nnsim.gui.help.viewer import HelpViewer
from nnsim.gui.shell import icons
from nnsim.gui.widgets.actions import action


class HelpMenu(QMenu):
    def __init__(
        self,
        topic: Callable[[], str],
        views: Callable[[], Mapping[str, QWidget]],
        window: QMainWindow,
    ) -> None:
        """`topic` gives the address for what is on show, and `views` each view by name."""
        super().__init__("&Help", window)
        self._views, self._window = views, window
        for text, act, icon, key in (
            ("Help with this &view", lambda: self._show(topic()), "help", "F1"),
            ("&Manual", partial(self._show, pages.INDEX), "notes", "Shift+F1"),
            ("&Search the manual…", self._search, "search", None),
            ("&Glossary", partial(self._show, pages.GLOSSARY), "list", None),
            (f"&{shortcuts.TITLE}", partial(self._show, shortcuts.PAGE), "keyboard", None),
        ):
            self.addAction(action(self, text, act, icon, key))
        self.addSeparator()
        self.addAction(action(self, "&About nnsim", self._about, "info"))

    @cached_property
    def viewer(self) -> HelpViewer:
        window = self._window
        return HelpViewer(lambda: shortcuts.page(window.menuBar(), self._views()), window)

    def _show(self, address: str) -> None:
        self.viewer.show_topic(address)

    def _search(self) -> None:
        self._show(self.viewer.view.page or pages.INDEX)
        self.viewer.start_search()

    def _about(self) -> None:
        from importlib.metadata import version

        box = QMessageBox(self._window)
        box.setWindowTitle("About nnsim")
        box.setIconPixmap(icons.icon("nnsim").pixmap(48))
        box.setText(f"nnsim {version('nnsim')}")
        box.setInformativeText(
            "Draw a neural network, watch it learn, and use it.\n"
            "Free software under the MIT licence."
        )
        box.exec()
        box.deleteLater()
