"""A small dataset of each kind, in which every name would be markup if it were given the chance."""

from pathlib import Path

import numpy as np
from PIL import Image

BOLD, PICTURE, AMPERSAND = NAMES = "<b>qx</b>", "<img src=qy>", "qa&qb"
_CELLS = [f"{name} too" for name in NAMES]
_IN_FILE_NAMES = "<b>qx", AMPERSAND  # a file's name cannot hold a slash


def write_data(folder: Path) -> dict[str, Path]:
    rng, count = np.random.default_rng(0), 60
    sizes, kinds = rng.uniform(1, 9, (count, 2)).round(2), rng.integers(0, 3, count)
    days = np.datetime64("2020-01-01") + np.arange(2 * count)
    words = "the quick brown fox jumps over a lazy dog and runs off home again".split()  # noqa: SIM905

    def sentence(kind: int) -> str:
        return " ".join([NAMES[kind], *rng.choice(words[3 * kind :], 9)])

    rows = list(zip(*sizes.T, kinds, strict=True))
    header = ",".join(NAMES)
    texts = {
        "classes.csv": [header, *(f"{a},{_CELLS[k]},{_CELLS[int(a // 3.1)]}" for a, _, k in rows)],
        "plane.csv": [header, *(f"{a},{b},{_CELLS[int(a > b)]}" for a, b, _ in rows)],
        "numbers.csv": [
            f"{PICTURE},{AMPERSAND},{BOLD}",
            *(f"{a if b > 2 else ''},{_CELLS[k]},{a * b + k:.2f}" for a, b, k in rows),
        ],
        "series.csv": [
            header,
            *(f"{day},{np.cos(i / 4):.3f},{np.sin(i / 4):.3f}" for i, day in enumerate(days)),
        ],
        "text.csv": [f"{BOLD},{PICTURE}", *(f"{sentence(k)},{_CELLS[k]}" for k in kinds)],
        "letters.txt": ["Once " + " ".join(map(sentence, kinds)) + "."],
    }
    paths = {}
    for name, lines in texts.items():
        path = paths[Path(name).stem] = folder / " ".join([*_IN_FILE_NAMES, name])
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    paths["images"] = folder / " ".join([*_IN_FILE_NAMES, "images"])
    for shade, name in enumerate([*_IN_FILE_NAMES, PICTURE]):
        (paths["images"] / name).mkdir(parents=True)
        for number in range(10):
            pixels = rng.integers(0, 80, (12, 12), np.uint8) + np.uint8(80 * shade)
            Image.fromarray(pixels).save(paths["images"] / name / f"{name} {number}.png")
    return paths
