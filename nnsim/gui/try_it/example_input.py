"""How the user gives the model one example, whatever its kind."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Raw


class ExampleInput(QWidget):
    """`edited` tells only of the user's own changes."""

    edited = Signal()

    def show_encoding(self, encoding: Any) -> None:
        """Suit another model, and keep what was entered."""
        raise NotImplementedError

    def raw(self) -> Raw:
        """The example. Raises `NnsimError` while what is entered is not one."""
        raise NotImplementedError

    def fill(self, raw: Any, row: int) -> None:
        """Take one example of the data."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget what was entered."""
        raise NotImplementedError
