"""The picture of a score: a confusion matrix for classes, a plot for numbers."""

from PySide6.QtWidgets import QStackedWidget

from nnsim.gui.document import Document
from nnsim.gui.results.confusion import ConfusionMatrix
from nnsim.gui.results.scatter import MOST_DOTS, Scatter
from nnsim.gui.results.threshold import Threshold
from nnsim.gui.widgets import Card, ElidedLabel, label
from nnsim.project.evaluation import ClassScore, Score


class Chart(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.heading = ElidedLabel(role="heading")
        self.caption = label(role="muted", wrap=True)
        self.matrix, self.scatter = ConfusionMatrix(), Scatter()
        self.threshold = Threshold(document)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.matrix)
        self._pages.addWidget(self.scatter)
        self.body.addWidget(self.heading)
        self.body.addWidget(self.caption)
        self.body.addWidget(self._pages, 1)
        self.body.addWidget(self.threshold)

    def show_score(self, score: Score) -> None:
        if isinstance(score, ClassScore):
            self.heading.setText("Confusion matrix")
            self.caption.setText(
                "Recall is beside each row, precision above each column. Click a cell to list it."
            )
            self.matrix.show_score(score)
            self.threshold.show_target(score.target)
            self._pages.setCurrentWidget(self.matrix)
        else:
            crowded = " Stronger colour is more examples." if len(score.truth) > MOST_DOTS else ""
            self.heading.setText("Predicted against actual")
            self.caption.setText(f"A perfect answer lies on the dashed line.{crowded}")
            self.scatter.show_score(score)
            self._pages.setCurrentWidget(self.scatter)
        self.threshold.setVisible(isinstance(score, ClassScore) and len(score.target.classes) == 2)
