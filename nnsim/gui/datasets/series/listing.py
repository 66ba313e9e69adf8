"""A series' examples are listed by their time and values."""

from functools import partial

from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.series.series import Series
from nnsim.data.targets import plain_number
from nnsim.gui.results.examples import Listing


def listing(series: Series, encoding: SeriesEncoding) -> Listing:
    """Where a time has several rows, the values are their sums."""

    def time(example: int) -> str:
        point = series.points[example]
        if point < 0:
            return "–"
        which = f"{series.label(series.owners[point])} · " * (len(series.keys) > 1)
        return which + series.spell(series.times[point])

    def value(column: int, example: int) -> str:
        point = series.points[example]
        return plain_number(series.values[point, column], 7) if point >= 0 else ""

    columns = list(enumerate(series.names))[1:]  # the first is the true answer, listed already
    return Listing(time, {name: partial(value, column) for column, name in columns})
