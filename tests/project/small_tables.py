"""Small tables whose rules are known, and projects trained on them."""

import numpy as np

from nnsim.project.create import Options, start
from nnsim.project.training_session import TrainingSession

MARKUP = "<b>x</b>"


def write_shop(path, rows=300, seed=0):
    """price is 10 × size, plus 20 if red. dear is price > 60, with noise. 3 rows lack targets."""
    rng = np.random.default_rng(seed)
    lines = ["size,noise,colour,day,price,dear,band"]
    for row in range(rows):
        size, colour = round(rng.uniform(0, 10), 2), rng.choice(["red", "blue", "green"])
        price = 10 * size + 20 * (colour == "red")
        dear = "yes" if price + rng.normal(0, 12) > 60 else "no"
        band = [MARKUP, "middle", "top"][min(int(price // 40), 2)]
        targets = ",," if row in (5, 6, 7) else f"{price:.1f},{dear},{band}"
        lines.append(f"{size},{rng.normal():.2f},{colour},2021-03-{row % 28 + 1:02},{targets}")
    path.write_text("\n".join(lines) + "\n")
    return path


def train(project, prepared):
    running = TrainingSession(project, prepared)
    for _ in running:
        pass
    return project.with_run(running.finish())


def trained_shop(path, *targets, **options):
    ignore = [name for name in ("price", "dear", "band") if name not in targets]
    options = Options(
        target=targets, ignore=ignore, **{"epochs": 60, "split_by": "none", **options}
    )
    project, prepared = start(write_shop(path), options)
    return train(project, prepared), prepared
