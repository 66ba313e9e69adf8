"""Looking into the document's network on a job's thread, so that no size of it holds the window."""

from dataclasses import dataclass
from functools import lru_cache

from nnsim.data.dataset import Encoding, Prepared, Raw
from nnsim.engine.layout import Layout
from nnsim.engine.network import Weights, missing
from nnsim.errors import NnsimError
from nnsim.examples import Array
from nnsim.project.by_hand import current, network_of
from nnsim.project.looking import Looker, Seen, example_of
from nnsim.project.project import Project
from nnsim.project.walk import Walk, walk
from nnsim.project.wiring import Wiring

_QUICK = 5000  # multiply-adds of one example


@dataclass(frozen=True, eq=False)
class Request:
    project: Project
    layout: Layout
    encoding: Encoding
    prepared: Prepared | None
    weights: Weights
    example: int | Raw
    typed: Array | None
    walking: bool


@dataclass(frozen=True, eq=False)
class Sight:
    request: Request
    seen: Seen
    walk: Walk | None = None
    problem: str = ""  # why there is no walk


class Watcher:
    def __init__(self) -> None:
        self._looker: Looker | None = None
        self._bound_to: Request | None = None
        self._first = lru_cache(1)(
            lambda project, prepared, looker: current(project, looker.wiring.layout, prepared)
        )

    def is_quick(self, request: Request) -> bool:
        """Whether looking takes less than starting a thread would, as in most frames of a run."""
        layout, row = request.layout, isinstance(request.example, int)
        plain = row and not request.walking and not missing(layout, request.weights)
        return plain and self._is_bound(request) and layout.work() <= _QUICK

    def _is_bound(self, request: Request) -> bool:
        known = self._bound_to
        return known is not None and all(
            getattr(known, name) is getattr(request, name)
            for name in ("layout", "encoding", "prepared")
        )

    def look(self, request: Request) -> Sight:
        project, layout, weights = request.project, request.layout, request.weights
        if self._looker is None or not self._is_bound(request):
            network = network_of(project, layout, weights)
            self._looker = Looker(Wiring(layout, request.encoding), network, request.prepared)
            self._bound_to = request
        if missing(layout, weights):
            weights = self._first(project, request.prepared, self._looker)
        example = example_of(request.example, request.prepared, request.encoding)
        problem = ""
        if request.walking:
            wiring, network = self._looker.wiring, network_of(project, layout, weights)
            try:
                found = walk(wiring, network, project.training, example, request.typed)
                return Sight(request, found.seen, found)
            except NnsimError as error:
                problem = str(error)
        return Sight(request, self._looker.look(weights, example, request.typed), None, problem)
