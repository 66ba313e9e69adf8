"""The page that holds Auto-design and Cross-validation, which both train many networks."""

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from nnsim.gui.document import Document
from nnsim.gui.search.auto_design import DesignView
from nnsim.gui.search.cross_validation import CrossValidationView
from nnsim.gui.training.control import TrainingControl
from nnsim.gui.widgets.basic import Segmented
from nnsim.gui.widgets.boxes import hbox, vbox


class SearchPage(QWidget):
    def __init__(self, document: Document, training: TrainingControl) -> None:
        super().__init__()
        self.design = DesignView(document, training)
        self.folds = CrossValidationView(document, training.engine_ready)
        self._views: list[DesignView | CrossValidationView] = [self.design, self.folds]
        self.choice = Segmented(["Auto-design", "Cross-validation"])
        self.choice.setAccessibleName("Auto-design or cross-validation")
        self._stack = QStackedWidget()
        # Otherwise its needs would count while it is out of view, and squeeze the dock.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        top = hbox(self.choice, (self.design.controls, 1), (self.folds.controls, 1), spacing=16)
        vbox(top, (self._stack, 1), on=self, margins=(12, 8, 12, 12), spacing=8)
        for view in self._views:
            self._stack.addWidget(view)
        self.choice.chosen.connect(lambda index: self.show_view(self._views[index]))
        self.show_view(self.design)

    def show_view(self, view: DesignView | CrossValidationView) -> None:
        self.choice.set_index(self._views.index(view))
        self._stack.setCurrentWidget(view)
        for each in self._views:
            each.controls.setVisible(each is view)
