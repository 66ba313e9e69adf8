"""Letting a network write: each letter that it draws is the next one that it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from nnsim.data.letters.alphabet import visible
from nnsim.data.letters.sources import Prose
from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.writing import Sheet, listed, refuse_other_formats
from nnsim.engine.stepper import Stepper
from nnsim.errors import NnsimError
from nnsim.files import replacing
from nnsim.progress import OnProgress, silent
from nnsim.project.model import Model
from nnsim.project.project import Project
from nnsim.tensors import Array

TEMPERATURE = 0.7
MAX_LETTERS = 1_000_000
_REMEMBERED = 2000  # letters at the end of an opening; what lies further back has faded


class TextGenerator:
    """A network that has read an opening. `probs` are those of the next letter."""

    def __init__(self, model: Model, opening: str) -> None:
        encoding = model.encoding
        assert isinstance(encoding, StreamEncoding)
        self._alphabet, self._stepper = encoding.alphabet, Stepper(model.network)
        start = "\n" if "\n" in self._alphabet else self._alphabet[encoding.targets[0].commonest]
        opening = (start + opening)[-_REMEMBERED:]
        strange = [visible(letter) for letter in opening if letter not in self._alphabet]
        self.unfamiliar = f'I have not seen the letter "{strange[0]}".' if strange else ""
        for letter in encoding.ids(opening).tolist():
            self._read(letter)

    def _read(self, letter: int) -> None:
        self.probs: Array = np.array(self._stepper.step(letter), np.float64)

    def letters(self, temperature: float, seed: int) -> Iterator[str]:
        """Each is drawn in proportion to probability ** (1 / temperature); at 0, the likeliest."""
        rng = np.random.default_rng(seed)
        while True:
            # The largest of log probs plus Gumbel noise is such a draw. The last is no letter.
            logs = np.log(np.fmax(self.probs[:-1], 1e-30))
            letter = int((logs + temperature * rng.gumbel(size=len(logs))).argmax())
            self._read(letter)
            yield self._alphabet[letter]


@dataclass(frozen=True)
class GeneratedText:
    """The letters that follow an opening, without it."""

    text: str
    remarks: tuple[str, ...]

    def write(self, file: TextIO) -> None:
        file.write(self.text + "\n" * file.isatty())

    def save(self, path: Path) -> str:
        if path.suffix.lower() == ".xlsx":
            return Sheet(listed({"text": [self.text]})).save(path)
        refuse_other_formats(path)
        with replacing(path) as file:
            file.write(self.text.encode())
        return ""

    def value(self) -> str:
        return self.text


def forecast(
    project: Project,
    opening: Prose,
    steps: int,
    on_progress: OnProgress = silent,
    temperature: float = TEMPERATURE,
    seed: int = 0,
) -> GeneratedText:
    if not 1 <= steps <= MAX_LETTERS:
        raise NnsimError(f"The steps must be from 1 to {MAX_LETTERS:,} letters, not {steps:,}.")
    if not 0 <= temperature <= 10:
        raise NnsimError(f"The temperature must be from 0 to 10, not {temperature:g}.")
    if seed < 0:
        raise NnsimError("The seed cannot be negative.")
    generator = TextGenerator(project.required_model(), opening.text)
    letters, pieces = generator.letters(temperature, seed), list[str]()
    for done in range(0, steps, 1000):
        on_progress("Writing", done / steps)
        pieces += islice(letters, min(1000, steps - done))
    return GeneratedText("".join(pieces), (generator.unfamiliar,) * bool(generator.unfamiliar))
