"""Letters as a dataset. What the file holds decides between a stream and words."""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np

from nnsim.data.blob import Blob
from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.data.letters.alphabet import OTHER, commonest, visible
from nnsim.data.letters.guessing import holds_letters
from nnsim.data.letters.sources import (
    MAX_BYTES,
    Prose,
    WordLetters,
    Words,
    paired,
    strings,
    text_at,
    words_in,
)
from nnsim.data.letters.stream import MAX_WINDOW, StreamEncoding
from nnsim.data.letters.words import GAP, WordEncoding
from nnsim.data.options import DataOptions, Option
from nnsim.data.split import TINY, Parts, Split
from nnsim.data.targets import ClassTarget
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import setting

FEWEST_LETTERS = 100
_ENOUGH_TO_JUDGE = 10_000  # letters
_MOST_PROBS = 100_000_000  # numbers that are held at once: examples, or letters, times classes


class LetterDataset(Dataset):
    """One plain text, to predict each next letter; or lines of a word, a tab, and one symbol for
    each of its letters."""

    kind: Literal["letters"] = "letters"
    title = "Letters"
    encodings = (StreamEncoding, WordEncoding)
    source_fields = ("name", "path", "packed")

    split: Split = Split(validation=0.05)  # there are many letters, and few are enough to judge by
    window: Annotated[
        int | None,
        setting(
            "Window",
            "For words, the letters that the network sees, with the one to answer for in the "
            "middle. For a text, how many letters back the gradient is traced; the network's "
            "memory itself runs on through the whole text.",
            unset="Automatic",
            ge=1,
            le=MAX_WINDOW,
        ),
        Option("How many letters the network sees."),
    ] = None
    of_words: bool | None = None  # what the source holds, once it has been seen
    packed: Blob | None = None  # the text, compressed, where it is kept inside the project

    @classmethod
    def holding(cls, name: str, text: str) -> Self:
        dataset = cls(name=name, packed=Blob(zlib.compress(text.encode(), 9)))
        return dataset.guessed(dataset.read())

    @classmethod
    def recognises(cls, source: object) -> bool:
        return isinstance(source, Path) and holds_letters(source)

    @classmethod
    def in_memory(cls, data: object, answers: object) -> tuple[Prose | Words, Sequence[str]]:
        return Prose("\n".join(strings(data))) if answers is None else paired(data, answers), ()

    def read(self, on_progress: OnProgress = silent) -> Prose | Words:
        on_progress("Reading", None)
        text = text_at(self.path) if self.path else self._unpacked()
        return words_in(text) or Prose(text)

    def _unpacked(self) -> str:
        if self.packed is None:
            raise NnsimError("The letters were given in memory, and are not kept in the project.")
        try:
            return zlib.decompressobj().decompress(self.packed.content, MAX_BYTES).decode()
        except (zlib.error, UnicodeError):
            raise NnsimError("The text that is kept in the project is damaged.") from None

    def guessed(self, raw: Prose | Words) -> Self:
        split = self.split
        if self.of_words is None and isinstance(raw, Prose):
            # Nothing more is held back than it takes to choose an epoch. The rest is learnt.
            enough = max(round(_ENOUGH_TO_JUDGE / max(len(raw), 1), 3), 0.001)
            split = split.changed(validation=min(split.validation, enough))
        return self.changed(of_words=isinstance(raw, Words), split=split)

    @property
    def in_order(self) -> bool:
        return not self.of_words

    def without_test(self, raw: Prose | Words, prepared: Prepared, side: int) -> tuple[Self, Raw]:
        rows = prepared.parts.learnable
        if isinstance(raw, Prose):
            assert isinstance(prepared.encoding, StreamEncoding)
            # Another window moves the start of the test part by up to one of its own lengths.
            return self, Prose(raw.text[: (len(rows) - 2) * prepared.encoding.window])
        kept = np.unique(raw.bounds.searchsorted(rows, "right") - 1).tolist()
        return self, Words([raw.words[i] for i in kept], [raw.symbols[i] for i in kept])

    def guesses(self, options: DataOptions) -> list[str]:
        task = "a symbol for each letter of a word" if self.of_words else "the next letter"
        return [f"Learning to give {task}."]

    def prepare(self, raw: Prose | Words, on_progress: OnProgress = silent) -> Prepared:
        on_progress("Encoding the letters", None)
        return self._words(raw) if isinstance(raw, Words) else self._stream(raw)

    def _stream(self, raw: Prose) -> Prepared:
        text = raw.text
        if not any(map(str.isalnum, text)):
            raise NnsimError("The text has no letters. Choose a file with some writing in it.")
        window = self.window or min(max(len(text) // 1000, 10), 50)
        if len(text) < FEWEST_LETTERS:
            raise NnsimError(
                f"The text has only {len(text)} letters, and needs at least {FEWEST_LETTERS}. "
                "Add more: a network starts to spell after some tens of thousands."
            )
        if len(text) <= window:
            raise NnsimError(
                f"The text has {len(text)} letters, too few for a window of {window}. "
                "Choose a shorter window, or add more text."
            )
        parts = self._in_order(-(-(len(text) - 1) // window))
        taught = text[: len(parts.training) * window + 1]
        if len(commonest(taught)) < 2:
            raise NnsimError("The training part repeats one letter. Choose a more varied text.")
        encoding = StreamEncoding.fit(taught, window)
        most = _MOST_PROBS // len(encoding.alphabet) // window // 4
        parts = _with_validation_of(parts, most)
        remarks = ["The text is too short to keep any of it for testing."] * parts.tiny
        if others := np.count_nonzero(encoding.ids(text) == len(encoding.alphabet) - 1):
            remarks.append(
                f"Read as {OTHER}, since the training part has them seldom or never: "
                f"{others:,} of the letters."
            )
        encoded, truths = encoding.encode(raw), encoding.truths(raw)
        return Prepared(self, raw, parts, encoding, encoded, truths, tuple(remarks))

    def _in_order(self, count: int) -> Parts:
        rows = np.arange(count)
        if count < TINY:
            return Parts(rows, rows[:0], rows[:0], tiny=True)
        test = count - round(count * self.split.test)
        validation = test - round(count * self.split.validation)
        return Parts(rows[:validation], rows[validation:test], rows[test:])

    def _words(self, raw: Words) -> Prepared:
        known = np.flatnonzero([bool(symbols) for symbols in raw.symbols])
        spellings = np.array([raw.words[row].casefold() for row in known.tolist()], object)
        # Each spelling draws once, so that a word that is listed twice stays in one part.
        dealt = self.split.deal(known, spellings, np.zeros(len(known), np.int64), ["word"])
        taught = dealt.training.tolist()
        classes = [*commonest(chain.from_iterable(raw.symbols[row] for row in taught)), OTHER]
        if len(classes) < 3:
            raise NnsimError(
                "The words need at least two different symbols. Write each line as a word, a tab, "
                "and one symbol for each of its letters."
            )
        if raw.bounds[-1] * len(classes) > _MOST_PROBS:
            raise NnsimError(
                f"With {len(classes):,} symbols, the words can have at most "
                f"{_MOST_PROBS // len(classes):,} letters in all. Use fewer words."
            )
        letters = commonest("".join(raw.words[row] for row in taught).replace(GAP, ""))
        encoding = WordEncoding(
            targets=(ClassTarget(name="symbol", classes=tuple(classes), commonest=0),),
            alphabet=GAP + "".join(letters),
            window=self.window or 11,
        )
        truths = encoding.truths(raw)
        owners = np.repeat(np.arange(len(raw)), np.diff(raw.bounds))
        training, validation, test = (np.flatnonzero(np.isin(owners, rows)) for _, rows in dealt)
        softening = 0 if dealt.tiny else self.softening
        target = ClassTarget.fit("symbol", classes, truths[0][training], softening)
        encoding = encoding.changed(targets=(target,))
        remarks = ("There are too few words to keep any for testing.",) * dealt.tiny
        parts = Parts(training, validation, test, dealt.tiny)
        examples = WordLetters(raw, raw.skipped)
        encoded = encoding.encode(raw, truths)
        return Prepared(self, examples, parts, encoding, encoded, truths, remarks)

    def describe(self, raw: Prose | Words) -> dict[str, Any]:
        items = chain.from_iterable(raw.symbols) if isinstance(raw, Words) else raw.text
        return super().describe(raw) | {
            "classes": {visible(item): count for item, count in Counter(items).most_common()},
            "reading": {"form": "words" if isinstance(raw, Words) else "stream"},
        }


def _with_validation_of(parts: Parts, most: int) -> Parts:
    """The trainer holds every answer for the validation part. Any excess is learnt from."""
    excess, validation = np.split(parts.validation, [max(len(parts.validation) - most, 0)])
    return Parts(np.concatenate([parts.training, excess]), validation, parts.test, parts.tiny)
