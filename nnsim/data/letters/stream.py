"""A text as one stream, in which every letter is the target of those before it.

An example is a passage of `window` letters. The network's state runs on from each to the next.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nnsim.data.dataset import Encoded, Encoding
from nnsim.data.excerpt import Excerpt
from nnsim.data.letters.alphabet import OTHER, commonest, ids_of, visible
from nnsim.data.letters.sources import Prose, names_a_file, strings, text_at
from nnsim.data.targets import LetterTarget
from nnsim.data.writing import Sheet
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.tensors import Array, DataSpec, Rows, StreamExamples

MAX_WINDOW = 500
_EXCERPT = 600  # letters


class StreamEncoding(Encoding):
    kind: Literal["letters"] = "letters"
    targets: tuple[LetterTarget]
    alphabet: str  # ends with `OTHER`
    window: Annotated[int, Field(ge=1, le=MAX_WINDOW)]

    judges_strangeness = False
    continues = "text"
    no_answers = (
        "This model continues a text instead of answering rows. Use `nnsim forecast MODEL TEXT "
        "--steps 200`, or `model.forecast(text, steps=200)` in Python."
    )
    fingerprinted = "kind targets alphabet window"

    @classmethod
    def fit(cls, text: str, window: int) -> Self:
        found = commonest(text) | {OTHER: 0}
        counts = tuple(found.values())
        target = LetterTarget(
            name="next letter",
            classes=tuple(map(visible, found)),
            commonest=int(np.argmax(counts)),
            counts=counts,
        )
        return cls(targets=(target,), alphabet="".join(found), window=window)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        target = self.targets[0]
        if not 2 < len(self.alphabet) == len(target.classes) == len(target.counts):
            raise ValueError("The alphabet does not match the letters that are predicted.")
        return self

    @property
    def specs(self) -> DataSpec:
        return StreamExamples(np.zeros(0, np.int32), len(self.alphabet), self.window).specs

    def ids(self, text: str) -> Array:
        return ids_of(text, self.alphabet, len(self.alphabet) - 1)

    def read(self, data: object, on_progress: OnProgress = silent) -> Prose:
        return Prose(text_at(Path(str(data))) if names_a_file(data) else "\n".join(strings(data)))

    def is_one(self, data: object) -> bool:
        return True

    def labelled(self, data: object, answers: Any) -> Prose:
        raise NnsimError("A text holds its own answers: each letter is the next one's. Give no y.")

    def encode(
        self, raw: Prose, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        if len(raw) < 2:
            raise NnsimError("The text needs at least two letters: one to read and one to predict.")
        examples = StreamExamples(self.ids(raw.text), len(self.alphabet), self.window)
        return Encoded(examples, np.full(len(examples), "", object))

    def truths(self, raw: Prose) -> tuple[Array, ...]:
        following = self.ids(raw.text[1:]).astype(np.float32)
        padded = np.pad(following, (0, -len(following) % self.window), constant_values=np.nan)
        return (padded.reshape(-1, self.window),)

    def sheet(
        self, raw: Prose, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        raise NnsimError(self.no_answers)

    def excerpt(self, raw: Prose, added: Mapping[str, Sequence[str]], rows: Rows) -> Excerpt:
        return Excerpt(title="How the text begins", text=raw.text[:_EXCERPT])

    def disclosures(self) -> list[str]:
        return ["its alphabet, and what it can recite of its text"]
