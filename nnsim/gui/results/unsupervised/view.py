"""The Results tab where the data has no target. It follows the weights during training too."""

from pkgutil import resolve_name

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from nnsim.engine.network import Network, Weights
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.document import Document
from nnsim.gui.latest_job import JobStream
from nnsim.gui.results.model_view import EmptyReason, ModelView, data_absence, model_absence
from nnsim.gui.results.unsupervised.page import Page
from nnsim.gui.shell import theme
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.redraw_throttle import RedrawThrottle
from nnsim.project.inference.reconstruction import group_grid

_GROUPS = "nnsim.gui.results.unsupervised.groups:GroupsPage"
_AUTOENCODER = "nnsim.gui.results.unsupervised.autoencoder:AutoencoderPage"


class UnsupervisedResults(ModelView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "results")
        self._made: dict[str, Page] = {}
        self.stack = QStackedWidget()
        vbox(self.stack, on=self.contents, margins=(12, 8, 12, 12))
        self._stream = JobStream(document.jobs, self)
        self._asked: object = None  # the page and the data that results are on their way for
        self._waiting: EmptyReason | None = None
        self._stream.arrived.connect(self._show)
        self._stream.failed.connect(self._fail)
        RedrawThrottle(document, self).due.connect(self.refresh)
        theme.on_change(self.refresh)

    def follow(self) -> EmptyReason | None:
        document, project = self.document, self.document.project
        resolved, prepared, weights = document.resolved, document.prepared, document.weights
        live = document.training and not resolved.fault
        absence = data_absence(document)
        if not live:
            absence = absence or model_absence(document, "watch what it makes of the data")
            if not absence and prepared and not project.learnt_from(prepared):
                absence = EmptyReason("The data changed after training", "Train it again.", True)
        if absence or prepared is None or not resolved.data.mirrored:
            self._stream.forget()
            self._asked = None
            return absence
        general = _GROUPS if group_grid(resolved) else _AUTOENCODER
        name = views_of(prepared.dataset.kind).unsupervised_page or general
        if name not in self._made:
            self._made[name] = resolve_name(name)()
            self.stack.addWidget(self._made[name])
        page = self._made[name]
        self.stack.setCurrentWidget(page)
        if self._asked != (page, prepared):
            self._stream.forget()
            self._asked = page, prepared
            self._waiting = EmptyReason("Working out the results…", "")
        # A pause puts its weights into the project, and leaves time to describe them.
        busy = live and not _same(weights, project.weights)
        fair = None if live else project.model_for(prepared.parts, prepared.parts.fairest[0])

        def work() -> tuple[Page, object]:
            network = Network(resolved, weights)
            judged = Network(resolved, fair.weights) if fair else network
            return page, page.work_out(network, prepared, busy, judged)

        self._stream.offer(work)
        return self._waiting

    def _show(self, result: tuple[Page, object]) -> None:
        result[0].show_found(result[1])
        self._waiting = None
        self._pages.setCurrentWidget(self.contents)

    def _fail(self, problem: str) -> None:
        self._waiting = EmptyReason("The results could not be worked out", problem)
        self.empty.show_text(self._waiting.title, problem)
        self._pages.setCurrentWidget(self.empty)


def _same(one: Weights, other: Weights) -> bool:
    return all(
        np.array_equal(array, other.get(id, {}).get(name, ()))
        for id, arrays in one.items()
        for name, array in arrays.items()
    )
