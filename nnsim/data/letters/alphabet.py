"""Letters as numbers, and as something to look at."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nnsim.data.targets import MAX_CLASSES
from nnsim.tensors import Array

OTHER = "\ufffd"  # stands for any letter or symbol that training did not have
_BLANKS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def commonest(items: Iterable[str]) -> dict[str, int]:
    """Counts in sorted order, of as many letters or symbols as there is room for beside `OTHER`."""
    counts = Counter(items)
    del counts[OTHER]
    return dict(sorted(counts.most_common(MAX_CLASSES - 1)))


def ids_of(text: str, alphabet: str, missing: int) -> Array:
    """Each letter's place in the alphabet."""
    points, known = (
        np.frombuffer(each.encode("utf-32-le", "surrogatepass"), np.uint32)
        for each in (text, alphabet)
    )
    places = np.full(max(points.max(initial=0), known.max(initial=0)) + 1, missing, np.int32)
    places[known] = np.arange(len(known))
    return places[points]


def visible(text: str) -> str:
    """With a sign for each letter that would not show."""
    return "".join(
        _BLANKS.get(each) or (each if each.isprintable() else f"U+{ord(each):04X}") for each in text
    )
