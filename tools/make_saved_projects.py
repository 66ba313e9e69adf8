"""Make the projects in tests/project/saved from generated data, and record their answers.

They stand for files that users have saved, so one that exists is never made again.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import nnsim

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "project" / "saved"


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


def main():
    for make in (table, images, series, text, letters, patterns):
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
