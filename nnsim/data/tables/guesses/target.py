"""Which column people would want predicted, where no name says so outright."""

import re
from collections.abc import Sequence

import numpy as np

from nnsim.data.table import Column, Table, label_key
from nnsim.data.tables.guesses.codes import FEW_CLASSES, are_few_classes
from nnsim.data.tables.guesses.names import word_set, words_in

_EVENTS = word_set(
    "status churn churned exited attrition survived survival died death default defaulted fraud "
    "approved accepted admitted converted clicked purchased subscribed recommended cancelled "
    "canceled readmitted failure failed fault success passed won spam disease target label class "
    "outcome response"
)
_AMOUNTS = word_set(
    "price saleprice value sales revenue profit turnover cost charges rent salary wage rating "
    "score quality yield demand target"
)
_KINDS = word_set("type kind category class label grade segment")
_VERDICTS = word_set("good bad pass fail benign malignant spam ham approved rejected denied")
# What says where and when is hardly ever the target, and what describes a row seldom is.
_COORDINATES = word_set(
    "latitude longitude lat lon lng year yr month day weekday hour date time timestamp zip "
    "zipcode postcode id"
)
_AXES = [["x"], ["y"], ["z"]]
_DESCRIPTIONS = word_set("name city country region state location address source sex gender")


def names_an_outcome(name: str) -> bool:
    return bool(set(words_in(name)[-1:]) & (_EVENTS | _AMOUNTS))


def has_classes(column: Column) -> bool:
    return column.type == "category" or are_few_classes(column)


def likeliest_target(table: Table, usable: Sequence[int]) -> int:
    """People put it last or, less often, first. Names and values outweigh that only together."""
    columns = [table.columns[index] for index in usable]
    words = [words_in(column.name) if table.has_header else [] for column in columns]
    axes = _AXES if len(words) > 5 and all(axis in words for axis in _AXES) else []
    open_ = [i for i, own in enumerate(words) if not (own in axes or _is_coordinate(own))]
    open_ = open_ or [len(columns) - 1]
    first, last = open_[0], open_[-1]
    classes = {i: has_classes(columns[i]) for i in (first, last)}
    scores = np.full(len(columns), 0.0)

    ending = set(words[last])
    described = bool(ending & _DESCRIPTIONS) and not ending & _KINDS
    scores[last] = 1.5 if described else 3
    scores[last] += bool(set(words[last][-1:]) & _KINDS) or _count(columns[last]) == 2
    if classes[first] and first != last:
        in_order = usable[first] == 0 and not classes[last] and _is_sorted(columns[first])
        stands_out = _is_one_of_many(columns[last], columns) and not _is_one_of_many(
            columns[first], columns
        )
        scores[first] = 3.5 if (in_order and not _is_grid(table)) or stands_out else 0

    for i in open_:
        own, column = set(words[i][-2:]), columns[i]
        if own & _EVENTS and _count(column) == 2:
            verdicts = set(map(label_key, column.categories()[1])) <= _VERDICTS
            vague = "status" in own and len(words[i]) > 1 and i != last  # such as marital status
            scores[i] += (2 if vague else 3.5) + 2 * verdicts
        elif set(words[i][-1:]) & _AMOUNTS and (column.type == "number" or column.unit):
            # In a wide table it may lead, or be followed by a description that was added later.
            late = open_[-2:] == [i, last] and columns[last].type == "category"
            scores[i] += 2 + 1.25 * (len(columns) >= 8 and (i == first or late))
    return usable[len(scores) - 1 - int(scores[::-1].argmax())]


def _is_coordinate(words: list[str]) -> bool:
    """`Latitude` and `year_built` are, unlike `delivery_time` and `sales_per_day`."""
    return bool(words) and (set(words) <= _COORDINATES - {"time"} or words[0] in ("year", "yr"))


def _count(column: Column) -> int:
    """How many classes it has, or 0 if it holds none."""
    return len(column.categories()[1]) if has_classes(column) else 0


def _is_one_of_many(column: Column, columns: Sequence[Column]) -> bool:
    """Whether most columns are numbered like it (pixel1, pixel2) or share its whole scale."""

    def family(each: Column) -> object:
        if numbered := re.fullmatch(r"(?!column )(\D+)[\dx_]+", each.name):
            return numbered[1]
        if each.type != "number" or each.problem or (each.numbers()[:1000] % 1 > 0).any():
            return each.name
        return float(np.fmax.reduce(each.numbers(), initial=0))

    own, some = family(column), columns[:: len(columns) // 50 + 1]
    return sum(family(each) == own for each in some) > max(len(some) / 2, 5)


def _is_sorted(column: Column) -> bool:
    """Whether equal values stand together, as classes do in a file that was gathered by class."""
    codes, labels = column.categories()
    changes = int(np.count_nonzero(np.diff(codes)))
    return changes < len(labels) <= FEW_CLASSES


def _is_grid(table: Table) -> bool:
    """Whether the second column runs through the same values for each value of the first."""
    blocks, inner = len(table.columns[0].categories()[1]), table.columns[1].categories()[0]
    if not blocks or len(inner) % blocks:
        return False
    return bool((inner.reshape(blocks, -1) == inner[: len(inner) // blocks]).all())
