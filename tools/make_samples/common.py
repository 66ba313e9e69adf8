"""What every sample needs: its folder, and the colours of its picture."""

import math
from inspect import cleandoc
from pathlib import Path

import numpy as np

from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import Card

FOLDER = Path(__file__).parents[2] / "samples"
# Between the two themes' series colours, so that one picture suits both.
BLUE, ORANGE, GREEN, GREY = "#3a8ee2", "#ec8730", "#18b186", "#848897"


def write(name: str, card: Card, project: Project, notes: str, shapes: list[str]) -> None:
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sample.json").write_text(card.model_dump_json(indent=2) + "\n")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">'
    (folder / "picture.svg").write_text("\n".join([svg, *shapes, "</svg>\n"]))
    paragraphs = [" ".join(paragraph.split()) for paragraph in cleandoc(notes).split("\n\n")]
    project_file.save(project.with_notes("\n\n".join(paragraphs)), folder / "project.nnsim")


def lesson(title: str, summary: str, order: int, tab: str = "Neurons") -> Card:
    return Card(title=title, summary=summary, order=order, section="course", tab=tab)


def scatter(xs, ys, colours, radius: float = 2.0, width: int = 160) -> list[str]:
    def spread(values, low, high):
        return np.interp(values, (np.nanmin(values), np.nanmax(values)), (low, high))

    points = zip(
        spread(xs, 100 - width / 2, 100 + width / 2), spread(ys, 86, 14), colours, strict=True
    )
    return [
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}" opacity="0.8"/>'
        for x, y, colour in points
        if not math.isnan(x + y)
    ]
