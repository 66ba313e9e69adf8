"""Cells that list tags, such as `pool|garden` or `['pool', 'garden']`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nnsim.data.columns.cells import is_missing

SEPARATORS = ("|", ";", ",", "/")
_LIST = re.compile(r"\[(.*)\]|\{(.*)\}", re.DOTALL)
_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))""")
_MOST_WORDS = 3  # in a tag, on average
_FEWEST_SLASHED = 8  # different lists; fewer are labels such as `Sales/Marketing`


@dataclass(frozen=True, eq=False)
class Tags:
    """Row i has the tags `labels[code]` for the codes in `codes[starts[i] : starts[i + 1]]`."""

    labels: tuple[str, ...]  # each in its commonest spelling
    starts: NDArray[np.int64]  # (rows + 1,)
    codes: NDArray[np.int32]  # none twice in a row
    missing: NDArray[np.bool_]  # (rows,): the cell is empty, NA or the like

    @property
    def rows(self) -> NDArray[np.int64]:
        """The row of each of `codes`."""
        return np.repeat(np.arange(len(self.missing)), np.diff(self.starts))


def split_tags(cell: str, separator: str) -> list[str]:
    """A list in brackets has commas, whatever the separator is."""
    if listed := _LIST.fullmatch(cell.strip()):
        items = ["".join(item) for item in _ITEM.findall(listed[1] or listed[2] or "")]
    else:
        items = cell.split(separator)
    return [tag for item in items if (tag := item.strip())]


def likeliest_separator(cells: Sequence[str]) -> str:
    """A comma or slash may be part of a tag, so other marks go first where at all common."""
    uses = {mark: sum(mark in cell for cell in cells) for mark in SEPARATORS}
    return next((mark for mark in SEPARATORS if uses[mark] > max(uses.values()) / 4), ",")


def are_tags(cells: Sequence[str], separator: str) -> bool:
    """Whether distinct cells combine a few short labels freely, unlike names or addresses."""
    cells = [cell.strip() for cell in cells if not is_missing(cell)]
    lists = [tags for cell in cells if (tags := split_tags(cell.casefold(), separator))]
    several = [tags for tags in lists if len(tags) > 1]
    if not several or len(several) < len(lists) / 10:
        return False
    uses = Counter(tag for tags in lists for tag in set(tags))
    listed = [tag for tags in several for tag in tags]
    if np.mean([len(tag.split()) for tag in listed]) > _MOST_WORDS:
        return False
    repeated = np.mean([uses[tag] > 1 for tag in listed])
    if all(map(_LIST.fullmatch, cells)):
        return bool(repeated > 0.3)
    if repeated < 0.7 or np.mean([cell[-1] in ".!?" for cell in cells]) > 0.5:
        return False
    # In "Smith, John" or "Austin, Texas" each place has words of its own, and the length is fixed.
    endings = {tags[-1] for tags in lists}
    free = np.mean([tags[0] in endings for tags in several]) > 0.5
    lengths = Counter(map(len, lists))
    if separator == "/":  # as in paths, 120/80 and the genotype A/G
        worded = np.mean([len(tag) > 1 and tag[0].isalpha() for tag in listed]) > 0.8
        return bool(free and worded and len(several) >= _FEWEST_SLASHED)
    varied = len(lengths) > 4 and max(lengths.values()) < len(lists) / 2
    return bool(free or (varied and repeated > 0.9))
