"""A country's public holidays, from the `holidays` package."""

import re
import warnings
from functools import cache

import numpy as np

from nnsim.errors import NnsimError
from nnsim.tensors import Array

_YEARS = range(1800, 2201)  # no country's rules reach further


@cache
def countries() -> dict[str, str]:
    """Each country's name by its code, in the order of the names."""
    from holidays.registry import COUNTRIES

    return {entry[1]: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", entry[0]) for entry in COUNTRIES.values()}


def country(text: str) -> str:
    """The code for `DE`, `DEU` or `Germany`. A region may follow, as in `DE-BY`."""
    from holidays.registry import COUNTRIES

    codes = {name.upper(): entry[1] for entry in COUNTRIES.values() for name in entry}
    name, _, region = text.upper().replace(" ", "").partition("-")
    if name not in codes:
        raise NnsimError(
            f'No holidays are known for "{text}". Give a country\'s name or code, such as '
            "Germany or US, or a region's code, such as DE-BY."
        )
    code = f"{codes[name]}-{region}".removesuffix("-")
    _of_year(code, 2020)  # refuses an unknown region
    return code


def holidays_between(code: str, starts: Array, ends: Array) -> Array:
    """How many holidays fall from each start's day until its end's day, or on that one day."""
    first = np.floor(starts + 1e-9)
    years = np.unique(first).astype("M8[D]").astype("M8[Y]").astype(np.int64) + 1970
    wanted = sorted({*years.tolist(), *(years + 1).tolist()} & {*_YEARS})
    days = np.concatenate([np.empty(0), *(_of_year(code, year) for year in wanted)])
    last = np.maximum(np.floor(ends + 1e-9), first + 1)
    return np.asarray(np.searchsorted(days, last) - np.searchsorted(days, first), float)


@cache
def _of_year(code: str, year: int) -> Array:
    """Days since 1970, ascending."""
    from holidays import country_holidays

    name, _, region = code.partition("-")
    try:
        with warnings.catch_warnings(action="ignore"):  # about years that its rules do not cover
            dates = country_holidays(name, region or None, year)
    except NotImplementedError:
        raise NnsimError(
            f'No holidays are known for "{code}". Give the country alone, or another region.'
        ) from None
    return np.array(sorted(day for day in dates if day.year == year), "M8[D]").astype(float)
