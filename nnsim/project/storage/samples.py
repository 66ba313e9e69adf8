"""The projects that ship with nnsim. Each folder has `sample.json`, a project and a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nnsim.files import shipped
from nnsim.settings import Settings

Section = Literal["course", "classics", "tables", "images", "series", "text"]
SECTIONS: dict[Section, str] = {
    "course": "A first course",
    "classics": "Classic networks",
    "tables": "Tables",
    "images": "Images",
    "series": "Series",
    "text": "Text",
}


class Card(Settings):
    title: str
    summary: str
    order: int  # within its section
    section: Section = "tables"
    tab: str = ""  # where its first step happens; empty leaves the choice to the window


@dataclass(frozen=True)
class Sample:
    card: Card
    folder: Path

    @property
    def project(self) -> Path:
        return self.folder / "project.nnsim"

    @property
    def picture(self) -> Path:
        return self.folder / "picture.svg"


def course() -> list[Sample]:
    """The lessons, in the order to take them."""
    return [sample for sample in samples() if sample.card.section == "course"]


def samples() -> list[Sample]:
    files = shipped("samples").glob("*/sample.json")
    found = [Sample(Card.model_validate_json(file.read_bytes()), file.parent) for file in files]
    return sorted(found, key=lambda s: (list(SECTIONS).index(s.card.section), s.card.order))
