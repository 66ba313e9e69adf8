"""What every kind of dataset is. The rest of nnsim works with these and nothing more specific.

A kind writes the abstract methods, and replaces the defaults that do not suit it: see
docs/adding-a-dataset.md.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Protocol, Self, TextIO

import numpy as np
from pydantic import field_serializer

from nnsim.data.excerpt import Excerpt
from nnsim.data.fingerprint import counted_json
from nnsim.data.options import DataOptions, Option, options_of_fields
from nnsim.data.split import Parts, Split
from nnsim.data.targets import Answer, Answers, Target, decode_outputs
from nnsim.data.writing import Sheet, listed
from nnsim.errors import NnsimError
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings, setting
from nnsim.tensors import Array, DataSpec, Examples, Rows


class Raw(Protocol):
    """Examples as they were read, such as a table."""

    def __len__(self) -> int: ...

    @property
    def fingerprint(self) -> str: ...

    @property
    def skipped(self) -> tuple[str, ...]:
        """A sentence for each thing that was left out."""

    @property
    def doubts(self) -> tuple[str, ...]:
        """A sentence for each thing that the data did not settle, and that was guessed."""


@dataclass(frozen=True)
class Encoded:
    examples: Examples
    unfamiliar: Array  # for each example, why it is unlike the training data, or ""


class Encoding(Settings, ABC):
    """Turns raw examples into arrays. Fitted on the training examples alone."""

    kind: str
    targets: tuple[Target, ...]
    judges_strangeness: ClassVar[bool] = True  # whether odd hidden values mark an answer unfamiliar
    unscored: ClassVar[str] = "they have no target"  # why `truths` leaves examples out
    no_answers: ClassVar[str] = ""  # what to do instead, if it gives no answer for each example
    continues: ClassVar[Literal["series", "text"] | None] = None  # what `forecast` gives, if any
    distinct_examples: ClassVar[bool] = False  # whether equal `example_keys` are never chance

    @property
    def dataset_kind(self) -> str:
        return self.kind

    @property
    @abstractmethod
    def specs(self) -> DataSpec: ...

    @abstractmethod
    def read(self, data: object, on_progress: OnProgress = silent) -> Raw:
        """New examples from a path or from objects in memory."""

    def with_options(self, options: DataOptions) -> Self:
        """Reading new examples as the user says."""
        own = options.given(*type(self).model_fields)
        if "reading" in own:
            own["reading"] = dict(self)["reading"].changed(**options.reading)
        return self.changed(**own)

    def is_one(self, data: object) -> bool:
        """Whether what `read` is given is a lone example, rather than a collection."""
        return False

    def labelled(self, data: object, answers: Any) -> Raw:
        """New examples, with their right answers given apart."""
        raise NnsimError("This kind of data holds its own answers. Leave y out.")

    @abstractmethod
    def encode(
        self, raw: Any, truths: Sequence[Array] = (), on_progress: OnProgress = silent
    ) -> Encoded:
        """With `truths`, the examples carry targets and can be learnt from."""

    def decode(self, outputs: Array, examples: Examples, rows: Rows) -> tuple[Answer, ...]:
        """The network's outputs for those `rows` of `examples`, as answers in the user's units."""
        return decode_outputs(self.targets, outputs)

    def gathered(self, raw: Any, answers: Answers) -> Answers:
        """One answer for each item of `raw`, where an item is encoded as several examples."""
        return answers

    @abstractmethod
    def truths(self, raw: Any) -> tuple[Array, ...]:
        """The right answer for each target and example, as `nnsim.data.targets` describes."""

    def sheet(
        self, raw: Any, added: Mapping[str, Sequence[str]], rows: Rows | None = None
    ) -> Sheet:
        """The examples, each followed by its `added` cells, ready to be written."""
        numbers = [str(number + 1) for number in range(len(raw))]
        files = self.files(raw)
        return Sheet(listed({"file": files} if files else {"example": numbers}), added, rows)

    def excerpt(self, raw: Any, added: Mapping[str, Sequence[str]], rows: Rows) -> Excerpt:
        """A few rows of `sheet`, for a report."""
        sheet, targets = self.sheet(raw, added, rows), {target.name for target in self.targets}
        return Excerpt.of(sheet, targets, numbered=sheet.table is getattr(raw, "table", raw))

    def example_keys(self, raw: Any) -> list[Array]:
        """For each input, a uint64 for each example, by which one that was learnt is noticed."""
        return []

    def disclosures(self) -> list[str]:
        """What an exported model tells of its data, beside its weights."""
        named = ["columns"] * hasattr(self, "names")
        named += ["classes"] * any(hasattr(each, "classes") for each in self.targets)
        return [f"the names of the {' and '.join(named)}"] if named else []

    def files(self, raw: Any) -> list[str] | None:
        """Each example's file, where each came from one."""
        return None

    def scrambled(
        self, examples: Examples, rows: Rows, rng: np.random.Generator
    ) -> Iterator[tuple[str, Examples]]:
        """For each input that has a name: these rows alone, with that input shuffled among them."""
        return iter(())


class Dataset(Settings, ABC):
    """A source and the settings for reading it."""

    kind: str
    title: ClassVar[str]
    encodings: ClassVar[tuple[type[Encoding], ...]]  # those that `prepare` fits
    # Those that `with_options` itself interprets. Fields that carry an `Option` are added.
    options: ClassVar[Mapping[str, Option]] = {}
    networks: ClassVar[Mapping[str, str]] = {}  # `--net` spellings by name; the first is suggested
    no_folds: ClassVar[str] = ""  # why it cannot be cross-validated, if it cannot
    source_fields: ClassVar[tuple[str, ...]] = ("name", "path")  # where the examples come from

    name: str  # what the window calls it
    path: Path | None = None  # None where the examples were made in the app or given in memory
    split: Split = Split()
    softening: Annotated[
        float,
        setting(
            "Label smoothing",
            "Teach 0.95 and 0.05 instead of 1 and 0 (for 0.1 and two classes). The network then "
            "cannot grow overconfident, and accuracy usually rises. Not used on tiny tables.",
            ge=0,
            le=0.5,
        ),
    ] = 0.1

    @field_serializer("path", when_used="json-unless-none")
    def _portable(self, path: Path) -> str:
        """With forward slashes, which every system reads."""
        return path.as_posix()

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        cls.options = {**cls.options, **options_of_fields(cls.model_fields)}

    @classmethod
    def check_options(cls, options: DataOptions) -> None:
        if wrong := options.others(cls.options):
            raise NnsimError(
                f'The option "{wrong[0]}" does not apply to this kind of dataset '
                f"({cls.title.lower()})."
            )

    @classmethod
    def recognises(cls, source: object) -> bool:
        """Whether a path, or what is given in memory, looks like data of this kind."""
        return False

    @classmethod
    def claims(cls, dataset: "Dataset", raw: Any, options: DataOptions) -> "Dataset | None":
        """This kind in place of `dataset`, a plain table just read as `raw`, if it looks like one.

        It goes on with the same `raw`, so that no file is read twice.
        """
        return None

    @classmethod
    def from_source(cls, other: "Dataset") -> Self:
        """The same source as this kind, with nothing guessed yet."""
        shared = set(cls.source_fields) & set(other.source_fields)
        return cls.checked(**{name: getattr(other, name) for name in shared})

    @classmethod
    def in_memory(cls, data: object, answers: object) -> tuple[Raw, Sequence[str]]:
        """Examples from objects. With `answers` given apart, also the targets to ask for."""
        raise NnsimError(f"This kind of dataset ({cls.title.lower()}) is read from a path.")

    @abstractmethod
    def read(self, on_progress: OnProgress = silent) -> Raw: ...

    def with_reading(self, options: DataOptions) -> Self:
        """With the options that `read` depends on."""
        return self

    def with_options(self, raw: Any, options: DataOptions) -> Self:
        """With the other options, on top of the guesses if those are still to be made."""
        return self.guessed(raw).with_field_options(options)

    def with_field_options(self, options: DataOptions) -> Self:
        fields = options_of_fields(type(self).model_fields)
        return self.changed(**{n: value for n, value in options.given().items() if n in fields})

    def as_options(self) -> dict[str, Any]:
        """The reverse of `with_options`, as far as options reach."""
        return {name: getattr(self, name) for name in options_of_fields(type(self).model_fields)}

    @property
    def chosen_targets(self) -> list[str]:
        """Targets that the user chose, which stay when the source is read as another kind."""
        return []

    @property
    def in_order(self) -> bool:
        """Whether examples follow one another in time, so that only earlier ones may be learnt."""
        return False

    def without_test(self, raw: Any, prepared: "Prepared", side: int) -> tuple[Self, Raw]:
        """What Auto-design may see. No trial wants pictures of more than `side` pixels."""
        return self, raw.taking(prepared.parts.learnable)

    def split_choices(self, raw: Any) -> dict[str, str]:
        """What it can be split by, each with the window's words for it."""
        return {}

    def with_split_by(self, raw: Any, by: str | int | None) -> Self:
        """Split by one of `split_choices` as the user says or, with None, at random."""
        if by is not None and by not in (choices := self.split_choices(raw)):
            raise NnsimError(
                f'This dataset ({self.title.lower()}) cannot be split by "{by}". '
                + (f"Give {', '.join(choices)} or none." if choices else "Leave the option out.")
            )
        return self.changed(split=self.split.changed(by=by, guessed=False))

    def suited(self, wants: Mapping[str, object]) -> Self:
        """With those of the settings that a layer or a template asks for that this kind has."""
        own = {name: value for name, value in wants.items() if name in type(self).model_fields}
        return self.changed(**own) if own else self

    def keeps_model_of(self, other: "Dataset") -> bool:
        """Whether a model that was trained on `other` is still of use, until it is retrained."""
        return self == other

    def adjusted(self, encoding: Encoding) -> Encoding:
        """A kept model's encoding, with those settings that take effect without training."""
        return encoding

    def reads_like(self, other: "Dataset") -> bool:
        """Whether `read` would give the same for both, so that it need not be done again."""
        sources = set(self.source_fields) - {"name"}
        return other.kind == self.kind and all(dict(self)[n] == dict(other)[n] for n in sources)

    def guessed(self, raw: Any) -> Self:
        """With a guess for every setting that depends on the data and that the user left alone."""
        return self

    @abstractmethod
    def prepare(self, raw: Any, on_progress: OnProgress = silent) -> "Prepared":
        """Split, fit the encoding and encode. Raises `NnsimError` if nothing can be learnt."""

    def describe(self, raw: Any) -> dict[str, Any]:
        """What `nnsim inspect` reports."""
        facts = {"kind": self.kind, "examples": len(raw), "columns": [], "classes": {}}
        return facts | {"skipped": list(raw.skipped)}

    def guesses(self, options: DataOptions) -> list[str]:
        """Sentences on guesses that the command line should own up to."""
        return []

    def all_guesses(self, prepared: "Prepared", options: DataOptions) -> list[str]:
        """With those that show only once the examples are prepared."""
        return self.guesses(options)

    def write_clean(self, raw: Any, file: TextIO) -> None:
        """The examples as they were understood, as CSV."""
        raise NnsimError(f"This kind of dataset ({self.title.lower()}) cannot be shown as CSV.")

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
    # For the refit, where `encoded` hides the categories and dates that no training example has.
    unhidden: Encoded | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Equal only where the examples, the split and the encoding all are."""
        digest = hashlib.sha256(self.raw.fingerprint.encode())
        digest.update(counted_json(self.encoding))
        for _, rows in self.parts:
            digest.update(rows.tobytes() + b"|")
        return digest.hexdigest()[:32]


def known_rows(truths: Sequence[Array]) -> Rows:
    """The examples whose every target is known."""
    # A truth with several steps, or tags, is known if any of them is.
    unknown = [np.isnan(truth).all(axis=tuple(range(1, truth.ndim))) for truth in truths]
    return np.flatnonzero(~np.any(unknown, axis=0))
