"""The project's notes: what to try, for a sample; anything, for its author."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import ElidedLabel, button
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.project.storage.samples import Sample, course


class Notes(QFrame):
    sample_chosen = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setMinimumWidth(200)
        self._document = document
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("Notes")
        self.text.setProperty("role", "plain")
        self.text.setPlaceholderText("Write what this project is for. Notes are saved with it.")
        self.heading, self.next = ElidedLabel(role="heading"), button("Next lesson")
        self._next: Sample | None = None
        top = hbox((self.heading, 1), self.next, margins=(4, 0, 6, 0))
        vbox(top, self.text, on=self, margins=(8, 8, 4, 8))
        self.text.textChanged.connect(self._edit)
        self.next.clicked.connect(lambda: self.sample_chosen.emit(self._next))
        document.changed.connect(self._follow)
        document.opened.connect(self._start_afresh)
        self._start_afresh()

    def show_sample(self, sample: Sample) -> None:
        """A lesson says where in the course it is, and leads on to the next."""
        lessons = course()
        if sample in lessons:
            number = lessons.index(sample) + 1
            self.heading.setText(f"Lesson {number} of {len(lessons)}")
            if number < len(lessons):
                self._next = lessons[number]
                self.next.setToolTip(f"{self._next.card.title}. {self._next.card.summary}")
                self.next.show()

    def _start_afresh(self) -> None:
        self.heading.setText("Notes")
        self.next.hide()

    def _follow(self) -> None:
        if self._document.project.notes != self.text.toPlainText():
            self.text.blockSignals(True)
            self.text.setPlainText(self._document.project.notes)
            self.text.blockSignals(False)

    def _edit(self) -> None:
        project = self._document.project.with_notes(self.text.toPlainText())
        self._document.edit("Edit the notes", project, merge="notes")
