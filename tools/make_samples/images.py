"""Samples of images. The digit reader is trained anew only if it is given MNIST."""

import os
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import make_interp_spline

import nnsim
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.data.images.handwriting import as_light_strokes
from nnsim.project.create import new_project
from nnsim.project.storage.samples import Card

from .common import BLUE, GREEN, GREY, ORANGE, write

# Points along each digit's strokes, as pairs of figures: across, then down, each from 0 to 9.
STROKES = {
    "0": ["50 22 16 49 77 83 50"],
    "1": ["50 55 49"],
    "2": ["22 40 72 55 19", "19 59 89"],
    "3": ["21 50 72 44", "44 76 59 18"],
    "4": ["40 23 16", "16 56 86", "72 66 69"],
    "5": ["80 50 30", "30 22 24", "24 54 76 59 18"],
    "6": ["60 33 27 49 77 55 26"],
    "7": ["10 50 80", "80 64 49"],
    "8": ["50 22 54 77 49 27 54 72 50"],
    "9": ["72 50 22 44 72", "72 75 69"],
}


def stroke_points(stroke: str, shake: np.ndarray) -> np.ndarray:
    corners = [(int(pair[0]), int(pair[1])) for pair in stroke.split()]
    points = np.array([corner + shake[corner] for corner in corners])
    return make_interp_spline(np.linspace(0, 1, len(points)), points, 2)(np.linspace(0, 1, 60))


def written(digit: str, rng: np.random.Generator) -> np.ndarray:
    """In a hand of its own: shaky, slanted, and narrow or wide."""
    page, shake = Image.new("L", (160, 160), 255), rng.normal(0, 0.35, (10, 10, 2))
    slant, width = [[rng.uniform(6, 10), 0], [rng.uniform(-3, 1.5), 10]], rng.integers(7, 13)
    for stroke in STROKES[digit]:
        points = (stroke_points(stroke, shake) - 4.5) @ slant + 80
        ImageDraw.Draw(page).line(points.ravel().tolist(), 0, int(width), "curve")
    return as_light_strokes(np.asarray(page), 28)


def digits() -> None:
    if "MNIST" not in os.environ:
        print("digits is left as it is: set MNIST to the path of train-images-idx3-ubyte.gz")
        return
    trained, rng = nnsim.train(os.environ["MNIST"], ink=True).project, np.random.default_rng(0)
    dataset = trained.dataset.changed(name="Digits", path=None)
    for digit in STROKES:
        dataset = dataset.with_pictures(digit, [keep(written(digit, rng)) for _ in range(40)])
    training = new_project(dataset, dataset.prepare(dataset.read())).training
    training = training.changed(most_epochs=100)
    project = replace(trained.model_alone(), dataset=dataset, training=training)
    notes = """
        This convolutional network (CNN) has learnt to read digits from 48,000 handwritten ones.

        1. In Try it, draw a digit, or write one on paper and show it to the camera.

        2. Draw a letter or a face. Does nnsim call it unfamiliar? That is novelty detection.

        3. In Network, select a Convolution to see its feature maps: what each filter finds in your
        digit.

        4. Data holds 400 digits drawn by a program. Train on those alone, and try your own hand
        again. What did the real examples give? Ctrl+Z brings the first network back.

        Trained on MNIST, by Y. LeCun, C. Cortes and C. Burges, from NIST data. MNIST and these
        weights are under CC BY-SA 3.0.
    """
    shapes = []
    for place, (digit, colour) in enumerate(zip("372", (BLUE, ORANGE, GREEN), strict=True)):
        pen = f'fill="none" stroke="{colour}" stroke-width="5" stroke-linecap="round"'
        for stroke in STROKES[digit]:
            points = stroke_points(stroke, np.zeros((10, 10, 2)))[::-3] * (4.5, 6)
            spelt = " ".join(f"{x + 30 + 50 * place:.1f},{y + 23:.1f}" for x, y in points)
            shapes.append(f'<polyline points="{spelt}" {pen}/>')
    card = Card(
        title="Digits",
        summary="Already trained: draw a digit, or show one.",
        order=50,
        section="images",
        tab="Try it",
    )
    write("digits", card, project, notes, shapes)


def camera() -> None:
    dataset = ImageDataset(name="Camera", added=("first thing", "second thing", "nothing"))
    notes = """
        Train a classifier to tell your own things apart. No picture leaves this computer.

        1. In Data, name a class, hold the thing up to the camera and record a few seconds. Turn it
        and move it about. Do the same for the other class.

        2. Record "nothing" too: the room, you, and your empty hand.

        3. Press Train, then open Try it.

        4. Where it is wrong, add that picture to the right class and train again.
    """
    line = f'fill="none" stroke="{GREY}" stroke-width="2.5"'
    shapes = [
        f'<rect x="28" y="28" width="62" height="44" rx="8" {line}/>',
        f'<circle cx="59" cy="50" r="12" {line}/>',
        *(
            f'<rect x="108" y="{y}" width="{width}" height="9" rx="4" fill="{colour}"/>'
            for y, width, colour in ((29, 64, BLUE), (45, 22, ORANGE), (61, 12, GREEN))
        ),
    ]
    card = Card(
        title="Teach it with your camera",
        summary="Record a few things, and see them recognised live.",
        order=60,
        section="images",
        tab="Data",
    )
    write("camera", card, new_project(dataset, None), notes, shapes)


SAMPLES = {"digits": digits, "camera": camera}
