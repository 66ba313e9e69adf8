"""The manual's files. An address is a page's name and perhaps an anchor: "results#try-it"."""

import re
from pathlib import Path

from nnsim.files import shipped

INDEX, GLOSSARY = "index", "glossary"


def folder() -> Path:
    return shipped("docs")


def read(page: str) -> str:
    return (folder() / f"{page}.md").read_text(encoding="utf-8")


def anchor(heading: str) -> str:
    """By GitHub's rule, so that a link leads to the same place there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def contents() -> dict[str, dict[str, str]]:
    """The index's sections, each with its pages' titles by name."""
    _, *sections = re.split(r"^## ", read(INDEX), flags=re.MULTILINE)
    rows = re.compile(r"^\| *\[(.+?)\]\(([\w-]+)\.md\)", re.MULTILINE)
    return {
        section.partition("\n")[0]: {page: title for title, page in links}
        for section in sections
        if (links := rows.findall(section))
    }
