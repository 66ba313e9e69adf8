"""Make projects of the current format in tests/project/saved, and record their answers.

They stand for files that users have saved, so one that exists is never made again.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import nnsim
from nnsim.project.storage.project_file import FORMAT

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "project" / "saved" / f"format-{FORMAT}"


def written(name, lines):
    path = FOLDER / name
    path.write_text("\n".join(lines) + "\n", newline="\n")
    return path


def table(rng):
    lines = ["size,colour,price"]
    for size, colour in zip(rng.uniform(1, 9, 60), rng.choice(["red", "blue"], 60), strict=True):
        lines.append(f"{size:.2f},{colour},{10 * size + 30 * (colour == 'red'):.1f}")
    model = nnsim.train(written("table.csv", lines), target="price", net="dense:8:tanh")
    return model, {"size": [2.5, 7, None, 400], "colour": ["red", "blue", "red", "green"]}


def images(rng):
    def stripes(across):
        pixels = rng.integers(0, 60, (8, 8), np.uint8)
        pixels[rng.integers(2) :: 2] += 180
        return pixels if across else pixels.T

    with zipfile.ZipFile(path := FOLDER / "images.zip", "w") as archive:
        for number in range(40):
            name = f"{'across' if number % 2 else 'down'}/{number}.png"
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                Image.fromarray(stripes(number % 2)).save(file, "PNG")
    model = nnsim.train(path, net="conv:4 maxpool", size=8, augment=False, epochs=40)
    return model, [stripes(across).tolist() for across in (True, False)]


def series(rng):
    levels = (20 + 5 * np.sin(np.arange(96) * np.pi / 6) + rng.normal(0, 0.1, 96)).round(2).tolist()
    months = [f"{2000 + n // 12}-{n % 12 + 1:02}-01" for n in range(96)]
    path = written("series.csv", ["month,level", *map("{},{}".format, months, levels)])
    model = nnsim.train(path, kind="series", window=6, net="lstm:4", epochs=150)
    return model, {"month": months[-24:], "level": levels[-24:]}


def text(rng):
    moods = {"glad": ["lovely", "great", "tasty"], "cross": ["awful", "cold", "burnt"]}
    lines = ["review,mood"]
    for mood in rng.choice(list(moods), 60):
        dish, words = rng.choice(["soup", "bread", "pie", "tea"]), rng.choice(moods[mood], 2)
        lines.append(f"the {dish} was {' and '.join(words)},{mood}")
    path = written("text.csv", lines)
    model = nnsim.train(path, kind="text", target="mood", net="dense:4", epochs=60)
    return model, ["Lovely, tasty pie!", "the soup was burnt", "zebra"]


def letters(rng):
    animals = rng.choice(["cat", "dog", "hen"], 60)
    path = written("letters.txt", [f"the {animal} sat on the mat." for animal in animals])
    return nnsim.train(path, kind="letters", window=6, net="gru:12", epochs=60), "the dog s"


def patterns(rng):
    path = written("patterns.csv", ["word,partner", "write,letter", "climb,hill", "bake,bread"])
    return nnsim.train(path, net="bam"), {"word": ["write", "climp", "bake"]}


def flats(rng):
    """A split by time, a unit, tags and a skewed target."""
    lines = ["sold,area,extras,price"]
    for day, area in zip(
        np.sort(rng.integers(0, 700, 150)), rng.uniform(20, 200, 150), strict=True
    ):
        extras = rng.choice(["lift", "garden", "garage", "sauna"], rng.integers(1, 4), False)
        price = np.exp(area / 30 + 0.2 * len(extras))
        lines.append(
            f"{np.datetime64('2020-01-01') + day},{area:.1f} m2,{'|'.join(extras)},{price:.1f}"
        )
    model = nnsim.train(written("flats.csv", lines), target="price", net="dense:4", epochs=30)
    return model, {
        "sold": ["2021-03-02", "2023-01-01"],
        "area": ["50 m2", "900 sq ft"],
        "extras": ["lift|sauna", "moat"],
    }


def topics(rng):
    """Texts with several labels each."""
    lines = ["message,topics"]
    for _ in range(80):
        own = rng.choice(["billing", "login", "refund", "crash"], rng.integers(1, 4), False)
        words = rng.permutation([*own, *rng.choice(["please", "help", "my", "again"], 4)])
        lines.append(f"{' '.join(words)},{';'.join(own)}")
    model = nnsim.train(written("topics.csv", lines), target="topics", net="dense:4", epochs=60)
    return model, ["please help my login", "refund again billing"]


def shops(rng):
    """Many series, with a plan and the calendar."""
    days = np.tile(np.datetime64("2024-01-01") + np.arange(70), 2).astype(str).tolist()
    names, promos = np.repeat(["North", "South"], 70), rng.integers(0, 2, 140)
    sales = np.where(names == "North", 50, 200) * (1 + promos / 2) + rng.normal(0, 2, 140).round(1)
    columns = {
        "date": days,
        "shop": names.tolist(),
        "promo": promos.tolist(),
        "sales": sales.tolist(),
    }
    path = written("shops.csv", [",".join(columns), *map("{},{},{},{}".format, *columns.values())])
    model = nnsim.train(
        path, target="sales", window=7, ahead=3, calendar="weekday", net="dense:4", epochs=30
    )
    return model, {name: values[-12:] for name, values in columns.items()}


def main():
    FOLDER.mkdir(exist_ok=True)
    for make in (table, images, series, text, letters, patterns, flats, topics, shops):
        path = FOLDER / f"{make.__name__}.nnsim"
        if path.exists():
            continue
        model, asked = make(np.random.default_rng(0))
        model.save(path)
        if make is letters:
            answers = {"letters": [model.forecast(asked, 15, temperature=0)]}
        else:
            frame = model.answers(np.array(asked, np.uint8) if make is images else asked)
            answers = frame.astype(object).where(frame.notna(), None).to_dict("list")
        written(f"{path.stem}.json", [json.dumps({"asked": asked, "answers": answers})])


if __name__ == "__main__":
    main()
