"""The words in a column's name, which hint at what it holds."""

import re


def words_in(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return [word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name)]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
