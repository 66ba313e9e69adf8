"""The slider for the threshold of a target with two classes, or with tags."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from nnsim.data.targets import ClassTarget, TagsTarget, threshold_in_words
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import ElidedLabel, label, plain_tooltip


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
        self.slider.setToolTip(
            plain_tooltip(
                "Lower finds more of this class; higher raises fewer false alarms. Later runs "
                "keep it. Choose it on the validation part, so that the test stays fair."
            )
        )
        self.slider.valueChanged.connect(self._edit)
        self.slider.sliderPressed.connect(self._next_gesture)
        self.slider.sliderReleased.connect(self._next_gesture)
        self.meaning = ElidedLabel(role="muted")

        row = QHBoxLayout()
        row.setSpacing(10)
        row.addWidget(label("Threshold"))
        row.addWidget(self.slider, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(row)
        column.addWidget(self.meaning)

    def show_target(self, target: ClassTarget | TagsTarget) -> None:
        self._name = target.name
        self.meaning.setText(threshold_in_words(target))
        self.slider.blockSignals(True)
        self.slider.setValue(round(target.threshold * 100))
        self.slider.blockSignals(False)

    def _next_gesture(self) -> None:
        self._gesture += 1

    def _edit(self, percent: int) -> None:
        project = self._document.project.with_threshold(self._name, percent / 100)
        self._document.edit("Change threshold", project, f"threshold {self._name} {self._gesture}")
