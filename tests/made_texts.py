"""Small labelled texts for the tests."""

import random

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
