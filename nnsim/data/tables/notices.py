"""What the user should know about a table, most urgent first, and what would mend it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from nnsim.data.dataset import Prepared
from nnsim.data.table import Column, Doubt, Table
from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.leakage import giveaways, open_questions, stand_in_warning, stand_ins
from nnsim.data.targets import NumberTarget
from nnsim.data.transforms import target_note
from nnsim.errors import NnsimError

Mends = Mapping[str, Mapping[str, object]]
_IGNORE: Mends = {"Ignore the column": {"role": "ignored"}}
_MOST_STRAYS = 20  # with more different words than this, they are hardly slips


@dataclass(frozen=True)
class Notice:
    text: str
    level: Literal["info", "warning", "error"] = "info"
    column: str | None = None
    # By what each does: the column's new settings or, with no column, those for reading the file.
    mends: Mends = field(default_factory=dict)


def notices(
    dataset: TableDataset, table: Table, prepared: Prepared | None, problem: str
) -> list[Notice]:
    found = _obstacles(dataset, table, problem) if problem else []
    if prepared:
        for name, text in giveaways(dataset.feature_columns, table, prepared).items():
            found.append(Notice(text, "warning", name, _IGNORE))
        for name, cell in stand_ins(dataset.columns, table).items():
            mends = _as_missing(dataset.column(name), (cell,))
            found.append(Notice(stand_in_warning(name, cell), "warning", name, mends))
        found += _logarithms(dataset, prepared)
    found += map(doubted, table.doubts)
    for question in open_questions(dataset.columns, table):
        mends = {question.other: {question.setting: True}}
        found.append(Notice(question.text, "info", question.column, mends))
    return found + [
        Notice(text) for text in (*(prepared.remarks if prepared else ()), *table.skipped)
    ]


def _logarithms(dataset: TableDataset, prepared: Prepared) -> list[Notice]:
    guessed = {column.name for column in dataset.columns if column.transform == "auto"}
    mends = {"Use plain values": {"transform": "non-negative"}}
    return [
        Notice(target_note(target), "info", target.name, mends)
        for target in prepared.encoding.targets
        if isinstance(target, NumberTarget) and target.shift and target.name in guessed
    ]


def doubted(doubt: str) -> Notice:
    return Notice(doubt, "warning", mends=doubt.mends() if isinstance(doubt, Doubt) else {})


def _obstacles(dataset: TableDataset, table: Table, problem: str) -> list[Notice]:
    """Every column that cannot be read, where `problem` names only the first obstacle met."""
    found = []
    for settings in dataset.columns:
        column = table.column(settings.name)
        if settings.role != "ignored" and (fault := settings.fault(column, table)):
            found.append(
                Notice(fault, "error", settings.name, _mends(settings, column, table, fault))
            )
    if found:
        return found
    if dataset.typed is None:
        return [Notice(problem, "error")]
    return [Notice(_next_step(dataset, table) or problem)]


def _mends(settings: ColumnSettings, column: Column, table: Table, fault: str) -> Mends:
    ordered = settings.changed(day_first=True)
    if settings.day_first is None and ordered.fault(column, table) != fault:
        return {"Day first": {"day_first": True}, "Month first": {"day_first": False}}
    strays = column.strays() if settings.type == column.type or settings.unit else ()
    with suppress(NnsimError):
        strays = tuple({column.cell(row).strip(): 0 for row in settings.too_large(column)})
    missing = _as_missing(settings, strays) if 0 < len(strays) <= _MOST_STRAYS else {}
    return {**missing, "Use as categories": {"type": "category"}, **_IGNORE}


def _as_missing(settings: ColumnSettings, cells: tuple[str, ...]) -> Mends:
    what = f'"{cells[0]}"' if len(cells) == 1 and len(cells[0]) < 20 else "the words"
    return {f"Treat {what} as missing": {"missing": tuple(dict.fromkeys(settings.missing + cells))}}


def _next_step(dataset: TableDataset, table: Table) -> str:
    if not len(table):
        return "Type one example in each row, or paste a table. Tab and Enter move on."
    for target in dataset.with_role("target"):
        if len(target.categories(table.column(target.name))[1]) < 2:
            return f'Keep going: training needs rows with different answers in "{target.name}".'
    return ""
