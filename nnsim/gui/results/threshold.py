"""The slider for the threshold of a target with two classes, or with tags."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from nnsim.data.targets import ClassTarget, TagsTarget, threshold_in_words
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import ElidedLabel, label, plain_tooltip
from nnsim.gui.widgets.boxes import hbox, vbox

_ADVICE = (
    "Lower raises recall: it finds more of this class. Higher raises fewer false alarms. Later "
    "runs keep it. Choose it on the validation part, so that the test stays fair."
)


class Threshold(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._name = ""
        self._gesture = 0
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, 99)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName("Threshold, in percent")
        self.slider.setToolTip(plain_tooltip(_ADVICE))
        self.slider.valueChanged.connect(self._edit)
        self.slider.sliderPressed.connect(self._next_gesture)
        self.slider.sliderReleased.connect(self._next_gesture)
        self.meaning = ElidedLabel(role="muted")

        row = hbox(label("Threshold"), (self.slider, 1), spacing=10)
        vbox(row, self.meaning, on=self, spacing=2, margins=0)

    def show_target(self, target: ClassTarget | TagsTarget) -> None:
        self._name = target.name
        self.meaning.setText(threshold_in_words(target))
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(target.threshold * 100))

    def _next_gesture(self) -> None:
        self._gesture += 1

    def _edit(self, percent: int) -> None:
        project = self._document.project.with_threshold(self._name, percent / 100)
        self._document.edit("Change threshold", project, f"threshold {self._name} {self._gesture}")
