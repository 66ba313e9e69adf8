"""What the selected layer makes of the current example, such as a convolution's feature maps.

A layer takes part by giving out pictures, or by naming a stack of them "maps" in `Calls.shown`.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from math import ceil, sqrt
from operator import is_

import numpy as np
from PySide6.QtWidgets import QWidget

from nnsim.data.dataset import Prepared, Raw
from nnsim.engine.layers.conv import tiles
from nnsim.engine.probe import Probe
from nnsim.gui.document import Document
from nnsim.gui.editor.figures import WeightPicture
from nnsim.gui.editor.node_text import scaled
from nnsim.gui.editor.steps import StepPictures, Steps
from nnsim.gui.latest_job import LatestJob
from nnsim.gui.widgets.basic import ElidedLabel, count_of
from nnsim.gui.widgets.boxes import vbox
from nnsim.progress import OnProgress
from nnsim.project.model import Model
from nnsim.tensors import Array

_MOST_MAPS = 32


def _look(
    probe_of: Callable[[Model], Probe],
    model: Model,
    prepared: Prepared | None,
    example: int | Raw,
    id: str,
    on_progress: OnProgress,
) -> Array | Steps | None:
    """The node's feature maps or, if it has none, its values at each step."""
    if not isinstance(example, int):
        examples, row = model.encoding.encode(example).examples, 0
    elif prepared and prepared.encoding.specs == model.encoding.specs:
        examples, row = prepared.encoded.examples, min(example, len(prepared.encoded.examples) - 1)
    else:
        return None
    probe = probe_of(model)
    probe.show(examples, row)
    maps = probe.maps(id)
    return probe.steps(id) or None if maps is None else maps


class ActivationsView(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._latest = LatestJob(document.jobs, lambda _: self.hide())
        self._probe_of = lru_cache(1)(lambda model: Probe(model.network))
        self._asked: tuple[object, ...] = ()
        self.caption = ElidedLabel()
        self.picture = WeightPicture("Feature maps", 116)
        self.steps = StepPictures()
        vbox(self.caption, self.picture, self.steps, on=self, margins=0, spacing=6)
        self.hide()

    def show_node(self, node: str | None) -> None:
        document = self._document
        model, prepared, example = document.project.model, document.prepared, document.example
        wanted = (model, prepared, example, node)
        if self._asked[3:] == (node,) and all(map(is_, wanted[:3], self._asked)):
            return
        self._asked = wanted
        # One number a neuron is no picture, and tables' networks have nothing else.
        shaped = model and any(len(spec.shape) > 1 for spec in model.resolved.specs.values())
        if model is None or node is None or not shaped:
            self._latest.cancel()
            self.hide()
        else:
            work = partial(_look, self._probe_of, model, prepared, example, node)
            self._latest.start(work, self._show)

    def _show(self, seen: Array | Steps | None) -> None:
        self.setVisible(seen is not None)
        self.steps.setVisible(isinstance(seen, dict))
        self.picture.setVisible(not isinstance(seen, dict))
        example = self._document.example
        which = f"example {example + 1:,}" if isinstance(example, int) else "what you tried"
        if isinstance(seen, dict):
            self.caption.setText(f"{count_of(len(next(iter(seen.values()))), 'step')} of {which}")
            self.steps.show_steps(seen)
        elif seen is not None:
            self._show_maps(seen, which)

    def _show_maps(self, maps: Array, which: str) -> None:
        count = maps.shape[-1]
        some = f"{_MOST_MAPS} of {count}" if count > _MOST_MAPS else str(count)
        self.caption.setText(f"{some} map{'s' * (count > 1)} of {which}")
        stack = np.moveaxis(maps, -1, 0)[:_MOST_MAPS]
        # Empty places round the grid up to twice as wide as high, so that it fills the room.
        spare = 2 * ceil(sqrt(len(stack) / 2)) ** 2 - len(stack) if count > 4 else 0
        stack = np.pad(stack, ((0, spare), (0, 0), (0, 0)), constant_values=np.nan)
        self.picture.show_sample(scaled(tiles(stack)), tiled=True)
