"""Which words of a text counted towards a model's answer."""

from typing import NamedTuple

import numpy as np

from nnsim.data.readers import table_from_cells
from nnsim.data.table import Table
from nnsim.data.targets import ClassTarget, TagsTarget
from nnsim.data.text.encoding import TextEncoding
from nnsim.data.text.words import spans
from nnsim.engine.inference import Inference
from nnsim.progress import OnProgress, silent
from nnsim.project.model import Model
from nnsim.tensors import Array

_MOST_WORK = 300_000  # words in all the copies of a text
_STAND_IN = " \U0010fffd "  # for private use, so in no vocabulary


class WordWeight(NamedTuple):
    column: str
    start: int
    stop: int
    word: str
    weight: float | None  # above 0 for the answer, below 0 against; None for an unknown word


def word_weights(
    model: Model, raw: Table, answer: int | Array, on_progress: OnProgress = silent
) -> list[WordWeight]:
    """For the first example and target: what is lost if a word is replaced by an unknown one.

    That is in the log-odds of the class or tags `answer`, or for a number in its output. It
    asks only for answers, so it suits any network. In a long text the first words are weighed.
    """
    encoding = model.encoding
    assert isinstance(encoding, TextEncoding)
    found = {column.name: list(spans(column.cell(0))) for column in encoding.texts(raw)}
    every = [word for own in found.values() for *_, word in own]
    known = list(filter(encoding.dictionary.has_use_for, dict.fromkeys(every)))
    tried = known[: _MOST_WORK // max(len(every), 1)]

    def without(word: str | None, name: str) -> str:
        text, pieces, at = raw.column(name).cell(0), [], 0
        for start, stop, each in found.get(name, ()):
            if each == word:
                pieces.append(text[at:start])
                at = stop
        return _STAND_IN.join([*pieces, text[at:]])

    names = [column.name for column in raw.columns]
    copies = table_from_cells(names, [[without(w, name) for name in names] for w in (None, *tried)])
    examples = encoding.encode(copies, (), on_progress).examples
    inference = Inference(model.network, examples, np.arange(len(copies)), targets=False)
    sums, target = inference.keep(model.graph.output.id, "sums"), encoding.targets[0]
    inference.run()
    scores = sums[:, 0]
    if isinstance(target, TagsTarget):  # for those given or, with none, against all
        scores = sums[:, : target.width] @ (answer if np.any(answer) else -np.ones(target.width))
    elif isinstance(target, ClassTarget) and target.binary:
        scores = sums[:, : target.width] @ np.where(target.codes(np.array([answer]))[0], 1, -1)
    elif isinstance(target, ClassTarget):
        others = np.delete(sums[:, : target.width], answer, axis=1)
        scores = sums[:, answer] - np.logaddexp.reduce(others, axis=1)
    losses = dict(zip(tried, (scores[0] - scores[1:]).tolist(), strict=True))
    weights = dict.fromkeys(known, 0.0) | losses
    return [
        WordWeight(name, *span, weights.get(span[2])) for name, own in found.items() for span in own
    ]
