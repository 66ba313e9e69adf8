"""Whether a difference of case, or the cell NA, is a slip or has a meaning."""

import re
from collections import defaultdict
from typing import Literal

import numpy as np

from nnsim.data.columns.cells import Spelling, label_key
from nnsim.data.table import Column
from nnsim.data.tables.guesses.names import word_set

Verdict = Literal["slip", "unclear", "meaning"]

_EXACTLY = Spelling(match_case=True, keep_na=True)
_MOST_LABELS = 1000
_INITIALS = [set("ynu"), set("tf"), set("mfwdxu"), set("sml"), set("lmh")]  # yes/no, sizes...
_WORDS = word_set("yes no ok on off low mid high male true none nil good bad pass fail pos neg")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1 ?)+", re.IGNORECASE)
_REGIONS = word_set("EU EMEA APAC APJ LATAM MEA MENA ANZ EUR SA OC OCE ASIA EUW")
_CONTINENTS = word_set("europe europa asia africa oceania latam emea apac") | {
    *("south america", "latin america", "asia pacific", "asia-pacific", "middle east")
}
_NORTH_AMERICA = {"north america", "america", "americas", "amer", "noram"}


def _counts(column: Column) -> dict[str, int]:
    """How often each label comes, as it is written."""
    if column.type != "category":
        return {}
    codes, labels = column.categories(_EXACTLY)
    if len(labels) > _MOST_LABELS:
        return {}
    return dict(zip(labels, np.bincount(codes + 1)[1:].tolist(), strict=True))


def judge_case(column: Column) -> tuple[Verdict, list[str]]:
    """Also the spellings of one label, as an example."""
    counts, by_key = _counts(column), defaultdict(list)
    for label in sorted(counts.keys() - {"NA"}):
        by_key[label_key(label)].append(label)
    twins = [labels for labels in by_key.values() if len(labels) > 1]
    if not twins:
        return "slip", []
    mixed = any(not (label.isupper() or label.islower()) for label in counts)
    if mixed and all(map(_GENOTYPE.fullmatch, by_key)):
        return "meaning", twins[0]
    for labels in twins:
        *_, second, first = sorted(counts[label] for label in labels)
        if second > first / 10 and len(labels[0]) <= 3 and label_key(labels[0]) not in _WORDS:
            if any(by_key.keys() <= initials for initials in _INITIALS) and len(by_key) > 1:
                return "unclear", labels
            letters = all(len(each[0]) == 1 for each in twins)
            return "meaning" if letters or len(by_key) == 1 else "unclear", labels
    return "slip", []


def judge_na(column: Column) -> Verdict:
    """Among short codes NA may be one of them, and among continents it is. Else it is missing."""
    counts = _counts(column)
    others = counts.keys() - {"NA"}
    if "NA" not in counts or not others:
        return "slip"
    keys = set(map(label_key, others))
    if keys & _NORTH_AMERICA:
        return "slip"
    if others & _REGIONS or len(keys & _CONTINENTS) >= len(keys) / 2:
        return "meaning"
    if keys & _CONTINENTS:
        return "unclear"
    codes = [c for c in others if len(c) <= 2 or (len(c) <= 4 and c.isupper())]
    if len(codes) < 0.8 * len(others) or any(label_key(c) in _WORDS - {"no"} for c in others):
        return "slip"
    if any(keys <= initials for initials in _INITIALS) or any(c[0].isdigit() for c in others):
        return "slip"
    if all(_GENOTYPE.fullmatch(c) or (set(c) <= set("ACGT") and len(c) == 2) for c in others):
        return "slip"
    countries = len(others) > 1 and all(len(c) == 2 and c.isupper() for c in others)
    return "meaning" if countries or judge_case(column)[0] == "meaning" else "unclear"
