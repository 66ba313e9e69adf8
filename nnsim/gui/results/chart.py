"""The picture of a score: a confusion matrix for classes, a table for tags, or a plot."""

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget

from nnsim.data.dataset import Raw
from nnsim.data.series.series import Series
from nnsim.data.targets import threshold_of
from nnsim.gui.document import Document
from nnsim.gui.results.bars import percent
from nnsim.gui.results.confusion import ConfusionMatrix
from nnsim.gui.results.over_time import OverTime
from nnsim.gui.results.scatter import MOST_DOTS, Scatter
from nnsim.gui.results.threshold import Threshold
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.widgets.basic import Card, ElidedLabel, button, label
from nnsim.project.evaluation.metrics import ClassScore, Score, SeriesScore, TagsScore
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
        self.matrix, self.scatter = ConfusionMatrix(), Scatter()
        self.over_time: OverTime | None = None  # made when a series first needs it
        self.tags = Table("Figures for each tag")
        self.threshold = Threshold(document)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.matrix)
        self._pages.addWidget(self.scatter)
        self._pages.addWidget(self.tags)
        self.body.addWidget(self.heading)
        self.forecast = button("Forecast", "try")
        self.forecast.setToolTip("Continue the series past its end, in Try it")
        row = QHBoxLayout()
        row.addWidget(self.caption, 1)
        row.addWidget(self.forecast)
        self.body.addLayout(row)
        self.body.addWidget(self._pages, 1)
        self.body.addWidget(self.threshold)

    def show_score(self, score: Score, raw: Raw, rows: Rows) -> None:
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
        elif isinstance(score, SeriesScore) and isinstance(raw, Series):
            if self.over_time is None:
                self.over_time = OverTime()
                self._pages.addWidget(self.over_time)
            self.heading.setText("Predicted against actual, one step ahead")
            self.caption.setText("Scroll to zoom, and drag to move.")
            self.over_time.show_score(score, raw, rows)
            self._pages.setCurrentWidget(self.over_time)
        else:
            crowded = " Stronger colour is more examples." if len(score.truth) > MOST_DOTS else ""
            self.heading.setText("Predicted against actual")
            log = " Both axes are logarithmic." * (score.target.shift is not None)
            self.caption.setText(f"A perfect answer lies on the dashed line.{log}{crowded}")
            self.scatter.show_score(score)
            self._pages.setCurrentWidget(self.scatter)
        self.forecast.setVisible(self._pages.currentWidget() is self.over_time)
        self.threshold.setVisible(threshold_of(score.target) is not None)

    def mark(self, place: int) -> None:
        """Ring one example in the plot."""
        if isinstance(plot := self._pages.currentWidget(), Scatter | OverTime):
            plot.mark(place)
