"""Choosing the inputs and outputs of a network that is built by hand."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from nnsim.engine.activations import ACTIVATIONS, Name
from nnsim.errors import NnsimError
from nnsim.gui.neurons.geometry import MOST_CIRCLES
from nnsim.gui.widgets.basic import button, label
from nnsim.gui.widgets.boxes import STRETCH, hbox, vbox
from nnsim.gui.widgets.fields import ChoiceField
from nnsim.project.project import Project
from nnsim.project.teaching.weight_editing import new_network

_ACTIVATIONS: tuple[Name, ...] = ("step", "sigmoid", "tanh", "relu", "linear")
_ABOUT = "Name the inputs and outputs, with commas between. You then set each weight yourself."


class BuildDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Build a network by hand")
        self.setMinimumWidth(420)
        self.project: Project | None = None
        self.inputs, self.outputs = QLineEdit("x1, x2"), QLineEdit("y")
        self.hidden = QSpinBox(maximum=MOST_CIRCLES)
        self.hidden.setSpecialValueText("None")
        self.activation = ChoiceField({n: ACTIVATIONS[n].title for n in _ACTIVATIONS}, None)
        self.activation.setAccessibleName("Activation")
        self.problem = label(role="error", wrap=True)
        self.build, cancel = button("Build", primary=True), button("Cancel")
        self.build.setDefault(True)
        self.build.clicked.connect(self._build)
        cancel.clicked.connect(self.reject)

        form = QFormLayout()
        form.addRow("&Inputs", self.inputs)
        form.addRow("&Outputs", self.outputs)
        form.addRow("&Hidden neurons", self.hidden)
        form.addRow("&Activation", self.activation)
        about = label(_ABOUT, "muted", wrap=True)
        buttons = hbox(STRETCH, cancel, self.build)
        vbox(about, form, self.problem, buttons, on=self, margins=16, spacing=10)

    def _build(self) -> None:
        activation = _ACTIVATIONS[self.activation.currentIndex()]
        names = _names(self.inputs), _names(self.outputs)
        try:
            self.project = new_network(*names, self.hidden.value(), activation)
        except NnsimError as error:
            self.problem.setText(str(error))
        else:
            self.accept()


def _names(field: QLineEdit) -> list[str]:
    return [" ".join(name.split()) for name in field.text().split(",") if name.strip()]
