"""Small labelled texts for the tests."""

import random

import numpy as np
import pandas as pd

FILLER = ["the", "a", "it", "was", "very", "film", "we", "saw", "today,", "so", "and", "quite"]
TELLING = {"good": ["lovely", "superb", "great"], "bad": ["awful", "dull", "poor"]}


def reviews(count=200, seed=0):
    """Pairs of a text and its class, which one of its words tells."""
    rng, rows = random.Random(seed), []
    for row in range(count):
        label = ("good", "bad")[row % 2]
        words = [*rng.choices(FILLER, k=6), rng.choice(TELLING[label])]
        rng.shuffle(words)
        rows.append((" ".join(words), label))
    return rows


def write_reviews(path, form="{label}\t{text}", head="", **given):
    lines = [form.format(text=text, label=label) + "\n" for text, label in reviews(**given)]
    path.write_text(head + "".join(lines), "utf-8")
    return path


def listings(count, seaview=0):
    """The price follows from the area. Of the note's words only `seaview` may add to it."""
    rng, often = np.random.default_rng(0), 1 / np.arange(1, 1001)
    words = rng.choice([f"w{i}" for i in range(1000)], (count, 20), p=often / often.sum())
    view, area = rng.random(count) < 0.3, rng.uniform(30, 200, count).round()
    notes = [
        " ".join([*own, *["seaview"] * int(has)]) for own, has in zip(words, view, strict=True)
    ]
    price = 80 + 3 * area + seaview * view + rng.normal(0, 15, count)
    return pd.DataFrame({"note": notes, "area": area, "price": price.round(1)})
