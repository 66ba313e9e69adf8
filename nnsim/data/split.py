"""Which examples train, which are for early stopping, and which are kept for the test."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.settings import Settings, setting
from nnsim.tensors import Array, Rows

PartName = Literal["training", "validation", "test"]
TINY = 30  # with fewer different examples than this, none can be spared
FEWEST = 3  # groups or times that can be split: one for each part
NEAR_COPIES = "near-copies"  # what pictures are split by, in place of a column
_BLOCK = 10
_KNOWN, _FEWEST_KNOWN = 0.1, 20  # a share of the training groups' rows, and the fewest worth it
_GIVEN_TEST, _GIVEN_VALIDATION = -2.0, -1.0  # in the place of a draw
GOLDEN = 0.6180339887498949


@dataclass(frozen=True)
class Parts:
    training: Rows
    validation: Rows
    test: Rows
    tiny: bool = False  # too few examples to hold any out
    by: str | None = None  # the column, or NEAR_COPIES, that the examples were split by
    in_time: bool = False  # `by` is a time, and the held-out rows are the latest
    # Held-out rows of the training groups. They are in none of the three parts.
    known: Rows = field(default_factory=lambda: np.zeros(0, np.int64))
    learnable_groups: int = 0  # outside the test part, if the examples were split by group
    test_groups: int = 0
    recurring: bool = False  # the groups are an input, so the model is meant to meet them again
    refit: bool = False  # the model that is kept learns from every part, once it has been scored

    def __iter__(self) -> Iterator[tuple[PartName, Rows]]:
        yield "training", self.training
        yield "validation", self.validation
        yield "test", self.test

    def of(self, row: int) -> PartName | None:
        """The part that holds a row, if any does. The `known` rows are held out to validate too."""
        known: tuple[PartName, Rows] = "validation", self.known
        for name, rows in (*self, known):
            if (place := rows.searchsorted(row)) < len(rows) and rows[place] == row:
                return name
        return None

    @property
    def fairest(self) -> tuple[PartName, Rows]:
        """The part that had the least say in training."""
        return next((name, rows) for name, rows in reversed(list(self)) if len(rows))

    @property
    def held_out(self) -> str:
        """What sets the validation and test examples apart, or "" if they were dealt at random."""
        if self.by is None:
            return ""
        if self.by == NEAR_COPIES:
            return "pictures with no near-copy in training"
        return f'later rows by "{self.by}"' if self.in_time else f'new "{self.by}" groups'

    @property
    def known_groups(self) -> str:
        return f'other rows of known "{self.by}" groups'

    def facts(self) -> dict[str, str | None]:
        kind = "random" if self.by is None else "time" if self.in_time else "group"
        return {"kind": kind, "by": self.by}

    @property
    def learnable(self) -> Rows:
        """Every row outside the test part."""
        return np.sort(np.concatenate([self.training, self.validation, self.known]))

    @property
    def final(self) -> Rows:
        """Every row that the kept model may learn from."""
        if not self.refit:
            return self.training
        return np.sort(np.concatenate([self.training, self.validation, self.test, self.known]))

    def is_refit(self, part: str) -> bool:
        """Whether a second training learns a part, so that only the first can be scored on it."""
        return part == "validation" or (self.refit and part == "test")

    @property
    def watched(self) -> Rows:
        """The rows for early stopping. On new groups it would stop before each group is learnt."""
        known = self.recurring and len(self.known) and len(self.validation)
        return self.known if known else self.validation


class Split(Settings):
    validation: Annotated[
        float,
        setting("Validation", "The fraction that early stopping watches.", ge=0, le=0.9),
    ] = 0.1
    test: Annotated[
        float,
        setting("Test", "The fraction kept out of training to judge the result.", ge=0, le=0.9),
    ] = 0.1
    seed: Annotated[
        int, setting("Split seed", "Another seed deals the examples anew.", ge=0, lt=2**31)
    ] = 0
    by: str | None = None  # a column, or NEAR_COPIES. With none, examples are dealt at random
    guessed: bool = False  # `by` was left to nnsim, which guesses again when the columns change
    refit: Annotated[
        bool,
        setting(
            "Refit on all rows",
            "After a split by time or group has given its figures, train once more on every row, "
            "so that the model knows the latest rows and every group.",
        ),
    ] = True

    @model_validator(mode="after")
    def _leaves_some(self) -> Self:
        if self.validation + self.test > 0.9 + 1e-9:
            raise ValueError("Validation and test together can take at most 0.9 of the examples.")
        return self

    def explained(self, parts: Parts) -> str:
        """What it came to, unless that is the usual random split."""
        if self.by is None or parts.tiny:
            return ""
        if parts.by is None:
            return f'Split at random, as "{self.by}" gives fewer than {FEWEST} groups or times.'
        if parts.by == NEAR_COPIES:
            return "Near-copies of a picture stay in one part, so the test has only new pictures."
        if parts.in_time:
            return f'Split by time: the test has the latest rows by "{parts.by}".'
        count = parts.test_groups
        together = f'Split by group: rows of one "{parts.by}" stay together.'
        new = f" The test has {count:,} new group{'s' * (count > 1)}"
        return together + f"{new}{', so its figure is rough' * (count < TINY)}." * (count > 0)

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

    def group_draws(self, groups: Array, classes: Array, names: Sequence[str]) -> Array:
        """As `draws`, but one for each group, which counts as the rarest class in it."""
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        by_rarity = np.bincount(classes, minlength=len(names)).argsort(kind="stable")
        rarest = np.full(len(first), len(names) - 1)
        np.minimum.at(rarest, group, by_rarity.argsort()[classes])
        met = first.argsort()
        return self.draws(by_rarity[rarest[met]], names)[met.argsort()][group]

    def cut_groups(self, rows: Rows, groups: Array, draws: Array) -> Parts:
        """Whole groups in the order of their draws. However few there are, each part gets some."""
        _, first, group, sizes = np.unique(
            groups, return_index=True, return_inverse=True, return_counts=True
        )
        total = len(first)
        start, tested, held = self._group_counts(total)
        # A group that would fill the test part by itself goes last, and so to training.
        large = sizes > max(len(rows) * tested / total, 2 * sizes.mean())
        places = ((draws[first] + large).argsort(kind="stable").argsort()[group] - start) % total
        test, training = places < tested, places >= held
        parts = Parts(rows[training], rows[~training & ~test], rows[test])
        return replace(parts, by=self.by, learnable_groups=total - tested, test_groups=tested)

    def _group_counts(self, total: int) -> tuple[int, int, int]:
        """Where the test groups start, their number, and that number with the validation groups."""
        test, validation = (max(round(f * total), f > 0) for f in (self.test, self.validation))
        test = min(test, total - 1 - (validation > 0))
        return 0, test, min(test + validation, total - 1)

    def holding_known(self, parts: Parts, groups: Array, copies: Array) -> Parts:
        """With some training rows held out, though never a group's first, nor a copy of one.

        `groups` and `copies` are those of the training rows.
        """
        rows = parts.training
        _, first, copy = np.unique(copies, return_index=True, return_inverse=True)
        held = self._draws(len(first), "known")[first.argsort().argsort()] < _KNOWN
        held[copy[np.unique(groups, return_index=True)[1]]] = False
        if held[copy].sum() < _FEWEST_KNOWN:
            return parts
        return replace(parts, training=rows[~held[copy]], known=rows[held[copy]])

    def cut_in_time(self, rows: Rows, times: Array) -> Parts:
        """The latest rows are the test. Rows of one time stay together, and those of none train."""
        dated = ~np.isnan(times)
        distinct, counts = np.unique(times[dated], return_counts=True)
        earlier = np.append(0, counts.cumsum()) / counts.sum()  # the share before each time
        shares = self._time_shares()
        # From the end backwards, so that each part that has a share gets at least one time.
        cuts = [max(int(np.abs(earlier - shares[2]).argmin()), FEWEST)]
        for least, share, following in (2, shares[1], shares[2]), (1, shares[0], shares[1]):
            nearest = max(int(np.abs(earlier - share).argmin()), least)
            cuts.insert(0, min(nearest, cuts[0] - 1) if share < following else cuts[0])
        part = np.searchsorted(cuts, distinct.searchsorted(times), "right") * dated
        return Parts(rows[part == 0], rows[part == 1], rows[part == 2], by=self.by, in_time=True)

    def _time_shares(self) -> tuple[float, float, float]:
        """The shares of the rows at which validation starts, the test starts, and the test ends."""
        return 1 - self.test - self.validation, 1 - self.test, 1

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
