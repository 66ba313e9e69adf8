"""Starting the network afresh from one of the templates that suit the data."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.gui.document import Document
from nnsim.gui.editor.auto_layout import folded
from nnsim.gui.widgets.actions import action
from nnsim.project import templates
from nnsim.project.create import with_template


def use_template(document: Document, name: str) -> None:
    project = with_template(document.project, name, document.loaded.prepared)
    document.edit("Start from a template", project.with_graph(folded(project.graph)))


class TemplateMenu(QMenu):
    used = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Start from a te&mplate", parent)
        self._document = document
        self._kind: str | None = None
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        dataset = self._document.project.dataset
        self.setEnabled(dataset is not None)
        if dataset is not None and dataset.kind != self._kind:
            self._kind = dataset.kind
            self.clear()
            for name, template in templates.of(dataset).items():
                self.addAction(action(self, template.title, partial(self._use, name)))

    def _use(self, name: str) -> None:
        use_template(self._document, name)
        self.used.emit()
