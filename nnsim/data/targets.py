"""What a network is asked for, and how its outputs become answers. Shared by all kinds of data.

A target's truth is one float64 an example: the number itself or the index of its class, and NaN
where it is not known. Tags have a row an example, with a 1 or a 0 for each tag.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nnsim.data.columns.cells import NumberCells
from nnsim.settings import Settings
from nnsim.tensors import MAIN_INPUT, Array, DataSpec, TensorSpec

MAX_CLASSES = 1000
UNNAMED = "class"  # the name of a target that is no column, as with pictures
NO_AND_YES = "no", "yes"
Coding = Literal["auto", "one-per-class", "binary"]
Threshold = Annotated[float, Field(ge=0, le=1)]
_RARE = 0.25  # of the share that a class would have if all were equally common
_FEWEST_FOR_RARE, _FEW_CLASSES = 50, 10


def plain_number(value: float, digits: int = 6) -> str:
    """So many significant digits, but never fewer than the whole part has, and no exponent."""
    if not np.isfinite(value):
        return ""
    if abs(value) >= 10**digits:
        return f"{value:.0f}"
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


class NumberTarget(Settings):
    """One output, which learns (value - offset) / scale.

    With a `shift`, log((value + shift) / knee) takes the place of the value. Beyond the knee it
    follows its tangent, or answers for inputs past the training range would grow exponentially.
    """

    kind: Literal["number"] = "number"
    name: str
    offset: float
    scale: float
    mean: float  # of the training examples: the baseline
    shift: Annotated[float, Field(gt=0)] | None = None
    knee: Annotated[float, Field(gt=0)] = 1.0  # of value + shift
    lowest: float | None = None  # that it answers
    median: bool = False  # learnt with the absolute loss, where the loss is auto
    fingerprinted = "kind name offset scale mean"

    @classmethod
    def plain(cls, name: str) -> Self:
        """For an answer that was no target of training, and needs only a name."""
        return cls(name=name, offset=0, scale=1, mean=0)

    @property
    def width(self) -> int:
        return 1

    def output_names(self) -> list[str]:
        return [self.name if self.shift is None else f"log of {self.name}"]

    def transformed(self, values: Array) -> Array:
        """In the units that it is learnt in, before scaling."""
        if self.shift is None:
            return values
        ratios = (np.maximum(values, 0) + self.shift) / self.knee
        return np.where(ratios < 1, np.log(ratios), ratios - 1)

    def encode(self, truth: Array) -> Array:
        return ((self.transformed(truth) - self.offset) / self.scale)[:, None]

    def decode(self, outputs: Array) -> "Answer":
        values = outputs[:, 0].astype(np.float64) * self.scale + self.offset
        if self.shift is not None:
            ratios = np.exp(np.minimum(values, 0)) + np.maximum(values, 0)
            values = self.knee * ratios - self.shift
        return Answer(self, values if self.lowest is None else values.clip(self.lowest), None)

    def texts(self, values: Array) -> list[str]:
        # Outputs have seven digits of the scale; a large offset adds digits in front of them.
        extra = max(0, int(np.log10(abs(self.offset / self.scale) + 1)))
        return NumberCells(plain_number(value, 6 + extra) for value in values.tolist())


def rare_classes(counts: Array) -> tuple[int, ...]:
    """Those that a model could miss altogether and still have a high accuracy, rarest first.

    Among many classes some are always small, which matters only if one class outweighs the rest.
    """
    total, classes = counts.sum(), np.count_nonzero(counts)
    if total < _FEWEST_FOR_RARE or (classes > _FEW_CLASSES and counts.max() <= total / 2):
        return ()
    order = np.argsort(counts, kind="stable").tolist()
    return tuple(place for place in order if 0 < counts[place] < _RARE * total / classes)


class ClassTarget(Settings):
    """One output for each class, or for each bit of the class's number (a binary code).

    Auto is the binary code for two classes, whose one output is the probability of the second.

    With `softening` s, each of K outputs learns (1 - s) × p + s / K instead of p = 0 or 1 (label
    smoothing), and decoding takes that floor off again.
    """

    kind: Literal["class"] = "class"
    name: str
    classes: Annotated[tuple[str, ...], Field(min_length=2, max_length=MAX_CLASSES)]
    commonest: int  # among the training examples: the baseline
    rare: tuple[int, ...] | None = None  # among the training examples, if they were counted
    threshold: Threshold = 0.5  # for the second of two classes
    softening: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    coding: Coding = "auto"
    fingerprinted = "kind name classes commonest threshold softening coding"

    @model_validator(mode="after")
    def _known(self) -> Self:
        if not all(0 <= each < len(self.classes) for each in (self.commonest, *(self.rare or ()))):
            raise ValueError("The commonest class, or a rare one, is not among the classes.")
        return self

    @classmethod
    def fit(
        cls,
        name: str,
        classes: Sequence[str],
        training_truth: Array,
        softening: float,
        coding: Coding = "auto",
    ) -> Self:
        counts = np.bincount(training_truth.astype(np.int64))
        return cls(
            name=name,
            classes=tuple(classes),
            commonest=int(counts.argmax()),
            rare=rare_classes(counts),
            softening=softening,
            coding=coding,
        )

    @property
    def binary(self) -> bool:
        return self.coding == "binary" or (self.coding == "auto" and len(self.classes) == 2)

    @property
    def width(self) -> int:
        return (len(self.classes) - 1).bit_length() if self.binary else len(self.classes)

    @property
    def floor(self) -> float:
        """What an output learns in place of 0."""
        return self.softening / (2 if self.binary else len(self.classes))

    def codes(self, truth: Array) -> Array:
        """(examples, outputs): which outputs should fire. None should for an unknown class."""
        if not self.binary:
            return np.equal.outer(truth, np.arange(self.width))
        places = 2 ** np.arange(self.width)[::-1]
        return np.bitwise_and.outer(np.nan_to_num(truth).astype(np.int64), places) > 0

    def output_names(self) -> list[str]:
        if self.binary and self.width > 1:
            return [f"{self.name}, bit {2**place}" for place in reversed(range(self.width))]
        return [f"{self.name} is {label}" for label in self.classes[-self.width :]]

    def encode(self, truth: Array) -> Array:
        floor = np.float32(self.floor)
        return np.where(self.codes(truth), floor + np.float32(1 - self.softening), floor)

    def decode(self, outputs: Array) -> "Answer":
        # Output activations other than auto need not stay within 0..1 or add up to 1.
        probs = outputs.clip(0, 1)
        if self.binary:  # a class's probability is that of all its bits together
            bits = np.log(self._sharpened(np.stack([1 - probs, probs], axis=-1)))
            codes = self.codes(np.arange(len(self.classes))).T
            logs = bits[..., 0] @ ~codes + bits[..., 1] @ codes
            probs = np.exp(logs - logs.max(axis=1, keepdims=True))
            probs /= probs.sum(axis=1, keepdims=True)
        else:
            probs = self._sharpened(probs)
        best = (probs if self.binary else outputs).argmax(axis=1)
        answer = self.decide(probs) if len(self.classes) == 2 else Answer(self, best, probs)
        return replace(answer, fired=outputs > 0.5) if self.width > 1 else answer

    def _sharpened(self, probs: Array) -> Array:
        """With the label smoothing taken off, and adding up to 1 along the last axis."""
        if self.floor:
            # max(p - floor, 0) with a rounded corner, so that the probabilities keep their order.
            with np.errstate(invalid="ignore"):  # a run that blew up gives NaN
                probs = np.logaddexp(0, 4 * (probs / self.floor - 1))
        probs = probs + 1e-12
        return np.asarray(probs / probs.sum(axis=-1, keepdims=True))

    def classes_named(self, fired: Array) -> Array:
        """For each example, how many classes its firing outputs stand for."""
        if self.binary:
            numbers = fired @ 2 ** np.arange(self.width)[::-1]
            return np.asarray(numbers < len(self.classes), np.int64)
        return np.asarray(fired.sum(axis=1))

    def decide(self, probs: Array) -> "Answer":
        """Between two classes, by the threshold."""
        return Answer(self, (probs[:, 1] >= self.threshold).astype(np.int64), probs)

    def texts(self, values: Array) -> list[str]:
        """An unknown value gives an empty text."""
        names = np.array([*self.classes, ""], object)
        return list(names[np.nan_to_num(values, nan=-1).astype(np.int64)])


class LetterTarget(ClassTarget):
    """A class at every step. Its truth is (examples, steps), with NaN past the end of the text."""

    counts: tuple[Annotated[int, Field(ge=0)], ...]  # in the training part: the baseline
    fingerprinted = "kind name classes commonest threshold softening coding counts"

    def decode(self, outputs: Array) -> "Answer":
        return Answer(self, outputs.argmax(axis=-1), outputs)

    def usual_probs(self) -> Array:
        """Each letter counts once more, so that none has the probability 0."""
        counts: Array = np.array(self.counts, np.float64) + 1
        counts /= counts.sum()
        return counts


def has_tag(name: str, tag: str) -> str:
    return f"{name} has {tag}"


class TagsTarget(Settings):
    """Multi-label: one output for each tag, which is the probability that the example has it."""

    kind: Literal["tags"] = "tags"
    name: str
    tags: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_CLASSES)]
    separator: str  # as the data writes it, with any space
    commonest: tuple[str, ...]  # the set that most training examples have: the baseline
    optional: bool  # some training examples have no tag
    threshold: Threshold = 0.5

    @property
    def width(self) -> int:
        return len(self.tags)

    def output_names(self) -> list[str]:
        return [has_tag(self.name, tag) for tag in self.tags]

    def encode(self, truth: Array) -> Array:
        return truth

    def decode(self, outputs: Array) -> "Answer":
        return self.decide(outputs.clip(0, 1))

    def decide(self, probs: Array) -> "Answer":
        """The tags that reach the threshold, and the likeliest if every example has one."""
        chosen = probs >= self.threshold
        if not self.optional:
            chosen[np.arange(len(chosen)), probs.argmax(axis=1)] = True
        return Answer(self, chosen, probs)

    def texts(self, values: Array) -> list[str]:
        return [self.separator.join(compress(self.tags, row)) for row in values == 1]


Target = Annotated[NumberTarget | ClassTarget | TagsTarget, Field(discriminator="kind")]


def threshold_of(target: Target) -> float | None:
    """Only a choice between two classes has one, and tags."""
    if isinstance(target, NumberTarget):
        return None
    return target.threshold if isinstance(target, TagsTarget) or len(target.classes) == 2 else None


def threshold_in_words(target: Target) -> str:
    """Empty for a target that has none."""
    if (threshold := threshold_of(target)) is None:
        return ""
    what = f"“{target.classes[1]}”" if isinstance(target, ClassTarget) else "each tag"
    return f"Answers {what} from a probability of {threshold * 100:g}%"


@dataclass(frozen=True)
class Answer:
    """One target's answers for some examples."""

    target: Target
    values: Array  # numbers in the user's units, indexes of classes, or (examples, tags)
    probs: Array | None  # (examples, classes or tags)
    rivals: Mapping[str, Array] = field(default_factory=dict, kw_only=True)
    """Answers that take no network, by what they repeat, such as "last value"."""
    fired: Array | None = field(default=None, kw_only=True)
    """(examples, outputs): which are above a half, where each output decides for itself."""

    @property
    def confidence(self) -> Array | None:
        if self.probs is None:
            return None
        if isinstance(self.target, TagsTarget):  # that every tag is rightly given or left out
            return np.asarray(np.where(self.values, self.probs, 1 - self.probs).prod(axis=1))
        return self.probs[np.arange(len(self.values)), self.values]

    def texts(self) -> list[str]:
        return self.target.texts(self.values)

    def apart(self) -> Iterator["Answer"]:
        """Itself or, for tags, a no or yes for each."""
        if not isinstance(self.target, TagsTarget) or self.probs is None:
            yield self
            return
        own = {"classes": NO_AND_YES, "commonest": 0, "threshold": self.target.threshold}
        each = zip(self.target.output_names(), self.values.T, self.probs.T, strict=True)
        for name, given, probs in each:
            both = np.column_stack([1 - probs, probs])
            yield Answer(ClassTarget.checked(name=name, **own), given.astype(np.int64), both)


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
                cells = NumberCells(f"{each:.4f}" for each in confidence.tolist())
                columns[self.heading("confidence", answer)] = cells
        return columns | {"unfamiliar": ["true" if why else "false" for why in self.unfamiliar]}


def _spans(targets: Sequence[Target]) -> list[tuple[int, int]]:
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [(end - target.width, end) for target, end in zip(targets, ends, strict=True)]


def target_spec(targets: Sequence[Target]) -> TensorSpec | None:
    if not targets:
        return None
    spans = _spans(targets)
    probs: list[tuple[int, int]] = []
    medians: list[int] = []
    for (start, stop), target in zip(spans, targets, strict=True):
        if isinstance(target, NumberTarget):
            medians += [start] * target.median
        elif isinstance(target, TagsTarget) or target.binary:
            probs += [(bit, bit + 1) for bit in range(start, stop)]
        else:
            probs.append((start, stop))
    return TensorSpec((spans[-1][1],), tuple(probs), medians=tuple(medians))


def specs_for(inputs: TensorSpec, targets: Sequence[Target]) -> DataSpec:
    """With no target, a network is to give back its inputs."""
    return (
        DataSpec({MAIN_INPUT: inputs}, target_spec(targets))
        if targets
        else DataSpec.mirroring(inputs)
    )


def encode_targets(targets: Sequence[Target], truths: Sequence[Array]) -> Array:
    """(examples, outputs)"""
    blocks = [target.encode(truth) for target, truth in zip(targets, truths, strict=True)]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def decode_outputs(targets: Sequence[Target], outputs: Array) -> tuple[Answer, ...]:
    pairs = zip(targets, _spans(targets), strict=True)
    return tuple(target.decode(outputs[..., start:stop]) for target, (start, stop) in pairs)
