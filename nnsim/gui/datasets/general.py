"""The Data panel and the listing for a kind of dataset that brings none of its own."""

from functools import partial

import numpy as np

from nnsim.data.dataset import Encoding, Prepared, Raw
from nnsim.gui.datasets.label_smoothing import LabelSmoothingControl
from nnsim.gui.datasets.panel import Panel
from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.document import Document
from nnsim.gui.results.examples import ExampleList, Listing
from nnsim.gui.widgets.basic import Banner, ElidedLabel, count_of, first_few
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.cells_model import Cell
from nnsim.gui.widgets.settings_form import SettingsForm


def listing(raw: Raw, encoding: Encoding) -> Listing:
    files = encoding.files(raw)
    return Listing(lambda row: f"{row + 1:,}", {"File": files.__getitem__} if files else {})


def _part_and_targets(prepared: Prepared) -> dict[str, Cell]:
    def true_answer(index: int, row: int) -> str:
        truth = prepared.truths[index][[row]]
        return "" if np.isnan(truth).all() else prepared.encoding.targets[index].texts(truth)[0]

    cells: dict[str, Cell] = {"Part": lambda row: prepared.parts.of(row) or "left out"}
    targets = enumerate(prepared.encoding.targets)
    return cells | {target.name: partial(true_answer, index) for index, target in targets}


class GeneralPanel(Panel):
    """The examples, beside the dataset's settings and its split."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.total, self.notice = ElidedLabel(role="heading"), Banner(closable=False)
        self.examples, self.split = ExampleList("Examples"), SplitControl(document)
        self.smoothing = LabelSmoothingControl(document)
        self.form = SettingsForm(hide=LabelSmoothingControl.FIELDS)
        main = vbox(self.total, self.notice, (self.examples, 1), margins=(0, 0, 0, 8))
        self.set_side_by_side(main, [self.form, self.split, self.smoothing])
        self.setFocusProxy(self.examples)
        self.form.edited.connect(partial(document.edit_dataset, "Change the data settings"))

    def follow(self) -> bool:
        dataset, loaded = self.document.project.dataset, self.document.loaded
        if dataset is None or loaded.raw is None or type(loaded.dataset) is not type(dataset):
            return False
        raw, prepared = loaded.raw, loaded.prepared
        self.form.show_settings(dataset)
        self.split.show_split(dataset.split, prepared.parts if prepared else None)
        self.split.offer(dataset, raw)
        self.smoothing.show_dataset(dataset, prepared)
        self.total.setText(count_of(len(raw), "example"))
        remarks = first_few([*(prepared.remarks if prepared else ()), *raw.doubts, *raw.skipped])
        self.notice.show_message(loaded.problem or remarks, "info" if prepared else "warning")
        self.examples.setVisible(prepared is not None)
        if prepared is not None:
            rows, added = np.arange(len(prepared.raw)), _part_and_targets(prepared)
            self.examples.show_examples(prepared.encoding, prepared.raw, rows, added)
        return True
