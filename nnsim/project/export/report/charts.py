"""Where the marks of the report's charts go. The template draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nnsim.axis_ticks import linear_ticks, log_ticks, tick_text
from nnsim.project.evaluation.metrics import ClassScore, NumberScore
from nnsim.tensors import Array

LEFT, TOP, HEIGHT = 64, 10, 210  # of the area inside the axes
WIDE, NARROW = 760, 330
MOST_MARKS = 1000
MOST_CLASSES = 16


class Scale(NamedTuple):
    title: str
    low: float
    high: float
    start: float  # where `low` is drawn
    length: float
    log: bool = False  # then `low` and `high` are powers of ten
    whole: bool = False

    @classmethod
    def over(cls, title: str, values: Array, width: int = 0, **kind: bool) -> "Scale":
        """Across, if it is given a `width`, and else upwards."""
        values = values[np.isfinite(values)]
        values = np.log10(values) if kind.get("log") else values
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = 0 if kind.get("whole") else (high - low) / 25
        if high - low <= 1e-9 * max(abs(low), abs(high)):  # one value has no range of its own
            margin = abs(low) / 10 or 1
        start, length = (LEFT, width) if width else (TOP + HEIGHT, -HEIGHT)
        return cls(title, low - margin, high + margin, start, length, **kind)

    def place(self, values: Array) -> Array:
        return self._place(np.log10(values) if self.log else values)

    def _place(self, values: Array) -> Array:
        return np.round(self.start + (values - self.low) / (self.high - self.low) * self.length, 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        most = self.length / 60 if self.length > 0 else 6
        values = (log_ticks if self.log else linear_ticks)(self.low, self.high, most)
        values = [value for value in values if not self.whole or value % 1 == 0]
        texts = [tick_text(10**value if self.log else value) for value in values]
        return list(zip(self._place(np.array(values)).tolist(), texts, strict=True))


@dataclass
class Chart:
    title: str
    caption: str
    x: Scale
    y: Scale
    lines: dict[str, str] = field(default_factory=dict)  # points, by the name in the legend
    guide: str = ""  # the points of a dashed line
    dots: Sequence[Sequence[float]] = ()
    bars: Sequence[Sequence[float]] = ()  # left, top, width and height

    def points(self, x: Array, y: Array) -> str:
        known = np.isfinite(y)
        places = zip(self.x.place(x[known]).tolist(), self.y.place(y[known]).tolist(), strict=True)
        return " ".join(f"{across},{up}" for across, up in places)

    def with_lines(self, x: Array, lines: Mapping[str, Array]) -> "Chart":
        for name, y in lines.items():
            if np.isfinite(y).any():
                kept = _outline(y)
                self.lines[name] = self.points(x[kept], y[kept])
        return self


def _outline(values: Array) -> Array:
    """The places of the lowest and highest value in each stretch, so that no spike is lost."""
    stretches = np.array_split(np.arange(len(values)), min(len(values), MOST_MARKS // 2))
    values = np.nan_to_num(values)
    ends = [(s[values[s].argmin()], s[values[s].argmax()]) for s in stretches]
    return np.unique([0, *np.ravel(ends), len(values) - 1])


def curves(history: Array, kept_epoch: float) -> Chart | None:
    epochs, losses = history[:, 0], history[:, 1:]
    if not len(known := losses[np.isfinite(losses)]) or len(history) < 2:
        return None
    log = bool(known.min() > 0 and known.max() > 10 * known.min())
    x = Scale.over("Epoch", epochs, WIDE, whole=True)
    y = Scale.over("Loss (log scale)" if log else "Loss", known, log=log)
    chart = Chart("Loss while training", "", x, y)
    if kept_epoch < epochs[-1]:
        across = x.place(np.array(kept_epoch))
        chart.guide = f"{across},{TOP} {across},{TOP + HEIGHT}"
        chart.caption = f"The dashed line is at epoch {kept_epoch:,g}, which proved best."
    return chart.with_lines(epochs, {"Training": losses[:, 0], "Validation": losses[:, 1]})


def histogram(title: str, caption: str, name: str, values: Array) -> Chart:
    """Its edges are round numbers, and so no example's value."""
    values = values[np.isfinite(values)]
    span = Scale.over(name, values, NARROW)
    ticks = linear_ticks(span.low, span.high, int(np.clip(2 * len(values) ** 0.5, 10, 30)))
    step = ticks[1] - ticks[0]
    counts, edges = np.histogram(values, [ticks[0] - step, *ticks, ticks[-1] + step])
    x = Scale.over(name, edges, NARROW)
    y = Scale.over("Examples", np.array([0, counts.max() * 1.05]), whole=True)
    sides, tops = x.place(edges), y.place(counts)
    bars = np.column_stack([sides[:-1] + 0.5, tops, np.diff(sides) - 1, TOP + HEIGHT - tops])
    return Chart(title, caption, x, y, bars=bars.round(1).tolist())


def scatter(score: NumberScore) -> Chart:
    both = np.column_stack([score.truth, score.answer.values])
    both = both[np.isfinite(both).all(axis=1)][:: len(both) // MOST_MARKS + 1]
    x, y = Scale.over("Actual", both, NARROW), Scale.over("Predicted", both)
    chart = Chart("Predicted against actual", "A perfect answer lies on the dashed line.", x, y)
    chart.guide = chart.points(ends := np.array([x.low, x.high]), ends)
    chart.dots = np.column_stack([x.place(both[:, 0]), y.place(both[:, 1])]).tolist()
    return chart


def over_time(score: NumberScore) -> Chart:
    lines = {"Actual": score.truth, "Predicted": score.answer.values}
    steps = np.arange(len(score.truth)) + 1
    x = Scale.over("Step", steps, WIDE, whole=True)
    y = Scale.over(score.target.name, np.concatenate(list(lines.values())))
    return Chart("Predicted against actual", "One step ahead.", x, y).with_lines(steps, lines)


class Matrix(NamedTuple):
    classes: list[str]
    counts: list[list[int]]  # by true class, and then by answer
    totals: list[int]
    precision: list[float]
    recall: list[float]
    left_out: int


def matrix(score: ClassScore) -> Matrix:
    """Of the commonest classes, if they are too many for a page."""
    counts, (precision, recall) = score.confusion(), score.precision_and_recall()
    totals = counts.sum(axis=1)
    kept = np.sort(np.argsort(-totals, kind="stable")[:MOST_CLASSES])
    return Matrix(
        [score.target.classes[index] for index in kept],
        counts[np.ix_(kept, kept)].tolist(),
        totals[kept].tolist(),
        precision[kept].tolist(),
        recall[kept].tolist(),
        len(totals) - len(kept),
    )
