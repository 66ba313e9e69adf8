"""Which examples train, which say when to stop, and which are kept for the test."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.examples import Array, Rows
from nnsim.settings import Settings, setting

PartName = Literal["training", "validation", "test"]
TINY = 30  # with fewer different examples than this, none can be spared
_BLOCK = 10
_GIVEN_TEST, _GIVEN_VALIDATION = -2.0, -1.0  # in the place of a draw
GOLDEN = 0.6180339887498949


@dataclass(frozen=True)
class Parts:
    training: Rows
    validation: Rows
    test: Rows
    tiny: bool = False  # too few examples to hold any out

    def __iter__(self) -> Iterator[tuple[PartName, Rows]]:
        yield "training", self.training
        yield "validation", self.validation
        yield "test", self.test

    def of(self, row: int) -> PartName | None:
        """The part that holds a row, if any does."""
        for name, rows in self:
            if (place := rows.searchsorted(row)) < len(rows) and rows[place] == row:
                return name
        return None

    @property
    def fairest(self) -> tuple[PartName, Rows]:
        """The part that had the least say in training."""
        return next((name, rows) for name, rows in reversed(list(self)) if len(rows))


class Split(Settings):
    validation: Annotated[
        float,
        setting("Validation", "The fraction that says when to stop training.", ge=0, le=0.9),
    ] = 0.1
    test: Annotated[
        float,
        setting("Test", "The fraction kept out of training to judge the result.", ge=0, le=0.9),
    ] = 0.1
    seed: Annotated[
        int, setting("Split seed", "Another seed deals the examples anew.", ge=0, lt=2**31)
    ] = 0

    @model_validator(mode="after")
    def _leaves_some(self) -> Self:
        if self.validation + self.test > 0.9 + 1e-9:
            raise ValueError("Validation and test together can take at most 0.9 of the examples.")
        return self

    def deal(self, rows: Rows, groups: Array, classes: Array, names: Sequence[str]) -> Parts:
        """Split `rows`, each class in the same proportions.

        Rows with equal `groups` stay together. `classes` indexes `names`. A row's part depends
        only on the rows before it, so it keeps its part when more are appended.
        """
        return self.cut(rows, groups, self.draws(classes, names))

    def draws(self, classes: Array, names: Sequence[str]) -> Array:
        """A number in 0..1 for each example. The lowest go to the test, the next to validation."""
        draws = np.empty(len(classes))
        by_class = np.argsort(classes, kind="stable")
        ends = np.cumsum(np.bincount(classes, minlength=len(names)))
        for name, members in zip(names, np.split(by_class, ends)[:-1], strict=True):
            draws[members] = self._draws(len(members), name)
        return draws

    def keeping(self, draws: Array, given: Array) -> Array:
        """Draws that respect the parts that a source came in. Only absent parts are dealt."""
        test, validation = given == "test", given == "validation"
        if test.any():
            draws = draws + self.test
        if validation.any():
            draws = np.where(draws < self.test, draws, 1.0)
        return np.select([test, validation], [_GIVEN_TEST, _GIVEN_VALIDATION], draws)

    def cut(self, rows: Rows, groups: Array, draws: Array) -> Parts:
        """Each group goes where its first row's draw says."""
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        if len(first) < TINY and (draws >= 0).all():
            return Parts(rows, rows[:0], rows[:0], tiny=True)
        # A copy of an example that was given as held out is held out with it.
        lowest = np.zeros(len(first))
        np.minimum.at(lowest, group, draws)
        draws = np.where(lowest < 0, lowest, draws[first])[group]
        held = draws < self.test + self.validation
        test = (draws < self.test) & (draws != _GIVEN_VALIDATION)
        return Parts(rows[~held], rows[held & ~test], rows[test])

    def _draws(self, count: int, name: str) -> Array:
        """Numbers in 0..1 in random order, but so that each run of ten covers the range evenly."""
        rng = np.random.default_rng([self.seed, zlib.crc32(name.encode())])
        blocks = -(-count // _BLOCK)
        shifts = (rng.random() + GOLDEN * np.arange(blocks)) % 1
        draws = (rng.random((blocks, _BLOCK)).argsort(axis=1) + shifts[:, None]) / _BLOCK
        if count:  # a class's first example gets the highest draw, so that every class is learnt
            top = draws[0].argmax()
            draws[0, [0, top]] = draws[0, [top, 0]]
        return np.ravel(draws)[:count]
