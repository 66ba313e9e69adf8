"""A window that slides over a word and gives a symbol for its middle letter, as in NETtalk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.excerpt import Excerpt
from nnsim.data.letters.alphabet import ids_of
from nnsim.data.letters.sources import (
    WordLetters,
    Words,
    bare_words,
    names_a_file,
    paired,
    strings,
    text_at,
    words_in,
)
from nnsim.data.letters.stream import MAX_WINDOW
from nnsim.data.targets import Answer, Answers, ClassTarget, encode_targets, target_spec
from nnsim.data.writing import Sheet, listed
from nnsim.jit.kernels import Call
from nnsim.progress import OnProgress, silent
from nnsim.tensors import (
    MAIN_INPUT,
    Array,
    Batch,
    DataSpec,
    Rows,
    TensorSpec,
    copy_rows,
    copy_windows,
)

GAP = "\n"  # the letter that lies beyond both ends of a word


@dataclass(frozen=True, eq=False)
class WindowExamples:
    specs: DataSpec
    ids: Array  # all the words in a line, with enough gaps between that no window sees two
    firsts: Rows  # where each letter's window starts
    targets: Array | None

    def __len__(self) -> int:
        return len(self.firsts)

    def fill(self, batch: Batch) -> list[Call]:
        calls = []
        if MAIN_INPUT in batch.inputs:
            calls.append(copy_windows(self.ids, self.firsts, batch.rows, batch.inputs[MAIN_INPUT]))
        if batch.target is not None:
            assert self.targets is not None
            calls.append(copy_rows.bind(self.targets, batch.rows, batch.target))
        return calls


@dataclass(frozen=True)
class WordAnswer(Answer):
    """Its values are texts: each word's symbols, joined."""

    letters: Answer
    bounds: Rows  # of each word's letters

    @property
    def confidence(self) -> Array:
        """The probability that all of a word's symbols are right."""
        logs = np.cumsum(np.log(np.asarray(self.letters.confidence, np.float64)))
        return np.asarray(np.exp(np.diff(np.append(0, logs)[self.bounds])))

    def texts(self) -> list[str]:
        return list(self.values)


class WordEncoding(Encoding):
    kind: Literal["word-letters"] = "word-letters"
    targets: tuple[ClassTarget]  # its last class is `OTHER`
    alphabet: str  # starts with `GAP`
    window: Annotated[int, Field(ge=1, le=MAX_WINDOW)]

    judges_strangeness = False  # a few in a hundred letters would make many words strange
    fingerprinted = "kind targets alphabet window"

    @property
    def dataset_kind(self) -> str:
        return "letters"

    @property
    def specs(self) -> DataSpec:
        seen = TensorSpec((self.window, len(self.alphabet)), kind="ids")
        return DataSpec({MAIN_INPUT: seen}, target_spec(self.targets))

    @property
    def middle(self) -> int:
        """The place in the window of the letter that is answered for."""
        return (self.window - 1) // 2

    def joined(self, symbols: Sequence[str]) -> str:
        """Spelt as in the file that was learnt from."""
        return (" " * any(len(each) > 1 for each in self.targets[0].classes)).join(symbols)

    def read(self, data: object, on_progress: OnProgress = silent) -> Words:
        if not names_a_file(data):
            return bare_words([word.strip() for word in strings(data)])
        text = text_at(Path(str(data)))
        firsts = (line.strip().split("\t")[0] for line in text.split("\n"))
        return words_in(text) or bare_words([word for word in firsts if word])

    def excerpt(self, raw: WordLetters, added: Mapping[str, Sequence[str]], rows: Rows) -> Excerpt:
        words, symbols = raw.words.words, raw.words.symbols
        cells = [
            [words[word], f"{at + 1}: {words[word][at]}", symbols[word][at], said]
            for (word, at), said in zip(map(raw.locate, rows), added["prediction"], strict=True)
        ]
        return Excerpt(["word", "letter", "symbol", "prediction"], cells)

    def disclosures(self) -> list[str]:
        return [*super().disclosures(), "its alphabet"]

    def is_one(self, data: object) -> bool:
        return isinstance(data, str) and not names_a_file(data)

    def labelled(self, data: object, answers: Any) -> Words:
        return paired(self.read(data).words, answers)

    def encode(
        self, raw: Words, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        gaps = GAP * (self.window // 2)
        line = gaps + gaps.join(raw.words) + gaps
        # A letter that was only ever seen in the other case is read in that one.
        swaps = {each.swapcase(): each for each in self.alphabet}
        swaps = {old: new for old, new in swaps.items() if len(old) == 1}
        swaps = {old: new for old, new in swaps.items() if old not in self.alphabet}
        ids = ids_of(line.translate(str.maketrans(swaps)), self.alphabet, -1)
        owners = np.repeat(np.arange(len(raw)), np.diff(raw.bounds))
        places = np.arange(len(owners)) + len(gaps) * (owners + 1)
        unfamiliar = np.full(len(places), "", object)
        for row in np.flatnonzero(ids[places] < 0).tolist():
            unfamiliar[row] = f'I have not seen the letter "{line[places[row]]}".'
        targets = encode_targets(self.targets, truths) if truths else None
        return Encoded(WindowExamples(self.specs, ids, places - self.middle, targets), unfamiliar)

    def truths(self, raw: Words) -> tuple[Array, ...]:
        """A symbol that training did not have is `OTHER`, and so counts as a mistake."""
        classes = self.targets[0].classes
        places = {symbol: float(place) for place, symbol in enumerate(classes)}
        truth: list[float] = []
        for word, symbols in zip(raw.words, raw.symbols, strict=True):
            truth += [places.get(s, len(classes) - 1) for s in symbols] or [np.nan] * len(word)
        return (np.array(truth, np.float64),)

    def gathered(self, raw: Words, answers: Answers) -> Answers:
        letters, ends = answers.each[0], raw.bounds.tolist()
        symbols, spans = letters.texts(), list(map(slice, ends, ends[1:]))
        values = np.array([self.joined(symbols[span]) for span in spans], object)
        reasons = [max(answers.unfamiliar[span], default="There is no word.") for span in spans]
        words = WordAnswer(letters.target, values, None, letters, raw.bounds)
        return Answers((words,), np.array(reasons, object))

    def sheet(
        self, raw: Words, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        given = {"word": raw.words}
        if any(raw.symbols):
            given["symbols"] = [self.joined(symbols) for symbols in raw.symbols]
        return Sheet(listed(given), added, rows)
