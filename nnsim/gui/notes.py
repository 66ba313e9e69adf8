"""The project's notes: what to try, for a sample; anything, for its author."""

from PySide6.QtWidgets import QFrame, QPlainTextEdit, QVBoxLayout

from nnsim.gui.document import Document
from nnsim.gui.widgets import label


class Notes(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setMinimumWidth(200)
        self._document = document
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("Notes")
        self.text.setProperty("role", "plain")
        self.text.setPlaceholderText("Write what this project is for. Notes are saved with it.")
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 12, 4, 8)
        column.addWidget(label("Notes", "heading"))
        column.addWidget(self.text)
        self.text.textChanged.connect(self._edit)
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._document.project.notes != self.text.toPlainText():
            self.text.blockSignals(True)
            self.text.setPlainText(self._document.project.notes)
            self.text.blockSignals(False)

    def _edit(self) -> None:
        project = self._document.project.with_notes(self.text.toPlainText())
        self._document.edit("Edit the notes", project, merge="notes")
