"""What every kind of dataset is. The rest of nnsim works with these and nothing more specific."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self, TextIO

import numpy as np

from nnsim.data.split import Parts, Split
from nnsim.data.targets import Target
from nnsim.examples import Array, Examples, Forms, Rows
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings, setting


class Raw(Protocol):
    """Examples as they were read, such as a table."""

    def __len__(self) -> int: ...

    @property
    def fingerprint(self) -> str: ...

    @property
    def skipped(self) -> tuple[str, ...]:
        """A sentence for each thing that was left out."""


@dataclass(frozen=True)
class Encoded:
    examples: Examples
    unfamiliar: Array  # for each example, why it is unlike the training data, or ""


class Encoding(Settings, ABC):
    """Turns raw examples into arrays. Fitted on the training examples alone."""

    kind: str
    targets: tuple[Target, ...]

    @property
    @abstractmethod
    def forms(self) -> Forms: ...

    @abstractmethod
    def read(self, data: object, on_progress: OnProgress = silent) -> Raw:
        """New examples from a path or from objects in memory."""

    @abstractmethod
    def encode(self, raw: Any, truths: Sequence[Array] = ()) -> Encoded:
        """With `truths`, the examples carry targets and can be learnt from."""

    @abstractmethod
    def truths(self, raw: Any) -> tuple[Array, ...]:
        """The right answer for each target and example, as `nnsim.data.targets` describes."""

    @abstractmethod
    def write(
        self, raw: Any, added: Mapping[str, Sequence[str]], file: TextIO, rows: Rows | None = None
    ) -> None:
        """The examples as CSV, each followed by its `added` cells."""

    def scrambled(
        self, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Iterator[tuple[str, Examples]]:
        """For each input that has a name: these rows alone, with that input shuffled among them."""
        return iter(())


class Dataset(Settings, ABC):
    """A source and the settings for reading it."""

    kind: str
    title: ClassVar[str]

    name: str  # what the window calls it
    path: Path | None = None  # None where the examples were made in the app or given in memory
    split: Split = Split()
    softening: Annotated[
        float,
        setting(
            "Soften classes",
            "Teach 0.95 and 0.05 instead of 1 and 0 (for 0.1 and two classes). The network then "
            "cannot grow overconfident, and usually gets more right. Not used on tiny tables.",
            ge=0,
            le=0.5,
        ),
    ] = 0.1

    @abstractmethod
    def read(self, on_progress: OnProgress = silent) -> Raw: ...

    @abstractmethod
    def reads_like(self, other: "Dataset") -> bool:
        """Whether `read` would give the same for both, so that it need not be done again."""

    @abstractmethod
    def guessed(self, raw: Any) -> Self:
        """With a guess for every setting that depends on the data and that the user left alone."""

    @abstractmethod
    def prepare(self, raw: Any, on_progress: OnProgress = silent) -> "Prepared":
        """Split, fit the encoding and encode. Raises `NnsimError` if nothing can be learnt."""

    @abstractmethod
    def describe(self, raw: Any) -> dict[str, Any]:
        """What `nnsim inspect` reports."""

    def warnings(self, prepared: "Prepared") -> dict[str, str]:
        """Sentences on what deserves a second look, each under the name of what it concerns."""
        return {}


@dataclass(frozen=True, eq=False)
class Prepared:
    """A dataset that is ready to be learnt from."""

    dataset: Dataset
    raw: Raw
    parts: Parts
    encoding: Encoding
    encoded: Encoded
    truths: tuple[Array, ...]
    remarks: tuple[str, ...] = ()  # what the user should know, such as rows that were left out

    @cached_property
    def fingerprint(self) -> str:
        """Equal only where the examples, the split and the encoding all are."""
        digest = hashlib.sha256(self.raw.fingerprint.encode())
        digest.update(self.encoding.model_dump_json().encode())
        for _, rows in self.parts:
            digest.update(rows.tobytes() + b"|")
        return digest.hexdigest()[:32]


def known_rows(truths: Sequence[Array]) -> Rows:
    """The examples whose every target is known."""
    return np.flatnonzero(~np.isnan(truths).any(axis=0))
