"""Small files of letters whose right answers are known."""

import random

LINE = "съешь ещё этих булок, да выпей чаю.\n"


def spoken(word):
    """A c sounds as s before e, and a final e is silent."""
    sounds = [
        ("s" if word[i + 1 : i + 2] == "e" else "k") if x == "c" else x for i, x in enumerate(word)
    ]
    return "".join(sounds[:-1]) + ("-" if word[-1] == "e" else sounds[-1])


def dictionary(path, count=400):
    rng = random.Random(0)
    words = ["".join(rng.choices("acetn", k=rng.randint(3, 7))) for _ in range(count)]
    lines = [f"{word}\t{spoken(word)}\t0\n" for word in words]
    path.write_text("A small corpus\n\n\t\tFree to use.\n\n" + "".join(lines))
    return path


def book(path, lines=120):
    path.write_text(LINE * lines, "utf-8")
    return path
