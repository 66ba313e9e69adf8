"""One example, answered as it is entered."""

import random
from functools import partial

from nnsim.data.dataset import Prepared
from nnsim.data.targets import Answers
from nnsim.errors import NnsimError
from nnsim.gui.document import Document
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.try_it.example_input import ExampleInput
from nnsim.gui.try_it.panel import TryPanel
from nnsim.gui.widgets.basic import ElidedLabel, button, label
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.project.evaluation.evaluate import usual_errors
from nnsim.project.model import Model


class SingleExamplePanel(TryPanel):
    form_class: type[ExampleInput]
    invitation = "Change a value and the answer follows."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._model: Model | None = None
        self._prepared: Prepared | None = None
        self._row: int | None = None  # the example of the data that is entered, until it is edited
        self._untouched = True  # nothing was entered since the project opened
        self.form = self.form_class()
        self.form.edited.connect(self._edited)
        self._latest = LatestJob(document.jobs, self.answer.show_problem)

        self.origin = ElidedLabel(role="muted")
        self.example_button = button("Fill from an example", "shuffle")
        self.reset_button = button("Reset", "reset")
        self.example_button.clicked.connect(self._fill)
        self.reset_button.clicked.connect(self._clear)
        top = hbox(
            label("Inputs", "heading"), (self.origin, 1), self.example_button, self.reset_button
        )
        add(self.inputs.body, top, (self.form, 1))

    def show_model(self, model: Model, prepared: Prepared | None) -> None:
        if prepared is not self._prepared:
            self._row = None
        self._model, self._prepared = model, prepared
        self.form.show_encoding(model.encoding)
        self.example_button.setEnabled(prepared is not None)
        away = "" if prepared else "This needs the data that the network was trained on."
        self.example_button.setToolTip(away)
        self._ask()

    def reset(self) -> None:
        self._clear()
        self._untouched = True

    def _clear(self) -> None:
        self.form.reset()
        if self._model is not None:
            self._edited()

    def _fill(self) -> None:
        assert self._prepared is not None
        rows = self._prepared.parts.fairest[1]
        others, self._untouched = rows[rows != self._row], False
        self._row = int(random.choice(others if len(others) else rows))
        self.form.fill(self._prepared.raw, self._row)
        self._ask()

    def _edited(self) -> None:
        self._row, self._untouched = None, False
        self._ask()

    def _ask(self) -> None:
        assert self._model is not None
        truths, origin = [], self.invitation
        if self._prepared is not None and self._row is not None:
            truths = [truth[self._row] for truth in self._prepared.truths]
            part, checkpoint = self._prepared.parts.fairest[0], self.document.project.checkpoint
            was_refitted = checkpoint is not None and checkpoint.before_refit is not None
            refitted = was_refitted and self._prepared.parts.is_refit(part)
            origin = f"An example from the {part} part{', which was learnt too' * refitted}."
        self.origin.setText(origin)

        def arrive(found: Answers) -> None:
            # Each input's typical value can add up to an example like none, which is a poor start.
            if self._untouched and found.unfamiliar[0] and self._prepared is not None:
                self._fill()
            else:
                self.answer.show_answers(found, truths, usual_errors(self.document.project))

        try:
            work = partial(self._model.answer, self.form.raw())
        except NnsimError as error:
            self._latest.cancel()
            self.answer.show_problem(str(error))
        else:
            self._latest.start(work, arrive)
