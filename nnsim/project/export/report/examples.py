"""The user's own rows, pictures and texts. Only a report that was asked for them comes here."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from nnsim.data.dataset import Prepared
from nnsim.data.images.pictures import Pictures
from nnsim.data.images.pixels import encoded
from nnsim.data.letters.sources import Prose, WordLetters
from nnsim.data.text.sources import TextFiles
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.model import Model

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS = 12, 10, 600
_SIDE = 96


class Shown(NamedTuple):
    title: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    pictures: Sequence[tuple[str, str, str]] = ()  # base64, its class and the answer
    text: str = ""


def examples_of(model: Model, prepared: Prepared, evaluation: Evaluation) -> Shown:
    """Those that the model does worst on, by its first target."""
    raw, title = prepared.raw, "The examples that it does worst on"
    if isinstance(raw, Prose):
        return Shown("How the text begins", text=raw.text[:_MOST_LETTERS])
    places = evaluation.scores[0].worst()[:_MOST_ROWS]
    rows, answered = evaluation.rows[places], evaluation.answers.columns()
    added = {name: [cells[place] for place in places] for name, cells in answered.items()}
    if isinstance(raw, WordLetters):
        spots = [(raw.words, *raw.locate(row)) for row in rows.tolist()]
        cells = [
            [words.words[word], f"{at + 1}: {words.words[word][at]}", words.symbols[word][at], said]
            for (words, word, at), said in zip(spots, added["prediction"], strict=True)
        ]
        return Shown(title, ["word", "letter", "symbol", "prediction"], cells)
    added.pop("unfamiliar", None)
    if isinstance(raw, Pictures):
        answers = next(iter(added.values()))
        pictures = [
            (_inline(raw, row), raw.labels[row], answer)
            for row, answer in zip(rows, answers, strict=True)
        ]
        return Shown(title, pictures=pictures)
    sheet = model.encoding.sheet(raw, added, rows)
    targets = {target.name for target in model.encoding.targets}
    columns = [
        column
        for place, column in enumerate(sheet.table.columns)
        if place < _MOST_COLUMNS or column.name in targets
    ]
    assert sheet.rows is not None
    added = dict(list(added.items())[:_MOST_COLUMNS])
    cells = [
        [*(column.cell(row) for column in columns), *(each[place] for each in added.values())]
        for place, row in enumerate(sheet.rows.tolist())
    ]
    headings = [*(column.name for column in columns), *added]
    if isinstance(sheet.table, TextFiles):  # each is a file, and no row
        return Shown(title, headings, cells)
    numbers = map(sheet.table.sheet_row, sheet.rows.tolist())
    return Shown(
        title, ["Row", *headings], [[str(n), *own] for n, own in zip(numbers, cells, strict=True)]
    )


def _inline(pictures: Pictures, row: int) -> str:
    return b64encode(encoded(pictures.items[row].original(_SIDE), exact=True)).decode()
