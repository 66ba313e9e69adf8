"""What a search tries: its starting points, and variations of them.

The variations follow from the fields that layers, rules and datasets declare. Each number moves
from the starting point's value, by as much as its bounds suggest.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, Literal, Protocol, TypeVar, get_args, get_origin

from pydantic.fields import FieldInfo

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.tables.dataset import TableDataset
from nnsim.engine.graph import SPACING, Graph, Link, Node
from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules import RULES
from nnsim.engine.trainer import why_not
from nnsim.engine.training_settings import MAX_EPOCHS, Training
from nnsim.errors import NnsimError
from nnsim.project import pretrained, templates
from nnsim.project.create import Options, with_template, with_training_options
from nnsim.project.ensemble import members_of
from nnsim.project.project import Project
from nnsim.project.search.candidate import YOURS, Design
from nnsim.settings import Settings
from nnsim.tensors import DataSpec

WIDEST = 4  # times a whole number's value
# These say what the task is or what the examples are like, and not how to learn it.
_OF_THE_TASK = ("ahead", "coding", "colour", "encoding", "ink")
# No hidden neuron learns well with these activations, and relative values need their own network.
_UNSUITED = ("linear", "softmax", "step", "relative")
_SELDOM = 0.7  # of the leanings from -1 to 1, those above this make a rare change
_S = TypeVar("_S", bound=Settings)


class Chooser(Protocol):
    """Asked twice by one name, it gives one answer."""

    def leaning(self, name: str) -> float:
        """From -1 to 1, where 0 leaves a setting as it is."""

    def choice(self, name: str, choices: Sequence[Any], usual: Any) -> Any: ...


def held_settings(options: Options) -> set[str]:
    """What the user has set is not searched."""
    return set(options.given())


def starts(project: Project, prepared: Prepared, options: Options) -> Iterator[tuple[str, Design]]:
    """The user's network, and then each template that is different from it."""
    dataset, held = prepared.dataset, held_settings(options)
    seen: list[tuple[Graph, object]] = []
    own = members_of(project.graph, project.training)[:1] or [(project.graph, project.training)]
    projects = [(YOURS, Project(dataset, *own[0]))]
    for name, template in templates.of(dataset).items():
        with suppress(NnsimError):  # its rule lacks a setting that the user gave
            made = with_template(replace(project, dataset=dataset), name, prepared)
            training = with_training_options(made.training, options)
            if not pretrained.is_needed(made) and not getattr(made.dataset, "no_target", False):
                seeded = training.changed(seed=project.training.seed)
                projects.append((template.title, made.with_training(seeded)))
    for title, each in projects:
        assert each.dataset is not None
        data = _differences(each.dataset, dataset)
        known = any(
            each.graph.same_network(g) and (each.training, data) == rest for g, rest in seen
        )
        if not known and not held & data.keys():
            seen.append((each.graph, (each.training, data)))
            yield title, Design(data, each.graph, each.training.changed(branches=()))


def _differences(dataset: Dataset, other: Dataset) -> dict[str, Any]:
    return {name: value for name, value in dataset if value != getattr(other, name)}


class SearchSpace:
    """The variations of one starting point, which has been tried and is known to fit `specs`."""

    def __init__(
        self, start: Design, specs: DataSpec, epochs: int, prepared: Prepared, held: Collection[str]
    ) -> None:
        self._start, self._specs, self._epochs = start, specs, epochs
        self._prepared, self._held = prepared, held
        resolved = resolve(start.graph, specs)
        self._cost = self.cost(start.graph, start.training.changed(epochs=epochs))
        self._sized = [
            node
            for node in resolved.order
            if node.layer.place == "hidden" and resolved.weight_count(node.id) and _open(node.layer)
        ]
        self._rules = [
            kind
            for kind, rule in RULES.items()
            if kind != start.training.rule.kind
            and not rule.checked().why_not(resolved, len(prepared.parts.training))
        ]

    def cost(self, graph: Graph, training: Training) -> float:
        """Roughly in multiply-adds, with allowances for what any example and any update cost."""
        work = resolve(graph, self._specs).checked().tail().work() + 5000
        batch_size = getattr(training.rule, "batch_size", None) or inf
        return work * (1 + 16 / batch_size) * (training.epochs or 1)

    def relative_cost(self, design: Design) -> float:
        """Against the start. Raises `NnsimError` if it cannot be trained at all."""
        resolved, count = resolve(design.graph, self._specs), len(self._prepared.parts.training)
        if reason := why_not(resolved, design.training, count):
            raise NnsimError(reason)
        return self.cost(design.graph, design.training) / self._cost

    def varied(self, chooser: Chooser) -> Design:
        """Raises `NnsimError` if the choices do not go together."""
        graph = self._restructured(chooser)
        nodes = [
            node.changed(layer=_varied(node.layer, chooser, node.layer.title, _open(node.layer)))
            if node.layer.place == "hidden"
            else node
            for node in graph.nodes
        ]
        graph = graph.changed(nodes=nodes)
        return Design(self._data(chooser, graph), graph, self._training(chooser))

    def _restructured(self, chooser: Chooser) -> Graph:
        graph, sized = self._start.graph, self._sized
        if not sized:
            return graph
        first, last = sized[0], sized[-1]
        depth = chooser.leaning("Number of layers")
        if depth > 0.4:
            graph = _followed(graph, last.id, last.layer)
        elif depth < -0.4 and len(sized) > 1:
            graph = _shifted(graph, last.position[0], -SPACING).removed([last.id])
            sized = sized[:-1]
        present = {node.layer.kind for node in self._start.graph.nodes}
        extras = [kind for kind in self._fitting(last, "regulariser", True) if kind not in present]
        if extras and (extra := chooser.choice("Added layer", [None, *extras], None)):
            for node in sized:
                graph = _followed(graph, node.id, LAYERS[extra].checked())
        others = self._fitting(first, first.layer.family, False)
        if others and chooser.leaning("Kind of layer") > _SELDOM:
            kind = chooser.choice("Which layer", others, others[0])
            graph = graph.with_layer(first.id, _like(LAYERS[kind], first.layer))
        return graph

    def _fitting(self, node: Node, family: str | None, after: bool) -> list[str]:
        """The kinds of a family that can follow a node, or else stand in for it."""
        kinds = []
        for kind, layer in LAYERS.items():
            if family is None or layer.family != family:
                continue
            graph, new = self._start.graph, layer.checked()
            graph = _followed(graph, node.id, new) if after else graph.with_layer(node.id, new)
            resolved = resolve(graph, self._specs)
            if kind != node.layer.kind and not resolved.fault and resolved.weight_count(node.id):
                kinds.append(kind)
        return kinds

    def _training(self, chooser: Chooser) -> Training:
        """Its epochs are set, so that a fold has no say in the weights that it judges."""
        training, held = self._start.training, self._held
        rule: Any = training.rule
        ruled = {"rule", "rate", "batch_size"}.intersection(held)
        if self._rules and not ruled and chooser.leaning("Optimiser") > _SELDOM:
            rule = RULES[chooser.choice("Which optimiser", self._rules, self._rules[0])].checked()
        names = [name for name in _open(rule, more=True) if name not in held]
        rule, epochs = _varied(rule, chooser, rule.title, names), training.epochs
        if "epochs" not in held:
            epochs = min(max(round(self._epochs * 5 ** chooser.leaning("Epochs")), 1), MAX_EPOCHS)
        return training.changed(rule=rule, epochs=epochs, most_epochs=None, relearn=False)

    def _data(self, chooser: Chooser, graph: Graph) -> dict[str, Any]:
        prepared = self._prepared
        dataset = prepared.dataset.changed(**self._start.data)
        kept = {*_OF_THE_TASK, *self._held, *graph.wants()}
        if not (self._specs.target and self._specs.target.probs) or self._specs.stream:
            kept.add("softening")
        columns = dataset.feature_columns if isinstance(dataset, TableDataset) else []
        binned = [column for column in columns if column.is_numeric and column.scaling == "bins"]
        if not binned or "scaling" in kept:
            kept.add("bins")
        elif isinstance(dataset, TableDataset) and chooser.leaning("Bins for numbers") > 0.4:
            dataset = dataset.with_columns(*(c.changed(scaling="standard") for c in binned))
            kept.add("bins")
        series = prepared.encoding if isinstance(prepared.encoding, SeriesEncoding) else None
        if series and series.relative:
            kept.add("values")
        names = [name for name in _open(dataset, more=True) if name not in kept]
        # Few values, so that a worker encodes each once, and trials can join an ensemble.
        dataset = _varied(dataset, chooser, "", names, coarse=True, fitted=prepared.encoding)
        data = _differences(dataset, prepared.dataset)
        if data and series and not series.stepwise:  # or these would be chosen anew for the winner
            data["cycles"] = series.cycles
            if "values" in data:
                data["ahead"] = series.ahead
        return data


def _followed(graph: Graph, id: str, layer: Layer) -> Graph:
    """With a layer after a node, and room made for it."""
    x, y = graph.node(id).position
    graph, new = _shifted(graph, x, SPACING).added(layer, (x + SPACING, y))
    links = [link.changed(source=new) if link.source == id else link for link in graph.links]
    return graph.changed(links=[*links, Link(source=id, target=new)])


def _shifted(graph: Graph, beyond: float, by: float) -> Graph:
    """With the nodes to the right of a place moved sideways."""
    later = [node for node in graph.nodes if node.position[0] > beyond]
    return graph.moved({node.id: (node.position[0] + by, node.position[1]) for node in later})


def _like(kind: type[Layer], old: Layer) -> Layer:
    """Of another kind, but as large."""
    shared = [name for name in _open(old) if type(getattr(old, name)) is int]
    return kind.checked(**{n: getattr(old, n) for n in shared if n in kind.model_fields})


def _open(settings: Settings, more: bool = False) -> list[str]:
    """The fields that a user would be shown, and that have some say."""
    names = []
    for name, field in type(settings).model_fields.items():
        extra: Any = field.json_schema_extra
        if not field.title or (extra["more"] and not more) or getattr(settings, name) in _UNSUITED:
            continue
        if not extra["when"] or getattr(settings, extra["when"][0]) == extra["when"][1]:
            names.append(name)
    return names


def _varied(
    settings: _S,
    chooser: Chooser,
    heading: str,
    names: Sequence[str],
    coarse: bool = False,
    fitted: object = None,
) -> _S:
    """`fitted` may have a number where a setting is left automatic."""
    changes = {}
    for name in names:
        field, value = type(settings).model_fields[name], getattr(settings, name)
        title = f"{heading} {str(field.title).lower()}" if heading else str(field.title)
        if choices := _choices(field.annotation):
            changes[name] = chooser.choice(title, choices, value)
            continue
        value = getattr(fitted, name, None) if value is None else value
        if type(value) is float or (type(value) is int and value):
            leaning, steps = chooser.leaning(title), 2 if isinstance(value, int) else 1
            if leaning := round(leaning * steps) / steps if coarse else leaning:
                changes[name] = _moved(value, leaning, field)
    return settings.changed(**changes)


def _choices(annotation: Any) -> list[Any]:
    if annotation is bool:
        return [False, True]
    if get_origin(annotation) is Literal:
        return [choice for choice in get_args(annotation) if choice not in _UNSUITED]
    choices = [choice for part in get_args(annotation) for choice in _choices(part)]
    return choices + [None] * bool(choices and type(None) in get_args(annotation))


def _moved(value: float, leaning: float, field: FieldInfo) -> float:
    """A count by a factor that suits its bounds, a fraction by a step, and a rate tenfold."""
    bounds = {n: getattr(m, n) for m in field.metadata for n in ("ge", "le", "lt") if hasattr(m, n)}
    low, high = bounds.get("ge", 0), bounds.get("le", 0.99 * bounds.get("lt", 1e6))
    if isinstance(value, int):
        factor = min((high / max(low, 1)) ** (1 / 7), WIDEST)
        return int(min(max(round(value * factor**leaning), low, 1), high))
    if high <= 1 and bounds.get("ge") == 0:
        moved = value + leaning * (0.35 * high if leaning > 0 else value)
        moved = max(moved, 0.01) if moved else 0
    else:
        moved = value * 10**leaning if value else high * 1e-4 * 1000**leaning * (leaning > 0)
    return float(min(max(float(f"{moved:.2g}"), low), high))
