"""What a network is asked for, and how its outputs become answers. Shared by all kinds of data.

A target's truth is one float64 an example: the number itself or the index of its class, and NaN
where it is not known.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nnsim.examples import Array, Form
from nnsim.settings import Settings

MAX_CLASSES = 1000


def plain_number(value: float, digits: int = 6) -> str:
    """So many significant digits, but never fewer than the whole part has, and no exponent."""
    if not np.isfinite(value):
        return ""
    if abs(value) >= 10**digits:
        return f"{value:.0f}"
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


class NumberTarget(Settings):
    """One output, which learns (value - offset) / scale."""

    kind: Literal["number"] = "number"
    name: str
    offset: float
    scale: float
    mean: float  # of the training examples: the answer to beat

    @property
    def width(self) -> int:
        return 1

    def encode(self, truth: Array) -> Array:
        return ((truth - self.offset) / self.scale)[:, None]

    def decode(self, outputs: Array) -> "Answer":
        return Answer(self, outputs[:, 0].astype(np.float64) * self.scale + self.offset, None)

    def texts(self, values: Array) -> list[str]:
        # Outputs have seven digits of the scale; a large offset adds digits in front of them.
        extra = max(0, int(np.log10(abs(self.offset / self.scale) + 1)))
        return [plain_number(value, 6 + extra) for value in values.tolist()]


class ClassTarget(Settings):
    """One output for two classes (the chance of the second), else one for each class.

    With `softening` s, each of K outputs learns (1 - s) × chance + s / K instead of 0 or 1 (label
    smoothing), and decoding takes that floor off again.
    """

    kind: Literal["class"] = "class"
    name: str
    classes: Annotated[tuple[str, ...], Field(min_length=2, max_length=MAX_CLASSES)]
    commonest: int  # among the training examples: the answer to beat
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.5  # for the second of two classes
    softening: Annotated[float, Field(ge=0, le=0.5)] = 0.0

    @model_validator(mode="after")
    def _known(self) -> Self:
        if not 0 <= self.commonest < len(self.classes):
            raise ValueError("The commonest class is not among the classes.")
        return self

    @classmethod
    def fit(
        cls, name: str, classes: Sequence[str], training_truth: Array, softening: float
    ) -> Self:
        commonest = np.bincount(training_truth.astype(np.int64)).argmax()
        return cls(name=name, classes=tuple(classes), commonest=int(commonest), softening=softening)

    @property
    def width(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    def encode(self, truth: Array) -> Array:
        hot = np.equal.outer(truth, np.arange(len(self.classes))[-self.width :])
        floor = np.float32(self.softening / len(self.classes))
        return np.where(hot, floor + np.float32(1 - self.softening), floor)

    def decode(self, outputs: Array) -> "Answer":
        # Output activations other than auto need not stay within 0..1 or add up to 1.
        chances = outputs.clip(0, 1)
        if self.width == 1:
            chances = np.hstack([1 - chances, chances])
        if floor := self.softening / len(self.classes):
            # max(chance - floor, 0) with a rounded corner, so that the order of chances survives.
            chances = np.logaddexp(0, 4 * (chances / floor - 1))
        chances += 1e-12
        chances /= chances.sum(axis=1, keepdims=True)
        if self.width == 1:
            return self.decide(chances)
        return Answer(self, outputs.argmax(axis=1), chances)

    def decide(self, chances: Array) -> "Answer":
        """Between two classes, by the threshold."""
        return Answer(self, (chances[:, 1] >= self.threshold).astype(np.int64), chances)

    def texts(self, values: Array) -> list[str]:
        """An unknown value gives an empty text."""
        names = np.array([*self.classes, ""], object)
        return list(names[np.nan_to_num(values, nan=-1).astype(np.int64)])


class LetterTarget(ClassTarget):
    """A class at every step. Its truth is (examples, steps), with NaN past the end of the text."""

    counts: tuple[Annotated[int, Field(ge=0)], ...]  # in the training part: the chances to beat

    def decode(self, outputs: Array) -> "Answer":
        return Answer(self, outputs.argmax(axis=-1), outputs)

    def usual_chances(self) -> Array:
        """Each letter counts once more, so that none has the chance 0."""
        return (np.array(self.counts) + 1) / (sum(self.counts) + len(self.counts))


Target = Annotated[NumberTarget | ClassTarget, Field(discriminator="kind")]


@dataclass(frozen=True)
class Answer:
    """One target's answers for some examples."""

    target: Target
    values: Array  # numbers in the user's units, or indexes of classes
    chances: Array | None  # (examples, classes)
    rivals: Mapping[str, Array] = field(default_factory=dict, kw_only=True)
    """Answers that take no network, by what they repeat, such as "last value"."""

    @property
    def confidence(self) -> Array | None:
        if self.chances is None:
            return None
        return self.chances[np.arange(len(self.values)), self.values]

    def texts(self) -> list[str]:
        return self.target.texts(self.values)


@dataclass(frozen=True)
class Answers:
    each: tuple[Answer, ...]  # one for each target
    unfamiliar: Array  # for each example, why it is unlike the training data, or ""

    def __len__(self) -> int:
        return len(self.unfamiliar)

    def heading(self, word: str, answer: Answer) -> str:
        return word if len(self.each) == 1 else f"{word}_{answer.target.name}"

    def columns(self) -> dict[str, list[str]]:
        """The cells that `predict` adds to each row."""
        columns = {}
        for answer in self.each:
            columns[self.heading("prediction", answer)] = answer.texts()
            if (confidence := answer.confidence) is not None:
                cells = [f"{chance:.4f}" for chance in confidence.tolist()]
                columns[self.heading("confidence", answer)] = cells
        return columns | {"unfamiliar": ["true" if why else "false" for why in self.unfamiliar]}


def _spans(targets: Sequence[Target]) -> list[tuple[int, int]]:
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [(end - target.width, end) for target, end in zip(targets, ends, strict=True)]


def target_form(targets: Sequence[Target]) -> Form | None:
    if not targets:
        return None
    spans = _spans(targets)
    chances = [span for span, t in zip(spans, targets, strict=True) if isinstance(t, ClassTarget)]
    return Form((spans[-1][1],), tuple(chances))


def encode_targets(targets: Sequence[Target], truths: Sequence[Array]) -> Array:
    """(examples, outputs)"""
    blocks = [target.encode(truth) for target, truth in zip(targets, truths, strict=True)]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def decode_outputs(targets: Sequence[Target], outputs: Array) -> tuple[Answer, ...]:
    pairs = zip(targets, _spans(targets), strict=True)
    return tuple(target.decode(outputs[..., start:stop]) for target, (start, stop) in pairs)
