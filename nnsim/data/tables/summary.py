"""A table as a person sees it: its columns at a glance, its task, and one row as numbers."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.table import Column, Table
from nnsim.data.tables.columns import ColumnSettings, missing_count
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.targets import ClassTarget, TagsTarget, Target, plain_number
from nnsim.data.transforms import target_note
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, Batch

BARS = 20


@dataclass(frozen=True)
class Summary:
    bars: tuple[int, ...]  # a histogram, or the counts of the commonest categories
    missing: int
    span: str  # "9 to 46.6" or "3 categories"
    ends: tuple[float, float] | None = None  # the lowest and highest value


def summarise(settings: ColumnSettings, column: Column) -> Summary:
    if settings.type == "text":
        lengths = np.array([len(column.cell(row).strip()) for row in range(len(column))] or [0])
        span = f"{lengths.min():,} to {counted(lengths.max(), 'character')}"
        bars = np.histogram(lengths, BARS)[0]
        return Summary(tuple(bars.tolist()), missing_count(settings, column), span)
    if settings.type == "tags":
        tags = settings.tags(column)
        uses = sorted(np.bincount(tags.codes).tolist(), reverse=True)
        return Summary(tuple(uses[:BARS]), int(tags.missing.sum()), counted(len(uses), "tag"))
    if not settings.is_numeric:
        codes, labels = settings.categories(column)
        absent, *counts = np.bincount(codes + 1, minlength=len(labels) + 1).tolist()
        span = counted(len(labels), "category", "categories")
        return Summary(tuple(sorted(counts, reverse=True)[:BARS]), absent, span)
    try:
        values = settings.values(column)
    except NnsimError:
        return Summary((), missing_count(settings, column), "")
    known = values[~np.isnan(values)]
    if not len(known):
        return Summary((), len(values), "")
    low, high = float(known.min()), float(known.max())
    # Halves, because the difference of two finite numbers may overflow.
    shares = (known / 2 - low / 2) / ((high / 2 - low / 2) or 1)
    whole = high - low < BARS and bool((known == known.round()).all())
    bars = np.histogram(shares, int(high - low) + 1 if whole else BARS, (0, 1))[0]
    span = " to ".join(dict.fromkeys(_spelt(end, settings) for end in (low, high)))
    span += f" {settings.shown_unit}".rstrip()
    return Summary(tuple(bars.tolist()), len(values) - len(known), span, (low, high))


def _spelt(value: float, settings: ColumnSettings) -> str:
    if settings.type == "date":
        return str(date(1970, 1, 1) + timedelta(value))
    return plain_number(value)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def task(targets: tuple[Target, ...]) -> str:
    """What kind of learning these targets ask for."""
    if not targets:
        return "finding groups or a short code"
    classes = [target for target in targets if isinstance(target, ClassTarget)]
    tags = [target for target in targets if isinstance(target, TagsTarget)]
    if len(targets) == 1 and tags:
        return f"multi-label classification, {counted(tags[0].width, 'tag')}"
    if len(targets) == 1:
        return f"classification, {len(classes[0].classes)} classes" if classes else "regression"
    numbers = len(targets) - len(classes) - len(tags)
    kinds = ["classification"] * bool(classes or tags) + ["regression"] * bool(numbers)
    return f"{' and '.join(kinds)}, {len(targets)} targets"


def column_in_words(
    settings: ColumnSettings, summary: Summary | None, prepared: Prepared | None
) -> str:
    """What a column holds, and what becomes of it."""
    sentences = []
    if settings.reason:
        sentences.append(f"Ignored by guess. {settings.reason}")
    elif summary:
        facts = [summary.span, f"{summary.missing:,} missing" if summary.missing else ""]
        sentences += [f"{fact}." for fact in facts if fact]
    if settings.note and settings.role != "ignored":
        sentences.append(settings.note)
    if settings.missing:
        sentences.append(f"Treated as missing: {', '.join(settings.missing)}.")
    if prepared and isinstance(encoding := prepared.encoding, TableEncoding):
        if inputs := sum(name == settings.name for name, _ in encoding.input_names):
            sentences.append(f"Becomes {counted(inputs, 'network input')}.")
        if outputs := sum(t.width for t in encoding.targets if t.name == settings.name):
            sentences.append(f"Becomes {counted(outputs, 'network output')}.")
        sentences += filter(
            None, (target_note(t) for t in encoding.targets if t.name == settings.name)
        )
    return " ".join(sentences)


@dataclass(frozen=True)
class EncodedCell:
    column: str
    is_target: bool
    raw: str
    numbers: tuple[tuple[str, float], ...]  # each with what it holds; none for an unknown target


def encoded_row(prepared: Prepared, row: int) -> list[EncodedCell]:
    """The inputs and then the targets of one row, filled in by the calls that training uses."""
    table, encoding = prepared.raw, prepared.encoding
    assert isinstance(table, Table) and isinstance(encoding, TableEncoding)
    inputs = np.empty((1, len(encoding.input_names)), np.float32)
    outputs = np.empty((1, sum(target.width for target in encoding.targets)), np.float32)
    batch = Batch(
        np.array([row], np.int64), {MAIN_INPUT: inputs}, outputs if outputs.size else None
    )
    for call in prepared.encoded.examples.fill(batch):
        call()

    numbers: dict[str, list[tuple[str, float]]] = {f.column.name: [] for f in encoding.features}
    for (name, holds), value in zip(encoding.input_names, inputs[0].tolist(), strict=True):
        numbers[name].append((holds, value))
    values = iter(outputs[0].tolist())
    for target, truth in zip(encoding.targets, prepared.truths, strict=True):
        own = [(holds, next(values)) for holds in target.output_names()]
        numbers[target.name] = [] if np.isnan(truth[row]).any() else own
    targets = {target.name for target in encoding.targets}
    return [
        EncodedCell(name, name in targets, table.column(name).cell(row).strip(), tuple(own))
        for name, own in numbers.items()
    ]
