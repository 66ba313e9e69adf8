"""The projects that ship with nnsim. Each folder has `sample.json`, a project and a picture."""

from dataclasses import dataclass
from pathlib import Path

from nnsim.files import shipped
from nnsim.settings import Settings


class Card(Settings):
    title: str
    summary: str
    order: int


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


def samples() -> list[Sample]:
    files = shipped("samples").glob("*/sample.json")
    found = [Sample(Card.model_validate_json(file.read_bytes()), file.parent) for file in files]
    return sorted(found, key=lambda sample: sample.card.order)
