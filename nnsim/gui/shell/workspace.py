"""An open project: the tabs with the training buttons beside them, the notes and the dock."""

from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QToolButton, QWidget

from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.read_as import ReadAs
from nnsim.gui.datasets.view import DataView
from nnsim.gui.document import Document
from nnsim.gui.editor.view import NetworkEditor
from nnsim.gui.help import topics
from nnsim.gui.neurons.view import NeuronsView
from nnsim.gui.results.view import ResultsView
from nnsim.gui.search.page import SearchPage
from nnsim.gui.shell import icons
from nnsim.gui.shell.notes import Notes
from nnsim.gui.shell.template_menu import TemplateMenu
from nnsim.gui.shell.weights_download import WeightsOffer
from nnsim.gui.training.control import TrainingControl
from nnsim.gui.training.dock import TrainingDock
from nnsim.gui.try_it.view import TryItView
from nnsim.gui.widgets.actions import action, tool_button
from nnsim.gui.widgets.basic import set_look
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.project import pretrained

_SEARCH = "Auto-design"


class Workspace(QWidget):
    refused = Signal(str)

    def __init__(
        self, document: Document, engine_ready: Event, preferences: QSettings, parent: QWidget
    ) -> None:
        super().__init__(parent)
        # From the outside in, as Qt styles all of a widget's children anew when it gets a parent.
        self.down = QSplitter(Qt.Orientation.Vertical, self, childrenCollapsible=False)
        self.across = QSplitter(self.down, childrenCollapsible=False)
        self._document, self._preferences = document, preferences
        self.control = TrainingControl(document, engine_ready, self)
        self.data, self.editor = DataView(document), NetworkEditor(document)
        self.results, self.try_it = ResultsView(document), TryItView(document)
        self.notes, self.dock = Notes(document), TrainingDock(document, self.control)
        self.weights, self.templates = WeightsOffer(document), TemplateMenu(document, self)
        self.neurons = NeuronsView(document, self.control)
        self.read_as = ReadAs(document)
        self.search = SearchPage(document, self.control)
        self.tabs, self._pages = QTabBar(expanding=False), QStackedWidget(self.across)
        self.tabs.setAccessibleName("Views")
        self.tab_actions: list[QAction] = []
        self.views: dict[str, QWidget] = {}  # by name, in the order of the tabs
        for name, icon, page in (
            ("Data", "table", self.data),
            ("Network", "network", self.editor),
            ("Neurons", "neurons", self.neurons),
            ("Results", "results", self.results),
            ("Try it", "try", self.try_it),
        ):
            self._add_tab(name, icon, page)
        self._add_search()
        self.views["Training"] = self.dock
        self.show_notes = self._toggle("&Notes", "notes", "Ctrl+Shift+N", "notes_shown")
        self.show_dock = self._toggle("Training &dock", None, "Ctrl+J", "dock_shown")
        self._buttons: dict[QAction, QToolButton] = {}
        self._roomy_width = 0  # that the header needs with all its words, once the style is known
        self._arrange()

        self.tabs.currentChanged.connect(self._show_parts)
        self.control.refused.connect(self._refuse)
        self.control.began.connect(self._follow_start)
        self.weights.settled.connect(self.control.train.trigger)
        self.templates.used.connect(self._show_network)
        self.control.changed.connect(self._swap_buttons)
        for view in (self.results, self.try_it):
            view.train_requested.connect(self.control.train.trigger)
        self.results.next_step.clicked.connect(lambda: self.show_tab("Try it"))
        self.search.design.network_opened.connect(self._show_design)
        self.search.design.results_wanted.connect(lambda: self.show_tab("Results"))
        document.opened.connect(self._start_afresh)
        self._swap_buttons()

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self.views).index(name))

    def unfinished(self) -> str:
        """What leaving the project would lose, besides unsaved edits."""
        if not self.search.design.control.running:
            return ""
        return "Auto-design is still running. Stop it first to keep the best network so far."

    def topic(self) -> str:
        """The address in the manual for what the user is working on."""
        view, dataset = list(self.views)[self.tabs.currentIndex()], self._document.project.dataset
        chosen = self.editor.scene.selected_nodes
        if self.dock.isAncestorOf(self.window().focusWidget()):
            view = "Training"
        elif self.search.folds.isVisible():
            view = "Cross-validation"
        elif self.editor.isVisible() and len(chosen) == 1:
            return topics.of_layer(self._document.project.graph.node(chosen[0]).layer.kind)
        return topics.of_view(view, dataset.kind if dataset else "")

    def button(self, of: QAction) -> QToolButton:
        return self._buttons[of]

    def _add_tab(self, name: str, icon: str, page: QWidget) -> None:
        self.views[name] = page
        self.tabs.addTab(icons.icon(icon, "muted"), name)
        self._pages.addWidget(page)

        def go() -> None:
            self.show_tab(name)
            page.setFocus()

        self.tab_actions.append(action(self, name, go, icon, f"Ctrl+{len(self.views)}"))

    def _add_search(self) -> None:
        """The header has no room for another tab, so this one is hidden and a button stands in."""
        self.views[_SEARCH] = self.search
        self.tabs.setTabVisible(self.tabs.addTab(_SEARCH), False)
        self._pages.addWidget(self.search)
        design, folds = self.search.design, self.search.folds

        def auto_design() -> None:
            self.search.show_view(design)
            self.show_tab(_SEARCH)
            design.take_focus()

        def cross_validate() -> None:
            self.search.show_view(folds)
            self.show_tab(_SEARCH)
            folds.begin()
            folds.take_focus()

        tip = "Let nnsim choose the network and its settings"
        self.auto_design = action(self, "Auto-&design…", auto_design, "design", "Ctrl+6", tip)
        self.auto_design.setIconText(_SEARCH)
        self.cross_validate = action(self, "Cross-&validate", cross_validate, "folds", "Ctrl+K")
        self.search_actions = [self.auto_design, self.cross_validate]

    def _toggle(self, text: str, icon: str | None, key: str, preference: str) -> QAction:
        def remember() -> None:
            self._preferences.setValue(f"layout/{preference}", toggle.isChecked())

        tip = f"Show or hide the {text.replace('&', '').lower()}"
        toggle = action(self, text, remember, icon, key, tip)
        toggle.setIconVisibleInMenu(False)  # it would take the place of the tick
        toggle.setCheckable(True)
        toggle.setChecked(True)
        toggle.toggled.connect(self._show_parts)
        return toggle

    def _remembered(self, preference: str, usual: Any) -> Any:
        return self._preferences.value(f"layout/{preference}", usual, type(usual))

    def _remember_size(self, splitter: QSplitter, preference: str, *_: int) -> None:
        self._preferences.setValue(f"layout/{preference}", splitter.sizes()[1])

    def _arrange(self) -> None:
        header = self._header = QWidget()
        header.setObjectName("header")
        header.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        for each in (*self.control.all, self.auto_design, self.show_notes):
            self._buttons[each] = tool_button(each, with_text=each is not self.show_notes)
        tabs = self.tabs, 0, Qt.AlignmentFlag.AlignBottom
        parts = tabs, self.read_as, STRETCH, *self._buttons.values()
        hbox(*parts, on=header, margins=(8, 0, 12, 0), spacing=2)
        self._buttons[self.auto_design].setObjectName("auto_design")
        for each, icon in ((self.control.train, "play"), (self.control.stop, "stop")):
            each.setIcon(icons.icon(icon, "on_accent"))
            each.setIconVisibleInMenu(False)
            self._buttons[each].setProperty("primary", True)
        header.setFixedHeight(40)

        for splitter, main, side, preference, usual in (
            (self.across, self._pages, self.notes, "notes_width", 250),
            (self.down, self.across, self.dock, "dock_height", 208),
        ):
            splitter.addWidget(main)
            splitter.addWidget(side)
            splitter.setStretchFactor(0, 1)
            splitter.setSizes([self._remembered(preference, usual)] * 2)
            splitter.splitterMoved.connect(partial(self._remember_size, splitter, preference))
        vbox(header, self.weights, (self.down, 1), on=self, margins=0, spacing=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the lesser buttons give up their words, before the tabs would."""
        control, style = self.control, Qt.ToolButtonStyle
        lesser = map(self.button, (control.pause, control.go_on, control.step, control.reset))
        if not self._roomy_width:
            absent = self.read_as.sizeHint().width() * self.read_as.isHidden()
            self._roomy_width = self._header.sizeHint().width() + absent
        narrow = self.width() < self._roomy_width
        look = style.ToolButtonIconOnly if narrow else style.ToolButtonTextBesideIcon
        for tool in lesser:
            tool.setToolButtonStyle(look)

    def _show_parts(self) -> None:
        self._pages.setCurrentIndex(self.tabs.currentIndex())
        searching = self._pages.currentWidget() is self.search  # which needs the whole height
        has_data = self._document.project.dataset is not None
        self.read_as.setVisible(has_data and self._pages.currentWidget() is self.data)
        self.notes.setVisible(self.show_notes.isChecked())
        self.dock.setVisible(self.show_dock.isChecked() and not searching)
        self.show_dock.setEnabled(not searching)
        set_look(self.button(self.auto_design), "current", searching)
        set_look(self.tabs, "stood_in", searching)  # no tab is there to show the focus

    def _swap_buttons(self) -> None:
        """Train and Stop share one place."""
        active = self.control.worker is not None
        train, stop = self.button(self.control.train), self.button(self.control.stop)
        coming, going = (stop, train) if active else (train, stop)
        if coming.isHidden() or not going.isHidden():
            going.hide()
            coming.show()

    def _follow_start(self) -> None:
        self.show_dock.setChecked(True)
        if self.data.making:
            self.show_tab("Try it")
        elif self._pages.currentWidget() is self.search:
            self.show_tab("Network")

    def _show_network(self) -> None:
        self.show_tab("Network")
        self.editor.canvas.fit()

    def _show_design(self) -> None:
        """The branches of an ensemble need the dock's room, until the user goes to another tab."""
        self._show_network()
        self.editor.canvas.setFocus()
        if self._document.project.training.branches and self.show_dock.isChecked():
            self.show_dock.setChecked(False)
            once = Qt.ConnectionType.SingleShotConnection
            self.tabs.currentChanged.connect(self._restore_dock, once)

    def _restore_dock(self) -> None:
        has_data = self._document.project.dataset is not None
        self.show_dock.setChecked(has_data and self._remembered("dock_shown", True))

    def _refuse(self, reason: str, tab: str) -> None:
        if not tab and pretrained.is_needed(self._document.project):
            self.weights.offer()
            return
        if tab:
            self.show_tab(tab)
        self.refused.emit(f"Cannot train. {reason}")

    def _start_afresh(self) -> None:
        project = self._document.project
        # A sample's notes say what to do with it, so they show whatever was chosen before.
        noted = bool(project.notes)
        is_sample = noted and self._document.path is None
        self.show_notes.setChecked(is_sample or self._remembered("notes_shown", noted))
        self._restore_dock()
        # A lesson begins with its network, unless its examples are still to be made.
        loaded = self._document.loaded
        lesson = project.notes and (loaded.prepared or not loaded.problem)
        usual = "Try it" if project.model else "Network" if lesson else "Data"
        self.show_tab("Neurons" if project.by_hand else usual)
        self._show_parts()
        # Left to Qt, the first keys would go to the training settings.
        self.tabs.setFocus()
        # From the page that says "Loading", Qt would pass the focus to any field of the panel.
        if self.data.isVisible() and isinstance(panel := self.data.currentWidget(), Panel):
            panel.setFocus()
