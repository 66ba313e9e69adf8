"""The model's answer for one example."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnsim.data.targets import (
    UNNAMED,
    Answer,
    Answers,
    ClassTarget,
    NumberTarget,
    TagsTarget,
    Target,
    plain_number,
)
from nnsim.gui.results.bars import ProbabilityBars, decimals_for
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, label
from nnsim.gui.widgets.boxes import STRETCH, add, vbox
from nnsim.gui.widgets.controls import scrolling
from nnsim.tensors import Array


def _firing(target: ClassTarget, fired: Array) -> list[str]:
    """What to say where one example's independent outputs do not simply name its class."""
    (named,) = target.classes_named(fired)
    if target.binary:
        code = "".join(str(int(bit)) for bit in fired[0])
        doubt = "" if named else ", which no class has. This is the nearest"
        return [f"The outputs spell {code}{doubt}."]
    if named > 1:
        names = ", ".join(target.texts(np.flatnonzero(fired[0])))
        return [f"Several outputs fire: {names}. The answer is a guess among them."]
    return [] if named else ["No output fires, so the answer is only a guess."]


def _spelt(target: Target, value: Array) -> str:
    return target.texts(np.array([value]))[0] or "no tags" * isinstance(target, TagsTarget)


def rounded(values: Array, mae: float | None) -> Array:
    """To the mean absolute error's second digit, or to whole numbers: more would mean nothing."""
    return values.round(decimals_for(10 * mae)) if mae else values


class TargetAnswer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = ElidedLabel(role="muted")
        self.value = ElidedLabel(role="figure")
        self.remark = label(role="muted", wrap=True)
        self.bars = ProbabilityBars()
        vbox(self.name, self.value, self.remark, 6, self.bars, on=self, spacing=2, margins=0)

    def show_answer(
        self, answer: Answer, truth: Array | None, mae: float | None, familiar: bool = True
    ) -> None:
        target, values = answer.target, rounded(answer.values[:1], mae)
        if skewed := isinstance(target, NumberTarget) and target.shift is not None:
            values = np.array([float(f"{answer.values[0]:.3g}")])  # its errors go with its size
        value = values[0]
        self.name.setText(target.name)
        self.name.setVisible(target.name != UNNAMED)  # which would say nothing
        self.value.setText(_spelt(target, value))
        self.value.setAccessibleName(f"Answer for {target.name}: {self.value.text()}")
        remarks = []
        if truth is not None:
            if isinstance(target, NumberTarget):
                outcome = f"an error of {plain_number(abs(truth - value), 3)}"
            else:
                outcome = "right" if np.all(truth == value) else "wrong"
            remarks.append(f"The true answer is {_spelt(target, truth)}: {outcome}.")
        # The test says nothing of an input that is unlike all its examples.
        if mae is not None and familiar:
            error = plain_number(mae, 3) + ", and less for small answers" * skewed
            remarks.append(f"On the test part, the mean absolute error is {error}.")
        self.bars.setVisible(answer.probs is not None)
        if isinstance(target, ClassTarget) and answer.probs is not None:
            self.bars.show_probs(target.classes, answer.probs[0], [int(value)])
            if answer.fired is not None:
                remarks += _firing(target, answer.fired[:1])
            if target.threshold != 0.5:
                remarks.append(f"The threshold for {target.classes[1]} is {target.threshold:.0%}.")
        elif isinstance(target, TagsTarget) and answer.probs is not None:
            self.bars.show_probs(target.tags, answer.probs[0], np.flatnonzero(value).tolist())
            remarks.append(f"Each tag is given from a probability of {target.threshold:.0%}.")
            if value.any() and answer.probs[0].max() < target.threshold:
                remarks.append("None reaches it, so this is the likeliest.")
        self.remark.setText("\n".join(remarks))
        self.remark.setVisible(bool(remarks))


class AnswerCard(Card):
    def __init__(self) -> None:
        super().__init__("Answer")
        self.banner = Banner(closable=False)
        self.invitation = label(role="muted", wrap=True)
        self.each: list[TargetAnswer] = []
        self._holder = QWidget()
        self._column = vbox(STRETCH, on=self._holder, spacing=10, margins=0)
        scroll = scrolling(self._holder)
        scroll.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that keys can scroll it
        scroll.setAccessibleName("Answers")
        add(self.body, self.banner, self.invitation)
        self.invitation.hide()
        self.body.addWidget(scroll, 1)

    def show_answers(
        self, answers: Answers, truths: Sequence[Array], usual_errors: Mapping[str, float]
    ) -> None:
        """For the first example. `truths` has one for each target, or none if they are unknown."""
        while len(self.each) > len(answers.each):
            self.each.pop().deleteLater()
        while len(self.each) < len(answers.each):
            self.each.append(TargetAnswer())
            self._column.insertWidget(len(self.each) - 1, self.each[-1])
        why = answers.unfamiliar[0]
        for place, answer in enumerate(answers.each):
            truth = truths[place] if truths else None
            mae = usual_errors.get(answer.target.name)
            self.each[place].show_answer(answer, truth, mae, familiar=not why)
        words = why and f"{why} Treat the answer as a guess."
        if words != self.banner.text():  # restyling it for every frame would be slow
            self.banner.show_message(words, "warning")
        self.invitation.hide()
        self._holder.show()

    def keep_still(self) -> None:
        """For live answers: a warning that comes and goes must not move them about."""
        self.body.removeWidget(self.banner)
        self.body.addWidget(self.banner)

    def show_nothing(self, invitation: str) -> None:
        self.show_problem("")
        self.invitation.setText(invitation)
        self.invitation.show()

    def show_problem(self, problem: str) -> None:
        """In place of the answer, which would be for an input that is no longer there."""
        self._holder.hide()
        self.invitation.hide()
        self.banner.show_message(problem, "error")
