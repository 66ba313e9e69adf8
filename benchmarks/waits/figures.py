"""What every measurement is given, and what it gives. This loads nothing heavy."""

import os
import random
import sys
from pathlib import Path
from typing import NamedTuple

FRAME_MS = 1000 / 30
NNSIM = [sys.executable, "-m", "nnsim"]


class Setup(NamedTuple):
    folder: Path  # empty, and for this measurement alone
    data: Path | None
    small: bool  # to try the benchmark, not to measure

    @property
    def repeats(self) -> int:
        return 1 if self.small else 5

    def table(self) -> Path:
        """400 made-up cars: five numbers, a category and the target `mpg`."""
        rng, lines = random.Random(0), ["weight,power,size,year,gears,origin,mpg"]
        for _ in range(400):
            numbers = [round(rng.uniform(1, 9), 2) for _ in range(5)]
            mpg = round(50 - 3 * numbers[0] - numbers[1] + rng.gauss(0, 1), 1)
            lines.append(",".join(map(str, [*numbers, rng.choice(["US", "EU", "JP"]), mpg])))
        (path := self.folder / "cars.csv").write_text("\n".join(lines) + "\n")
        return path

    def environment(self) -> dict[str, str]:
        """With none of the user's preferences or recovered work, but with their kernel cache."""
        homes = {
            f"XDG_{name}_HOME": str(self.folder / name) for name in ("CONFIG", "STATE", "DATA")
        }
        paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        return os.environ | homes | {"PYTHONPATH": os.pathsep.join(paths)}


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    most: float | None = None
    least: float | None = None
    note: str = ""

    @property
    def falls_short(self) -> bool:
        return not (self.least or -float("inf")) <= self.value <= (self.most or float("inf"))

    def __str__(self) -> str:
        def amount(value: float) -> str:
            return f"{float(f'{value:.3g}'):,g} {self.unit}"

        bounds = {"at most": self.most, "at least": self.least}
        bound = "".join(f"{words} {amount(value)}" for words, value in bounds.items() if value)
        mark = "SHORT" * self.falls_short
        return f"{self.what:50}{amount(self.value):>13}  {bound:22}{mark:6}{self.note}".rstrip()
