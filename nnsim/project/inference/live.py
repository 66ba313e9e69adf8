"""Answers for one picture after another, as from a camera."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.images.examples import ImageExamples
from nnsim.data.targets import Answers, decode_outputs
from nnsim.engine.probe import Probe
from nnsim.errors import NnsimError
from nnsim.project.inference.novelty import activations_of, buffers
from nnsim.project.inference.reconstruction import findings
from nnsim.project.model import Model
from nnsim.tensors import Array

SMOOTHED_FRAMES = 5  # frames


@dataclass(frozen=True)
class FrameAnswer:
    answers: Answers  # of one example
    pixels: Array  # what the network saw: (size, size, channels), 8-bit
    heat: Array | None  # from 0 to 1, to be stretched over `pixels`: what spoke for the answer

    def facts(self) -> dict[str, Any]:
        """What `nnsim watch` prints of a frame."""
        answer = self.answers.each[0]
        if answer.probs is None:  # the data had no target
            said = {self.answers.heading("prediction", a): a.texts()[0] for a in self.answers.each}
            return {**said, "unfamiliar": bool(self.answers.unfamiliar[0])}
        names = answer.target.texts(np.arange(answer.probs.shape[1]))
        probs = {name: round(float(c), 4) for name, c in zip(names, answer.probs[0], strict=True)}
        prediction = names[answer.values[0]]
        return {
            "prediction": prediction,
            "confidence": probs[prediction],
            "unfamiliar": bool(self.answers.unfamiliar[0]),
            "chances": probs,
        }


class LivePredictor:
    """Bound once for a model. It is for one thread at a time."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model.encoding, ImageEncoding):
            raise NnsimError("This model does not answer pictures.")
        self.model, self.encoding = model, model.encoding
        self.probe = Probe(model.network)
        self._recent: deque[tuple[Array, str]] = deque(maxlen=SMOOTHED_FRAMES)

    def still(self, picture: object, heat: bool = False) -> FrameAnswer:
        """For a path, a PIL image or an array, on its own."""
        self.forget()
        seen = self._answer(picture, heat)
        self.forget()
        return seen

    def frame(self, frame: Image.Image, heat: bool = False) -> FrameAnswer:
        """Cut to the crop box, and smoothed: the mean of the last few frames' outputs."""
        return self._answer(self.encoding.framed(frame), heat)

    def forget(self) -> None:
        """Call it when the frames start to come from somewhere else."""
        self._recent.clear()

    def _answer(self, picture: object, heat: bool) -> FrameAnswer:
        encoded = self.encoding.encode(self.encoding.read([picture]))
        assert isinstance(encoded.examples, ImageExamples)
        outputs = self.probe.show(encoded.examples)
        resolved = self.model.resolved
        activations = activations_of(resolved, outputs[None], *buffers(resolved, self.probe.bound))
        self._recent.append((outputs, self.model.reasons(activations, encoded.unfamiliar)[0]))

        recent, reasons = zip(*self._recent, strict=True)
        each = decode_outputs(self.encoding.targets, np.mean(recent, axis=0)[None])
        usual = sorted(reasons)[len(reasons) // 2]  # unfamiliar if at least half of them were
        drove = self.probe.heat(int(each[0].values[0])) if heat and each else None
        each = each or findings(self.model.network, encoded.examples, np.arange(1))
        answers = Answers(each, np.array([usual], object))
        return FrameAnswer(answers, encoded.examples.pixels[0], drove)
