"""What a series' values are: counts, which add up and can be zero, or levels such as a price."""

import numpy as np

from nnsim.data.series.series import Series
from nnsim.data.tables.guesses.names import word_set, words_in
from nnsim.tensors import Array

_LEVELS = word_set(
    "price prices preis prix precio cost rate ratio close open high low index level score rating "
    "temp temperature temperatur humidity pressure speed depth height weight voltage current "
    "reading sensor pm ppm aqi ozone percent pct rank stock inventory balance pulse bpm "
    "mean avg average age celsius fahrenheit mood"
)
_COUNTS = word_set(
    "units unit sales sold sale quantity qty count counts cnt n num number orders demand items "
    "pieces visits visitors customers bookings tickets calls cases purchases transactions clicks "
    "downloads rentals returns shipments incidents claims menge anzahl absatz ventes ventas"
)


def names_a_level(name: str) -> bool:
    return bool(_LEVELS & set(words_in(name)))


def names_a_count(name: str) -> bool:
    return bool(_COUNTS & set(words_in(name))) and not names_a_level(name)


def may_lack_zeros(series: Series) -> bool:
    """Whether it holds whole, positive counts."""
    values = series.values[:, 0]
    return not (((values < 1) | (values % 1 > 0)).any() or names_a_level(series.names[0]))


def absent_means_zero(series: Series) -> bool:
    """Whether its steps with no row are likely those on which nothing was sold."""
    name, values = series.names[0], series.values[:, 0]
    known = values[~np.isnan(values)]
    if not (may_lack_zeros(series) and series.calendar.regular and series.absent_steps):
        return False
    within = (np.diff(series.owners) == 0) & ~np.isnan(np.diff(values))
    gaps = np.diff(series.steps)[within] - 1
    # One long gap is a closure or a loss of data.
    if not gaps.any() or gaps.max() > max(gaps.sum() / 2, 2):
        return False
    if names_a_count(name):
        # Sales in the thousands do not fall to nothing now and then, unless they come in batches.
        batches = gaps.sum() > 0.2 * len(known) and known.std() > 0.4 * known.mean()
        return bool(np.quantile(known, 0.05) <= 3 or (batches and _is_erratic(series, within)))
    return bool(known.min() == 1 and np.median(known) <= 20 and _is_erratic(series, within))


def _is_erratic(series: Series, within: Array) -> bool:
    """Whether it jumps about, where a sensor's readings would drift."""
    values, owners = series.values[:, 0], series.owners
    known = ~np.isnan(values)
    means = np.bincount(owners, np.nan_to_num(values)) / np.bincount(owners, known).clip(1)
    variance = np.mean((values - means[owners])[known] ** 2)
    # Half the mean squared change is the variance × (1 - the autocorrelation).
    return bool(np.mean(np.diff(values)[within] ** 2) / 2 >= 0.5 * variance)
