"""Searching the manual's sections for words, in British or American spelling."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtGui import QTextDocument

from nnsim.gui.help.pages import GLOSSARY
from nnsim.gui.help.typesetting import blocks

# Where spellings differ: what a typed word has, and the pattern that takes its place.
_SPELLINGS = (
    (r"(?<=\w\w[^s])s$", ""),  # a plural finds the singular
    (r"(?<=\w[iy])[sz]", "[sz]"),  # optimizer, analyze
    (r"(?<=\w\w)ou?r", "ou?r"),  # color
    (r"(?<=\w\wt)er", "e?r"),  # center
    (r"(?<=\we)ll?", "ll?"),  # labeled
    (r"^gray", "gr[ae]y"),
    (r"(?<=^learn)ed$", "(?:ed|t)"),
    (r"(?<=^licen)s", "[cs]"),
)
_WORD_START = r"(?<![^\W_])"
_BEFORE, _SNIPPET = 20, 74  # characters


class Section(NamedTuple):
    page: str
    number: int  # among the page's headings
    heading: str
    text: str


def sections(page: str, markdown: str) -> Iterator[Section]:
    """Parsed by Qt, so that the text and the headings are those that the reader sees."""
    document = QTextDocument()
    document.setMarkdown(markdown)
    parts: list[list[str]] = []
    for block in blocks(document):
        if block.blockFormat().headingLevel():
            parts.append([])
        if parts:
            parts[-1].append(block.text().replace("\ufffc", ""))  # a picture's placeholder
    for number, (heading, *lines) in enumerate(parts):
        yield Section(page, number, heading, " ".join(" ".join(lines).split()))


class Query:
    """Each word must begin a word of the section, so that a half-typed one finds it too."""

    def __init__(self, text: str) -> None:
        words = re.findall(r"[^\W_]+", text.lower())
        for spelling, pattern in _SPELLINGS:
            words = [re.sub(spelling, pattern, word) for word in words]
        patterns = [rf"{_WORD_START}{word}[^\W_]*" for word in words]
        self.words = [re.compile(each, re.IGNORECASE) for each in patterns]
        self.any_word = re.compile(f"({'|'.join(patterns)})", re.IGNORECASE)
        self.phrase = re.compile(r"[\W_]+".join(patterns), re.IGNORECASE)

    def hits(self, among: Iterable[Section]) -> list[Section]:
        """Headings first, the glossary's before others; then the words together; then often."""

        def rank(section: Section) -> tuple[int, ...]:
            general = section.page != GLOSSARY
            if self._is_in(section.heading):
                return 0, general, len(section.heading)
            together = len(self.phrase.findall(section.text))
            return 1, not together, general, -together, -len(self.any_word.findall(section.text))

        return sorted((s for s in among if self._is_in(f"{s.heading} {s.text}")), key=rank)

    def snippet(self, section: Section) -> str:
        """HTML: the text around the first match, or its start if the heading matches."""
        text = section.text
        match = self.phrase.search(text) or self.any_word.search(text)
        at = match.start() if match and not self._is_in(section.heading) else 0
        start = text.rfind(" ", 0, max(at - _BEFORE, 0)) + 1
        shown = text[start : start + _SNIPPET]
        if start + _SNIPPET < len(text):
            shown = shown.rsplit(" ", 1)[0].rstrip(".,:;") + "…"
        pieces = map(html.escape, self.any_word.split("…" * (start > 0) + shown))
        return "".join(f"<b>{each}</b>" if n % 2 else each for n, each in enumerate(pieces))

    def _is_in(self, text: str) -> bool:
        return bool(self.words) and all(word.search(text) for word in self.words)
