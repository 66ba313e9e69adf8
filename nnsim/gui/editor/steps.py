"""What goes on inside a layer along a sequence: a picture for its state, and one for each gate."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from nnsim.gui.editor.figures import WeightPicture
from nnsim.gui.editor.node_text import scaled
from nnsim.gui.widgets.basic import ElidedLabel
from nnsim.gui.widgets.boxes import vbox
from nnsim.tensors import Array

Steps = dict[str, Array]  # each (steps, units)
_MOST_UNITS = 16  # so that each has a couple of pixels


class StepPictures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: dict[str, WeightPicture] = {}
        self._cells: list[QWidget] = []
        self.key = ElidedLabel(role="muted")
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        vbox(self._grid, self.key, on=self, margins=0, spacing=4)

    def show_steps(self, steps: Steps) -> None:
        if list(steps) != list(self.pictures):
            self._arrange(list(steps))
        for name, values in steps.items():
            # Gates keep their own scale, on which full colour is wide open.
            rows = np.nan_to_num(values.T[:_MOST_UNITS]) if len(values) else np.zeros((1, 1))
            sample = rows if np.abs(rows).max() <= 1 else scaled(rows)
            self.pictures[name].show_sample(sample, tiled=False)
        units = next(iter(steps.values())).shape[1]
        some = f"{_MOST_UNITS} of {units} units" if units > _MOST_UNITS else "units"
        self.key.setText(f"Steps across, {some} down")

    def _arrange(self, names: list[str]) -> None:
        """In pairs. With an odd number, the first has a line to itself."""
        for cell in self._cells:
            cell.hide()
            cell.deleteLater()
        self.pictures, self._cells, alone = {}, [], len(names) % 2
        for place, name in enumerate(names):
            self.pictures[name] = WeightPicture(f"The {name} at each step", 32)
            cell, caption = QWidget(), ElidedLabel(name.capitalize(), "muted")
            vbox(caption, self.pictures[name], on=cell, margins=0, spacing=1)
            self._cells.append(cell)
            if alone and not place:
                self._grid.addWidget(cell, 0, 0, 1, 2)
            else:
                self._grid.addWidget(cell, *divmod(place + alone, 2))
        for side in range(2):
            self._grid.setColumnStretch(side, 1)
