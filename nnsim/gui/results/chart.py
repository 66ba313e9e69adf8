"""The picture of a score: a confusion matrix for classes, a table for tags, or a plot."""

from pkgutil import resolve_name
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from nnsim.data.dataset import Prepared
from nnsim.data.targets import threshold_of
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.document import Document
from nnsim.gui.results.bars import percent
from nnsim.gui.results.confusion import ConfusionMatrix
from nnsim.gui.results.scatter import RegressionPlot
from nnsim.gui.results.threshold import Threshold
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.widgets.basic import Card, ElidedLabel, label
from nnsim.gui.widgets.boxes import add
from nnsim.project.evaluation.metrics import ClassScore, Score, TagsScore
from nnsim.project.evaluation.metrics.tags import TagFigures
from nnsim.tensors import Rows

_TAG_COLUMNS = (
    Column("Tag", wide=True),
    Column("Examples", True, tip="How many of these examples have the tag."),
    Column("Recall", True, tip="The share of the examples with this tag that are given it."),
    Column("Precision", True, tip="The share of the examples given this tag that have it."),
)


def _cells(own: TagFigures) -> tuple[str, ...]:
    return own.tag, f"{own.examples:,}", percent(own.recall), percent(own.precision)


class Chart(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.heading = ElidedLabel(role="heading")
        self.caption = label(role="muted", wrap=True)
        self.matrix = ConfusionMatrix()
        self.plot: RegressionPlot | None = None  # the one in view
        self._plots: dict[str, Any] = {}
        self.tags = Table("Figures for each tag")
        self.threshold = Threshold(document)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.matrix)
        self._pages.addWidget(self.tags)
        add(self.body, self.heading, self.caption, (self._pages, 1), self.threshold)

    def show_score(self, score: Score, prepared: Prepared, rows: Rows) -> None:
        self.plot = None
        if isinstance(score, ClassScore):
            self.heading.setText("Confusion matrix")
            self.caption.setText(
                "Recall is beside each row, precision above each column. Click a cell to list it."
            )
            self.matrix.show_score(score)
            self.threshold.show_target(score.target)
            self._pages.setCurrentWidget(self.matrix)
        elif isinstance(score, TagsScore):
            self.heading.setText("Each tag")
            self.caption.setText("The commonest come first.")
            each = enumerate(score.each_tag())
            self.tags.show_rows(_TAG_COLUMNS, [Row(place, _cells(own)) for place, own in each])
            self.threshold.show_target(score.target)
            self._pages.setCurrentWidget(self.tags)
        else:
            name = views_of(prepared.dataset.kind).regression_plot
            if name not in self._plots:
                self._plots[name] = resolve_name(name)()
                self._pages.addWidget(self._plots[name])
            plot = self.plot = self._plots[name]
            self.heading.setText(plot.heading)
            self.caption.setText(plot.show_score(score, prepared.raw, rows))
            self._pages.setCurrentWidget(plot)
        self.threshold.setVisible(threshold_of(score.target) is not None)
