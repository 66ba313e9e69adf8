"""A text as a person sees it become numbers."""

import numpy as np

from nnsim.data.tables.summary import EncodedCell, counted
from nnsim.data.text.encoding import TextEncoding
from nnsim.data.text.vocabulary import UNKNOWN
from nnsim.data.text.words import words_of

_WHOLE = 30  # a vector of at most this length is shown with its zeros
_MOST_CELLS = 400


def encoded_text(encoding: TextEncoding, text: str) -> tuple[list[EncodedCell], str]:
    """A cell for each term that it has and each unknown word, and the whole in a sentence."""
    vocabulary, words = encoding.dictionary, words_of([text])
    if vocabulary.is_empty:
        return [], "No word is an input"
    pairs = zip(words.ids.tolist(), vocabulary.sequences(words).tolist(), strict=True)
    placed = [(words.spellings[id], place) for id, place in pairs]
    unknown = dict.fromkeys(word for word, place in placed if place == UNKNOWN)

    def cell(term: str, place: int, value: float) -> EncodedCell:
        if place == UNKNOWN:
            return EncodedCell("unknown", False, term, ())
        return EncodedCell(f"#{place + 1}", False, term, ((f"term {place + 1:,}", value),))

    if encoding.encoding == "sequence":
        cells = [cell(word, place, place + 1) for word, place in placed[: encoding.length]]
        about = counted(len(cells), "step")
    else:
        vector = vocabulary.bags(words, encoding.weighting).toarray()[0]
        places = np.flatnonzero(vector).tolist()
        about = f"{counted(len(vector), 'input')}, {len(places):,} of them not 0"
        # The words come first, as they were written, and then their prefixes and pairs.
        in_order = dict.fromkeys([*(place for _, place in placed if place != UNKNOWN), *places])
        shown = range(len(vector)) if len(vector) <= _WHOLE else in_order
        cells = [cell(vocabulary.terms[place], place, float(vector[place])) for place in shown]
        cells += [cell(word, UNKNOWN, 0) for word in unknown]
    if unknown:
        about += f" · {counted(len(unknown), 'unknown word')}"
    return cells[:_MOST_CELLS], about
