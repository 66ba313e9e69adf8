"""What the selected layer makes of the current example, such as a convolution's feature maps.

A layer takes part by giving out pictures, or by naming a stack of them "maps" in `Calls.shown`.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from math import ceil, sqrt
from operator import is_

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from nnsim.data.dataset import Prepared, Raw
from nnsim.engine.layers.conv import tiles
from nnsim.engine.probe import Probe
from nnsim.examples import Array
from nnsim.gui.document import Document
from nnsim.gui.editor.faces import scaled
from nnsim.gui.editor.figures import WeightPicture
from nnsim.gui.latest import Latest
from nnsim.gui.widgets import ElidedLabel
from nnsim.progress import OnProgress
from nnsim.project.model import Model

_MOST_MAPS = 32


def _maps(
    probe_of: Callable[[Model], Probe],
    model: Model,
    prepared: Prepared | None,
    example: int | Raw,
    id: str,
    on_progress: OnProgress,
) -> Array | None:
    if not isinstance(example, int):
        examples, row = model.encoding.encode(example).examples, 0
    elif prepared and prepared.encoding.forms == model.encoding.forms:
        examples, row = prepared.encoded.examples, min(example, len(prepared.raw) - 1)
    else:
        return None
    probe = probe_of(model)
    probe.show(examples, row)
    return probe.maps(id)


class Activity(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._latest = Latest(document.jobs, lambda _: self.hide())
        self._probe_of = lru_cache(1)(lambda model: Probe(model.network))
        self._asked: tuple[object, ...] = ()
        self.caption = ElidedLabel()
        self.picture = WeightPicture("Feature maps", 116)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addWidget(self.caption)
        column.addWidget(self.picture)
        self.hide()

    def show_node(self, node: str | None) -> None:
        document = self._document
        model, prepared, example = document.project.model, document.prepared, document.example
        wanted = (model, prepared, example, node)
        if self._asked[3:] == (node,) and all(map(is_, wanted[:3], self._asked)):
            return
        self._asked = wanted
        # One number a neuron is no picture, and tables' networks have nothing else.
        shaped = model and any(len(form.shape) > 1 for form in model.layout.forms.values())
        if model is None or node is None or not shaped:
            self._latest.cancel()
            self.hide()
        else:
            work = partial(_maps, self._probe_of, model, prepared, example, node)
            self._latest.start(work, self._show)

    def _show(self, maps: Array | None) -> None:
        self.setVisible(maps is not None)
        if maps is None:
            return
        count, example = maps.shape[-1], self._document.example
        some = f"{_MOST_MAPS} of {count}" if count > _MOST_MAPS else str(count)
        which = f"example {example + 1:,}" if isinstance(example, int) else "what you tried"
        self.caption.setText(f"{some} map{'s' * (count > 1)} of {which}")
        stack = np.moveaxis(maps, -1, 0)[:_MOST_MAPS]
        # Empty places round the grid up to twice as wide as high, so that it fills the room.
        spare = 2 * ceil(sqrt(len(stack) / 2)) ** 2 - len(stack) if count > 4 else 0
        stack = np.pad(stack, ((0, spare), (0, 0), (0, 0)), constant_values=np.nan)
        self.picture.show_sample(scaled(tiles(stack)), tiled=True)
