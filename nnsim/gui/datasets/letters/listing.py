"""A letter is listed with what surrounds it."""

from nnsim.data.dataset import Encoding
from nnsim.data.letters.sources import Prose, WordLetters, Words
from nnsim.gui.results.examples import Listing

_BEFORE = 11  # few enough that the end, which matters most, stays in view


def listing(raw: Prose | WordLetters | Words, encoding: Encoding) -> Listing:
    if isinstance(raw, Prose):
        text = raw.text
        return Listing(
            lambda row: f"{row + 2:,}",
            {"After": lambda row: text[max(row - _BEFORE, 0) : row + 1].replace("\n", "↵")},
        )
    if isinstance(raw, Words):
        return Listing(lambda row: f"{row + 1:,}", {"Word": raw.words.__getitem__})

    def marked(row: int) -> str:
        number, place = raw.locate(row)
        word = raw.words.words[number]
        return f"{word[:place]}[{word[place]}]{word[place + 1 :]}"

    return Listing(lambda row: f"{raw.locate(row)[0] + 1:,}", {"Letter": marked})
