"""Looking into the document's network on a job's thread, so that no size of it holds the window."""

from dataclasses import dataclass
from functools import lru_cache

from nnsim.data.dataset import Encoding, Prepared, Raw
from nnsim.engine.network import Weights, missing
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.errors import NnsimError
from nnsim.project.project import Project
from nnsim.project.teaching.backprop_walk import Walk, walk
from nnsim.project.teaching.neuron_values import NeuronReader, NeuronValues, example_of
from nnsim.project.teaching.weight_editing import current, network_of
from nnsim.project.teaching.wiring import Wiring
from nnsim.tensors import Array

_QUICK = 5000  # multiply-adds of one example


@dataclass(frozen=True, eq=False)
class Request:
    project: Project
    resolved: ResolvedGraph
    encoding: Encoding
    prepared: Prepared | None
    weights: Weights
    example: int | Raw
    typed: Array | None
    walking: bool


@dataclass(frozen=True, eq=False)
class Sight:
    request: Request
    seen: NeuronValues
    walk: Walk | None = None
    problem: str = ""  # why there is no walk


class Watcher:
    def __init__(self) -> None:
        self._reader: NeuronReader | None = None
        self._bound_to: Request | None = None
        self._initial_weights = lru_cache(1)(
            lambda project, prepared, reader: current(project, reader.wiring.resolved, prepared)
        )

    def is_quick(self, request: Request) -> bool:
        """Whether looking takes less than starting a thread would, as in most frames of a run."""
        resolved, row = request.resolved, isinstance(request.example, int)
        plain = row and not request.walking and not missing(resolved, request.weights)
        return plain and self._is_bound(request) and resolved.work() <= _QUICK

    def _is_bound(self, request: Request) -> bool:
        known = self._bound_to
        return known is not None and all(
            getattr(known, name) is getattr(request, name)
            for name in ("resolved", "encoding", "prepared")
        )

    def look(self, request: Request) -> Sight:
        project, resolved, weights = request.project, request.resolved, request.weights
        if self._reader is None or not self._is_bound(request):
            network = network_of(project, resolved, weights)
            wiring = Wiring(resolved, request.encoding)
            self._reader = NeuronReader(wiring, network, request.prepared)
            self._bound_to = request
        if missing(resolved, weights):
            weights = self._initial_weights(project, request.prepared, self._reader)
        example = example_of(request.example, request.prepared, request.encoding)
        problem = ""
        if request.walking:
            wiring, network = self._reader.wiring, network_of(project, resolved, weights)
            try:
                found = walk(wiring, network, project.training, example, request.typed)
                return Sight(request, found.seen, found)
            except NnsimError as error:
                problem = str(error)
        return Sight(request, self._reader.look(weights, example, request.typed), None, problem)
