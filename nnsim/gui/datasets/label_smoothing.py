"""The control for how classes are coded, and how sure a network is taught to be of them."""

from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.targets import ClassTarget, plain_number
from nnsim.gui.document import Document
from nnsim.gui.widgets.basic import Fold, label
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.settings_form import SettingsForm


def explanations(prepared: Prepared | None) -> dict[str, str]:
    """For each target whose labels are smoothed: why its numbers are not 1 and 0."""
    found = {}
    for target in prepared.encoding.targets if prepared else ():
        if isinstance(target, ClassTarget) and target.softening:
            floor = target.floor
            yes, no = (plain_number(each, 3) for each in (1 - target.softening + floor, floor))
            found[target.name] = (
                f"Classes are taught as {yes} and {no} instead of 1 and 0, so that the network "
                "cannot grow overconfident. For 1 and 0, set Label smoothing to 0 in Data."
            )
    return found


class LabelSmoothingControl(Fold):
    FIELDS = ("coding", "softening")

    def __init__(self, document: Document) -> None:
        super().__init__(contents := QWidget(), "Class targets")
        names = {"one-per-class": "One-hot", "binary": "Binary code"}
        self.form = SettingsForm(self.FIELDS, names=names)
        self.form.edited.connect(partial(document.edit_dataset, "Change the class targets"))
        self.words = label(role="muted", wrap=True)
        vbox(self.form, self.words, on=contents, margins=0)

    def show_dataset(self, dataset: Dataset, prepared: Prepared | None) -> None:
        self.form.show_settings(dataset)
        if prepared is not None:
            self.setVisible(any(isinstance(t, ClassTarget) for t in prepared.encoding.targets))
            plain = "Classes are taught as 1 and 0."
            if dataset.softening:
                plain += " So few examples are never smoothed."
            self.words.setText(next(iter(explanations(prepared).values()), plain))
