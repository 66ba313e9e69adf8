"""Noticing that examples which are to be scored are ones that the model learnt from.

A run keeps a hash of each example's inputs and right answers. An exported model has none of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from nnsim.data.dataset import Encoding, Prepared, Raw
from nnsim.data.fingerprint import rounded_bits
from nnsim.progress import silent
from nnsim.project.project import Project
from nnsim.tensors import Array, Rows

_MOST_KEPT = 500_000  # of more, the lowest hashes are kept, which are a random sample
_UNLIKELY = 0.005


@dataclass(frozen=True)
class Overlap:
    count: int = 0
    sentence: str = ""

    def figures(self) -> dict[str, int]:
        return {"learnt_examples": self.count} if self.count else {}


def example_hashes(prepared: Prepared, learnt: Rows) -> Array | None:
    """One for each example of the split. Those of the rows that were not `learnt` are negative."""
    rows = np.concatenate([*(rows for _, rows in prepared.parts), prepared.parts.known])
    if not (fields := _fields(prepared.encoding, prepared.raw, prepared.truths)):
        return None
    hashes = _combined(fields)[rows]
    signed = np.where(np.isin(rows, learnt), hashes, -hashes)
    return np.asarray(signed[hashes.argsort()[:_MOST_KEPT]])


def overlap(project: Project, raw: Raw, rows: Rows) -> Overlap:
    """How many of these rows the project's model learnt from, unless chance explains them."""
    if project.checkpoint is None:
        return Overlap()
    encoding = project.checkpoint.model.encoding
    if not (fields := _fields(encoding, raw, encoding.truths(raw))):
        return Overlap()
    kept = project.checkpoint.hashes
    if (kept := _hashes_from_data(project) if kept is None else kept) is None or not kept.size:
        return Overlap()
    fields = [field[rows] for field in fields]
    new, learnt = _combined(fields), kept[kept > 0]
    if len(kept) == _MOST_KEPT:
        new = new[new <= np.abs(kept).max()]
    if not (found := int(np.isin(new, learnt).sum())):
        return Overlap()
    same_data = np.array_equal(np.sort(new), np.abs(kept))
    times = np.unique(learnt, return_counts=True)[1]
    # Good-Turing: a new example repeats a learnt one as often as those repeat each other.
    by_chance = 0 if same_data else round(len(rows) * times[times > 1].sum() / len(learnt))
    distinctive = encoding.distinct_examples or (
        not by_chance and _probability_of_equal(fields) * len(new) * len(learnt) < _UNLIKELY
    )
    if not (same_data or distinctive or _beyond_chance(new, learnt)):
        return Overlap()
    count = round(found * len(rows) / len(new))
    about = "about " * (len(new) < len(rows) and count < len(rows))
    share = f"all {count:,}" if count == len(rows) else f"{about}{count:,} of these {len(rows):,}"
    chance = f" (about {by_chance:,} would match by chance)" * (count / 10 < by_chance < count)
    return Overlap(
        count,
        f"The model learnt from {share} examples{chance}, so the figures are better than new "
        "examples would get.",
    )


def _hashes_from_data(project: Project) -> Array | None:
    """For a run that kept none, as those of 0.1.0, if its data is still there and unchanged."""
    if (run := project.current_run) is None:
        return None
    prepared, _ = replace(project, dataset=run.dataset).training_data(None, silent)
    if prepared is None:
        return None
    parts, refit = prepared.parts, run.checkpoint.before_refit is not None
    learnt = np.union1d(parts.final, parts.watched) if refit else parts.training
    return example_hashes(prepared, learnt)


def _beyond_chance(new: Array, learnt: Array) -> bool:
    """Whether examples that were learnt just once come up too often.

    If the new ones are drawn like the learnt ones, a rare example's second occurrence falls among
    the new with probability new / (new + learnt / 2). That is a binomial test.
    """
    from scipy.special import bdtrc

    values, times = np.unique(learnt, return_counts=True)
    met, pairs = int(np.isin(values[times == 1], new).sum()), int((times == 2).sum())
    share = len(new) / (len(new) + len(learnt) / 2)
    return met > 0 and bool(bdtrc(met - 1, met + pairs, share) < _UNLIKELY)


def _probability_of_equal(fields: list[Array]) -> float:
    """That two examples are equal in every field, were the fields independent."""
    shares = (np.unique(field, return_counts=True)[1] / len(field) for field in fields)
    return float(np.prod([each @ each for each in shares]))


def _fields(encoding: Encoding, raw: Raw, truths: tuple[Array, ...]) -> list[Array]:
    """A whole number for each example, for each input and target. Only some kinds have them."""
    if not (inputs := encoding.example_keys(raw)):
        return []
    answers = (each for truth in truths for each in truth.reshape(len(raw), -1).T)
    return inputs + [rounded_bits(each + 0.0) for each in answers]


def _combined(fields: list[Array]) -> Array:
    """Positive numbers of 52 bits, which the project file's float64 holds exactly."""
    hashes = np.zeros(len(fields[0]), np.uint64)
    for field in fields:
        hashes = (hashes + field + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return (hashes >> np.uint64(12)).astype(np.float64) + 1
