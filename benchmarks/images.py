"""How good and how quick the default networks for pictures are.

    python benchmarks/images.py DATA [NAME ...] [--seeds N] [--fashion FOLDER]

DATA holds `images/mnist/` and `images/flower_photos.zip`. `pretrained` and `few` fetch the
pretrained weights if they are not there. Every fifth flower photo by name is the test.
"""

import argparse
import zipfile
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image, ImageFilter

import nnsim
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.sources import read_pictures
from nnsim.files import shipped


def report(name: str, model: nnsim.TrainedModel, test: Path, goal: str) -> None:
    run, right = model.project.current_run, model.evaluate(test)["accuracy"]
    print(f"{name}: {right:.2%} right ({goal}); {run.epochs} epochs in {run.seconds:.1f} s")


@cache
def digit_model(data: Path) -> nnsim.TrainedModel:
    return nnsim.train(data / "images/mnist/train-images-idx3-ubyte.gz")


def test_digits(data: Path) -> Path:
    return data / "images/mnist/t10k-images-idx3-ubyte.gz"


def mnist(given: argparse.Namespace) -> None:
    report("mnist", digit_model(given.data), test_digits(given.data), "at least 99.05%")


def unfamiliar(given: argparse.Namespace) -> None:
    rng = np.random.default_rng(0)
    cases = {
        "test digits (at most 5%)": test_digits(given.data),
        "noise (at least 80%)": rng.integers(0, 256, (1000, 28, 28), np.uint8),
        "Fashion-MNIST (at least 80%)": given.fashion / "t10k-images-idx3-ubyte.gz",
    }
    for name, pictures in cases.items():
        share = digit_model(given.data).answers(pictures).unfamiliar.mean()
        print(f"unfamiliar: {share:.1%} of {name}")


def as_photo(digit: np.ndarray, rng: np.random.Generator) -> Image.Image:
    """Dark on unevenly lit grey paper, large and off centre, through a lens and JPEG."""
    width, height, side = 640, 480, int(rng.integers(240, 460))
    ink = Image.new("L", (width, height))
    corner = int(rng.integers(width - side)), int(rng.integers(height - side))
    ink.paste(Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC), corner)
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    slope = rng.uniform(-0.2, 0.2, 2)
    paper = rng.uniform(130, 190) * (1 + slope[0] * x + slope[1] * y - 0.1 * (x**2 + y**2))
    darkness = np.asarray(ink.filter(ImageFilter.GaussianBlur(1.5))) / 255 * rng.uniform(0.5, 0.9)
    grey = paper * (1 - darkness) + rng.normal(0, 5, paper.shape)
    file = BytesIO()
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).convert("RGB").save(file, "JPEG")
    return Image.open(file)


def photos(given: argparse.Namespace) -> None:
    model, rng = nnsim.load(shipped("samples") / "digits/project.nnsim"), np.random.default_rng(0)
    digits = read_pictures(test_digits(given.data))
    drawn = [as_photo(picture.reduced(), rng) for picture in digits.items[::25]]
    answers = model.answers(drawn)
    right = np.mean(answers.prediction.astype(str) == digits.labels[::25])
    print(f"photos: {right:.1%} right (at least 90%), {answers.unfamiliar.mean():.1%} unfamiliar")


def flowers(given: argparse.Namespace, net: str, goal: str, most: int | None = None) -> None:
    with TemporaryDirectory() as folder, zipfile.ZipFile(given.data / FLOWERS) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
        for place, name in enumerate(names):
            part = "test" if place % 5 == 4 else "train"
            path = Path(folder, part, *Path(name).parts[-2:])
            path.parent.mkdir(parents=True, exist_ok=True)
            if part == "test" or most is None or len(list(path.parent.iterdir())) < most:
                path.write_bytes(archive.read(name))
        test = Path(folder, "test")
        for seed in range(given.seeds):
            model = nnsim.train(Path(folder, "train"), net=net, seed=seed)
            report(f"flowers, {net}" + f", {most} a class" * bool(most), model, test, goal)
        print(f"  {model.answers(test).unfamiliar.mean():.1%} of them called unfamiliar")


def loading(given: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder, zipfile.ZipFile(given.data / FLOWERS) as archive:
        rng = np.random.default_rng(0)
        for place, name in enumerate([n for n in archive.namelist() if n.endswith(".jpg")][:16]):
            large = np.asarray(Image.open(archive.open(name)).convert("RGB").resize((4000, 3000)))
            grainy = np.minimum(large, 247) + rng.integers(0, 8, (3000, 4000, 1), np.uint8)
            Path(folder, str(place % 2)).mkdir(exist_ok=True)
            Image.fromarray(grainy).save(Path(folder, str(place % 2), f"{place}.jpg"), quality=90)

        def ours() -> None:
            dataset = ImageDataset(name="Photos", path=Path(folder))
            dataset.prepare(dataset.read())

        def usual() -> None:
            for path in Path(folder).glob("*/*.jpg"):
                np.asarray(Image.open(path).convert("RGB").resize((32, 32)))

        quick, slow = (min(seconds(load) for _ in range(3)) for load in (ours, usual))
        print(f"loading: {slow / quick:.1f} times as fast as open and resize (at least 4)")


def seconds(work) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


FLOWERS = "images/flower_photos.zip"
CASES = {
    "mnist": mnist,
    "unfamiliar": unfamiliar,
    "photos": photos,
    "cnn": lambda given: flowers(given, "cnn", "at least 70%"),
    "pretrained": lambda given: flowers(given, "pretrained", "at least 83%"),
    "few": lambda given: flowers(given, "pretrained", "at least 72%", 20),
    "loading": loading,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--seeds", type=int, default=1, help="for the flowers")
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    arguments = parser.parse_args()
    for name in arguments.names or CASES:
        CASES[name](arguments)
