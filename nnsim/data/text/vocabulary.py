"""The terms that a network knows, and texts as vectors or sequences of them.

A term is a word, a prefix such as "love…", the shape of a rare number such as "#####", or two
neighbouring words with a space between. While terms are counted, each is one number: the id of the
word or prefix in the upper half, and any second word's id + 1 in the lower.
"""

import re
from collections.abc import Container, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import model_validator

from nnsim.data.text.words import TokenizedTexts, is_meaningful, shape, stem
from nnsim.progress import OnProgress, silent
from nnsim.settings import Settings
from nnsim.tensors import Array, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Weighting = Literal["relevance", "tf-idf", "counts", "presence"]
UNKNOWN = -1
NO_TERM = "(none)"  # holds the place in an empty vocabulary, and matches no word
COMMON = 20  # what so many texts hold, such as a stock phrase or a hotline, is nobody's own
_CONTACT_PART = re.compile(r"\d{3}|@")
_HALF = 32
_AT_ONCE = 3_000_000  # words whose terms are counted together


def _terms(
    block: TokenizedTexts, word_ids: Array, prefix_ids: Array, pairs: bool
) -> tuple[Array, Rows]:
    """Every term in these texts, and the text that it is in.

    The ids are by spelling. What is `UNKNOWN` there makes no term.
    """
    words, prefixes, owners = word_ids[block.ids], prefix_ids[block.ids], block.owners()
    known, prefixed = words != UNKNOWN, prefixes != UNKNOWN
    paired = known[:-1] & known[1:] & (owners[:-1] == owners[1:]) & pairs
    pair_keys = (words[:-1][paired] << _HALF) + words[1:][paired] + 1
    keys = np.concatenate([words[known] << _HALF, prefixes[prefixed] << _HALF, pair_keys])
    return keys, np.concatenate([owners[known], owners[prefixed], owners[1:][paired]])


def _different(words: TokenizedTexts, rows: Rows) -> Rows:
    """One of each text's copies, or two of a stock phrase's."""
    _, firsts, copies = np.unique(words.hashes()[rows], return_index=True, return_counts=True)
    return np.sort(rows[np.append(firsts, firsts[copies >= COMMON])])


def _texts_with(words: TokenizedTexts, rows: Rows) -> Array:
    """For each spelling, how many of these texts hold it."""
    size = len(words.spellings)
    counts = np.zeros(size, np.int64)
    for block in words.blocks(rows):
        cells = np.sort(block.owners() * size + block.ids)
        counts += np.bincount(cells[np.diff(cells, prepend=-1) != 0] % size, minlength=size)
    return counts


def _commonest(keys: Array, counts: Array, most: int) -> tuple[Array, Array]:
    """Of terms that are as common, single words go first."""
    order = np.lexsort((keys, keys % (1 << _HALF) > 0, -counts))[:most]
    return keys[order], counts[order]


class _Lookup:
    def __init__(self, terms: tuple[str, ...]) -> None:
        self.ids: dict[str, int] = {}
        keys = []
        for term in terms:
            first, *second = (self.ids.setdefault(w, len(self.ids)) for w in term.split(" ", 1))
            keys.append((first << _HALF) + (second[0] + 1 if second else 0))
        self.order = np.argsort(keys).astype(np.int32)
        self.keys = np.array(keys, np.int64)[self.order]
        self.pairs = any(" " in term for term in terms)

    def places(self, keys: Array) -> Array:
        found = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[found] == keys, self.order[found], np.int32(UNKNOWN))

    def ids_of(self, spellings: Iterable[str]) -> Array:
        """An unknown number is read as its shape."""
        read = (each if each in self.ids else shape(each) or each for each in spellings)
        return np.array([self.ids.get(each, UNKNOWN) for each in read], np.int64)

    def prefix_ids_of(self, spellings: Iterable[str]) -> Array:
        return np.array([self.ids.get(stem(each), UNKNOWN) for each in spellings], np.int64)


class Vocabulary(Settings):
    terms: tuple[str, ...]  # in the order of the alphabet
    counts: tuple[int, ...]  # of the training texts that hold each
    texts: int  # training texts in all
    least: int = 1  # as in `fit`
    relevances: tuple[float, ...] = ()  # of each term, where the weighting uses them
    fingerprinted = "terms counts texts"

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if not self.terms or len(self.terms) != len(self.counts) or min(self.counts) < 1:
            raise ValueError("A vocabulary has terms, and a count for each.")
        if len(self.relevances) not in (0, len(self.terms)):
            raise ValueError("A vocabulary has a relevance for each term, or none.")
        return self

    @classmethod
    def fit(
        cls,
        words: TokenizedTexts,
        rows: Rows,
        most: int,
        on_progress: OnProgress = silent,
        *,
        pairs: bool,
        stems: bool,
        least: int = 1,
    ) -> Self:
        """The terms that are in the most of these texts, and in at `least` so many.

        Above 1, copies of a text count once, and what is personal counts only if it is `COMMON`.
        """
        ids = {word: id for id, word in enumerate(words.spellings)}

        def numbered(terms: Iterable[str]) -> Array:
            return np.array([ids.setdefault(t, len(ids)) if t else UNKNOWN for t in terms], int)

        word_ids = np.arange(len(ids))
        prefix_ids = numbered(stem(word) if stems else "" for word in words.spellings)
        if least > 1:
            rows, shape_ids = _different(words, rows), numbered(map(shape, words.spellings))
            uses = _texts_with(words, rows)
            prefix_uses = np.bincount(prefix_ids + 1, uses)[prefix_ids + 1]
            # Each spelling gets a second id, for where it is personal.
            marked = words.ids.copy()
            marked[words.personal] += len(word_ids)
            words = TokenizedTexts([*words.spellings] * 2, marked, words.bounds)
            needed = np.array([[least], [max(least, COMMON)]])
            word_ids = np.where(uses >= needed, word_ids, shape_ids).ravel()
            prefix_ids = np.where(prefix_uses >= needed, prefix_ids, UNKNOWN).ravel()
        spellings = list(ids)
        keys, counts = np.zeros(0, np.int64), np.zeros(0, np.int64)
        # All the different pairs of a large collection would not fit in memory. So they are counted
        # in shares, by first word, and only the commonest are carried on.
        shares = len(words.ids) // _AT_ONCE + 1
        for share in range(shares):
            found = []
            for block in words.blocks(rows):
                on_progress("Making the vocabulary", share / shares)
                own, owners = _terms(block, word_ids, prefix_ids, pairs)
                wanted = (own >> _HALF) % shares == share
                own, owners = own[wanted], owners[wanted]
                order = np.argsort(own, kind="stable")
                own, owners = own[order], owners[order]
                found.append(own[(np.diff(own, prepend=-1) | np.diff(owners, prepend=-1)) != 0])
            new, found_in = np.unique(np.concatenate(found), return_counts=True)
            new, found_in = new[found_in >= least], found_in[found_in >= least]
            keys, counts = _commonest(np.append(keys, new), np.append(counts, found_in), most)

        def spelt(key: int) -> str:
            first, second = divmod(key, 1 << _HALF)
            return spellings[first] + (f" {spellings[second - 1]}" if second else "")

        counted = sorted(zip(map(spelt, keys.tolist()), counts.tolist(), strict=True))
        terms, found_counts = zip(*counted or [(NO_TERM, 1)], strict=True)
        return cls(terms=terms, counts=found_counts, texts=len(rows), least=least)

    def keeping(self, terms: Container[str]) -> Self:
        """Only those of its terms."""
        places = [place for place, term in enumerate(self.terms) if term in terms]
        if not places:
            return self.changed(terms=[NO_TERM], counts=[1], relevances=())
        each = {name: getattr(self, name) for name in ("terms", "counts", "relevances")}
        return self.changed(**{n: own and [own[i] for i in places] for n, own in each.items()})

    def impersonal(self, least: int) -> set[str]:
        """Without the texts: the terms in `least` of them, or `COMMON` if part of a contact."""
        return {
            term
            for term, count in zip(self.terms, self.counts, strict=True)
            if count >= (COMMON if _CONTACT_PART.search(term) else least)
        }

    @property
    def is_empty(self) -> bool:
        return self.terms == (NO_TERM,)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _lookup(self) -> _Lookup:
        return _Lookup(self.terms)

    def has_use_for(self, word: str) -> bool:
        """Whether the word, its prefix or its shape is a term."""
        return any(term in self._lookup.ids for term in (word, stem(word), shape(word)) if term)

    def scales(self) -> Array:
        """Each term's relevance, or else its IDF: 1 + ln((1 + texts) / (1 + texts with it))."""
        if self.relevances:
            return np.array(self.relevances, np.float32)
        return 1 + np.log((1 + self.texts) / (1 + np.array(self.counts, np.float32)))

    def bags(
        self, words: TokenizedTexts, weighting: Weighting, on_progress: OnProgress = silent
    ) -> "csr_array":
        """(texts, terms). Relevance and TF-IDF are (1 + ln count) × scale, at length 1 a text."""
        from scipy.sparse import csr_array

        lookup, scales = self._lookup, self.scales()
        # A word makes three terms at most. Room that is never filled takes no memory.
        room = 3 * len(words.ids)
        values, indices, ends = np.empty(room, np.float32), np.empty(room, np.int32), [0]
        ids = lookup.ids_of(words.spellings), lookup.prefix_ids_of(words.spellings)
        for block in words.blocks(np.arange(len(words))):
            on_progress("Counting the words", None)
            keys, owners = _terms(block, *ids, lookup.pairs)
            places = lookup.places(keys)
            known = places != UNKNOWN
            cells = owners[known].astype(np.int32), places[known]
            bag = csr_array((np.ones(known.sum(), np.float32), cells), (len(block), len(self)))
            if weighting == "presence":
                bag.data[:] = 1
            elif weighting != "counts":
                bag.data[:] = (1 + np.log(bag.data)) * scales[bag.indices]
                bag.data /= np.repeat(np.sqrt(bag.power(2).sum(axis=1)), np.diff(bag.indptr))
            filled = slice(ends[-1], ends[-1] + bag.nnz)
            values[filled], indices[filled] = bag.data, bag.indices
            ends += (filled.start + bag.indptr[1:].astype(np.int64)).tolist()
        for each in (values, indices):
            each.resize(ends[-1], refcheck=False)
        bounds = np.array(ends, np.int32 if ends[-1] < 2**31 else np.int64)
        return csr_array((values, indices, bounds), (len(words), len(self)))

    def sequences(self, words: TokenizedTexts) -> Array:
        """The place of each of `words.ids` among the terms, or `UNKNOWN`."""
        places: Array = self._word_places(words)[words.ids]
        return places

    def known_counts(self, words: TokenizedTexts) -> tuple[Array, Array]:
        """For each text: its words that are more than punctuation, and how many are terms."""
        meaningful = np.array(list(map(is_meaningful, words.spellings)), bool)
        kinds = meaningful, meaningful & (self._word_places(words) != UNKNOWN)
        counts = [
            [np.bincount(block.owners()[kind[block.ids]], minlength=len(block)) for kind in kinds]
            for block in words.blocks(np.arange(len(words)))
        ]
        every, known = np.concatenate(counts, axis=1)
        return every, known

    def _word_places(self, words: TokenizedTexts) -> Array:
        return self._lookup.places(self._lookup.ids_of(words.spellings) << _HALF)
