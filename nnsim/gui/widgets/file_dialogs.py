"""Makes what is typed into Qt's own file dialog count, wherever such a dialog is opened.

As a full path is typed, Qt selects each folder on the way, and may leave one selected. Enter then
takes that folder in place of the typed path.
"""

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QWidget


class TypedPaths(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    @Slot()
    def _follow(self) -> None:
        field = QApplication.focusWidget()
        if isinstance(field, QLineEdit) and field.objectName() == "fileNameEdit":
            field.textEdited.connect(self._forget_selection, Qt.ConnectionType.UniqueConnection)

    @Slot()
    def _forget_selection(self) -> None:
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog) and (files := dialog.findChild(QListView, "listView")):
            files.clearSelection()
