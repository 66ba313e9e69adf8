"""Trying a model on pictures, still or live."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox

from nnsim.data.dataset import Prepared
from nnsim.data.images.edits import keep
from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.images.pictures import Pictures
from nnsim.gui.datasets.images.correction import Correction
from nnsim.gui.datasets.images.editing import PictureCommands, source_of
from nnsim.gui.datasets.images.sources import Sources, Still
from nnsim.gui.document import Document
from nnsim.gui.latest_job import JobStream
from nnsim.gui.pictures.convert import to_picture
from nnsim.gui.pictures.view import Captioned, PictureView, heated
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import Banner, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, add, hbox
from nnsim.project.inference.live import FrameAnswer, LivePredictor
from nnsim.project.model import Model

_SECONDS_APART = 0.5  # between live answers during a run, which needs the processor more


class Prediction(NamedTuple):
    frame: FrameAnswer
    given: Still  # for a frame, what lies in the crop box
    live: bool


class _Predictor:
    """Its methods run on the stream's thread, and only there is the model bound."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._live: LivePredictor | None = None
        self._stretch = 0

    def _bound(self) -> LivePredictor:
        self._live = self._live or LivePredictor(self.model)
        return self._live

    def still(self, picture: Still, heat: bool) -> Prediction:
        return Prediction(self._bound().still(picture, heat), picture, False)

    def frame(self, image: QImage, stretch: int, heat: bool) -> Prediction:
        """Only frames of one `stretch` steady each other."""
        if stretch != self._stretch:
            self._stretch = stretch
            self._bound().forget()
        live, frame = self._bound(), to_picture(image)
        return Prediction(live.frame(frame, heat), live.encoding.framed(frame), True)


class TryPictures(TryPanel):
    answered = Signal()

    modes = ("One picture", "A whole folder")

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prediction: Prediction | None = None
        self._predictor: _Predictor | None = None
        self._prepared: Prepared | None = None
        self._stretch, self._fresh, self._due = 0, True, 0.0
        self._stream = JobStream(document.jobs, self)
        self._editing = PictureCommands(document, self)
        self.sources, self.correction, self.notice = Sources(document), Correction(), Banner()
        self.sees = PictureView("What the network sees", pixels=True)
        self._sees = Captioned(self.sees)
        self.heat = QCheckBox("Heat map")
        self.heat.setToolTip(plain_tooltip("Bright where the picture speaks for the answer."))
        self.ink = QCheckBox("Handwriting")
        self.ink.setToolTip(plain_tooltip(ImageEncoding.model_fields["ink"].description or ""))

        body = hbox((self.sources, 3), (self._sees, 2), spacing=12)
        below = hbox((self.correction, 1), STRETCH, self.ink, self.heat)
        add(self.inputs.body, self.sources.bar, (body, 1), below)
        self.answer.body.addWidget(self.notice)
        self.answer.keep_still()

        self.sources.still.connect(self._ask_still)
        self.sources.frame.connect(self._ask_frame)
        self.sources.emptied.connect(self._empty)
        self.sources.example.clicked.connect(self._show_example)
        self.heat.toggled.connect(self.sources.offer)
        self.ink.clicked.connect(self._change_ink)
        self.correction.chosen.connect(self._correct)
        self._stream.arrived.connect(self._show)
        self._stream.failed.connect(self.answer.show_problem)
        self._editing.refused.connect(lambda why: self.notice.show_message(why, "warning"))
        document.changed.connect(self._offer_classes)
        document.weights_changed.connect(self.notice.clear)  # it asks for training
        self.sources.reset()

    @property
    def _encoding(self) -> ImageEncoding:
        assert self._predictor and isinstance(self._predictor.model.encoding, ImageEncoding)
        return self._predictor.model.encoding

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        self._prepared = prepared
        self.sources.example.setEnabled(prepared is not None)
        if self._predictor and self._predictor.model is model and not self._fresh:
            return
        self._predictor = _Predictor(model)
        encoding, sources = self._encoding, self.sources
        self.notice.clear()
        sources.use_levels(encoding.levels)
        self.ink.setChecked(encoding.ink)
        self.ink.setVisible(encoding.ink or not encoding.colour)
        self._offer_classes()
        self._sees.caption.setText(f"What the network sees: {encoding.size} × {encoding.size}")
        for screen in (sources.camera, sources.video):
            screen.show_box(encoding.box)
        if self._fresh and self.document.camera is not None:
            sources.turn_to(sources.camera)
        elif self._fresh and encoding.ink:
            sources.turn_to(sources.pad)
        else:
            self._empty()
            sources.offer()
        self._fresh = False

    def reset(self) -> None:
        predictor, self._fresh = self._predictor, True
        self.sources.reset()
        # The new project's model may have been shown already.
        if predictor and predictor.model is self.document.project.model:
            self.show_model(predictor.model, self._prepared)

    def take(self, path: Path) -> bool:
        return self.sources.take(path)

    def _offer_classes(self) -> None:
        found = source_of(self.document)
        self.correction.show_classes(
            found[0].classes(found[1]) if found and not found[0].no_target else ()
        )

    def _ask(self, predict: Callable[..., Prediction], *given: object) -> None:
        self._stream.offer(partial(predict, self._predictor, *given, self.heat.isChecked()))

    def _ask_still(self, picture: Still) -> None:
        if self._predictor:
            self._ask(_Predictor.still, picture)

    def _ask_frame(self, image: QImage) -> None:
        if self._predictor and not (self.document.training and monotonic() < self._due):
            self._due = monotonic() + _SECONDS_APART
            self._ask(_Predictor.frame, image, self._stretch)

    def _empty(self) -> None:
        self._stream.forget()
        self._stretch += 1
        self.prediction = None
        self.sees.show_image(None)
        self.answer.show_nothing("The answer shows here as soon as there is a picture.")
        self.correction.setEnabled(False)

    def _show(self, prediction: Prediction) -> None:
        self.prediction, frame = prediction, prediction.frame
        if frame.heat is None:
            self.sees.show_pixels(frame.pixels)
        else:
            self.sees.show_image(heated(frame.pixels, frame.heat))
        self.answer.show_answers(frame.answers, (), {})
        self.correction.setEnabled(True)
        self.document.example = self._encoding.read([prediction.given])
        self.answered.emit()

    def _change_ink(self, ink: bool) -> None:
        """It becomes part of the model, so that every other road gives the same answers."""
        project = self.document.project
        assert project.checkpoint is not None
        model = project.checkpoint.model
        model = replace(model, encoding=model.encoding.changed(ink=ink))
        checkpoint = replace(project.checkpoint, model=model)
        self.document.edit("Change handwriting", replace(project, checkpoint=checkpoint))

    def _show_example(self) -> None:
        assert self._prepared and isinstance(self._prepared.raw, Pictures)
        picture = self._prepared.raw.items[int(random.choice(self._prepared.parts.fairest[1]))]
        self.sources.show_picture(lambda: picture)

    def _correct(self, label: str) -> None:
        if (prediction := self.prediction) is None:
            return
        blob = keep(prediction.given, exact=not prediction.live)
        if not self._editing.add_pictures(label, [blob], to_learn=True):
            return
        added = f"Added to “{label}”."
        if self.document.project.current_run:
            self.notice.show_message(added, "info", {"Train": self.train_requested.emit})
        else:
            # It came trained, perhaps on far more pictures than the project holds.
            cost = "Train would forget all that this network knows, and learn only what is in Data."
            self.notice.show_message(f"{added} {cost}", "warning")
