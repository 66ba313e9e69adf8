"""Starting points: the graph and training that suit a dataset, and `--net` spellings."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.tables.dataset import SMALL
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project import pretrained
from nnsim.project.project import Project
from nnsim.project.templates.base import Template, TemplateFamily
from nnsim.project.templates.classic import CLASSIC
from nnsim.project.templates.images import IMAGES
from nnsim.project.templates.letters import LETTERS
from nnsim.project.templates.series import SERIES
from nnsim.project.templates.text import TEXT
from nnsim.project.templates.unsupervised import NO_TARGET, PATTERNS, SIZED, competing

_L = TypeVar("_L", bound=Layer)


def _batch_size(prepared: Prepared | None) -> int:
    """A power of two that gives 100 to 200 steps an epoch, within bounds."""
    examples = len(prepared.parts.training) if prepared else 0
    return min(max(1 << (examples // 200).bit_length(), 32), 512)


def _mlp(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    hidden: list[Layer] = [Dense(units=128, activation="silu"), Dense(units=64, activation="silu")]
    target = prepared.encoding.specs.target if prepared else None
    # Dropout helps with classes, but its noise would keep an exact number about 2% off.
    if target and sum(stop - start for start, stop in target.probs) == target.size:
        hidden.insert(1, Dropout(fraction=0.2))
    rate, batch_size = 0.005, _batch_size(prepared)
    # Weight decay is 1 / (rate × the steps of 100 epochs), over which it shrinks a weight by e.
    steps = max(len(prepared.parts.training) / batch_size, 1) if prepared else 100
    decay = float(f"{min(1 / (100 * steps * rate), 0.5):.1g}")
    rule = Adam(rate=rate, batch_size=batch_size, decay=decay, averaging=True)
    # A small table cannot spare its validation rows for good.
    relearn = prepared is not None and len(prepared.raw) < SMALL
    return Graph.chain(hidden), Training(rule=rule, relearn=relearn)


def _lesson(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """Few enough neurons, and a plain enough rule, to follow every number."""
    return Graph.chain([Dense(units=8, activation="tanh")]), Training(rule=Sgd(rate=0.1))


def _linear(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    return Graph.chain(), _mlp(dataset, prepared)[1]


def _for_table(dataset: Dataset, prepared: Prepared | None) -> str:
    """A table that is typed in the app starts out tiny."""
    if getattr(dataset, "no_target", False):
        return "som"
    tiny = prepared.parts.tiny if prepared else dataset.path is None
    return "lesson" if tiny else "mlp"


def _for_layers(graph: Graph, dataset: Dataset, prepared: Prepared | None) -> Training:
    name = _for_table(dataset, prepared)
    return of(dataset)["autoencoder" if name in NO_TARGET else name].build(dataset, prepared)[1]


_TABLES = TemplateFamily(
    {
        "mlp": Template("Dense layers", _mlp),
        "lesson": Template("Small network for a lesson", _lesson),
        "linear": Template("No hidden layer", _linear),
        **CLASSIC,
        **NO_TARGET,
    },
    _for_table,
    _for_layers,
    fallback="mlp",
)
FAMILIES: dict[str, TemplateFamily] = {
    "table": _TABLES,
    "series": SERIES,
    "images": IMAGES,
    "text": TEXT,
    "letters": LETTERS,
    "patterns": PATTERNS,
}
"""The kinds of dataset that have templates of their own."""


def family_of(dataset: Dataset) -> TemplateFamily:
    """Any other kind gets the `networks` that it names, and dense layers, which take any shape."""
    if dataset.kind in FAMILIES:
        return FAMILIES[dataset.kind]
    offered = {name: _spelt(name, net, {}) for name, net in dataset.networks.items()}
    offered |= {name: _TABLES.templates[name] for name in ("mlp", "linear") if name not in offered}
    first = next(iter(offered))
    return TemplateFamily(offered, lambda *_: first, lambda _, *data: _mlp(*data)[1], first)


def of(dataset: Dataset) -> Mapping[str, Template]:
    """The templates that suit a dataset's kind, by name."""
    offered = family_of(dataset).templates
    return {name: template for name, template in offered.items() if template.suits(dataset)}


def suggested(dataset: Dataset, prepared: Prepared | None) -> Template:
    """`prepared` is None where the data cannot be learnt from as it stands."""
    return of(dataset)[family_of(dataset).suggest(dataset, prepared)]


def unasked(
    prepared: Prepared, chosen: Callable[[Dataset], Dataset], say: Callable[[str], object]
) -> Template:
    """The suggested template, unless it needs a download or settings other than those `chosen`."""
    dataset, family = prepared.dataset, family_of(prepared.dataset)
    template = suggested(dataset, prepared)
    project = Project(dataset, *template.build(dataset, prepared))
    wants = project.graph.wants()
    if wants and (settled := chosen(dataset.suited(wants))).suited(wants) != settled:
        return family.templates[family.fallback]
    if not pretrained.is_needed(project):
        return template
    say(
        f"Using --net {family.fallback}. --net pretrained is usually better for these, and "
        f"fetches {pretrained.DESCRIPTION} once."
    )
    return family.templates[family.fallback]


def from_spelling(net: str, dataset: Dataset) -> Template:
    """A template's name, or hidden layers such as `dense:64:relu dropout:0.2`."""
    if template := of(dataset).get(net.strip().lower()):
        return template
    if (name := net.strip().lower().partition(":")[0]) in SIZED and name in of(dataset):
        layer = _with_fields(SIZED[name], net.strip())
        return Template(net, lambda _, data: competing(layer, data), of(dataset)[name].wants)
    return _spelt(net, net, of(dataset))


def _spelt(title: str, net: str, templates: Mapping[str, Template]) -> Template:
    graph = Graph.chain([_spelt_layer(word, templates) for word in net.split()])

    def build(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        family = family_of(dataset)
        whole = family.completed(graph, dataset, prepared)
        return whole, family.training(whole, dataset, prepared)

    return Template(title, build, lambda *_: graph.wants())


def spelt_fields(layer: type[Layer]) -> list[str]:
    """The fields that follow a layer's name in `--net`, in order."""
    return [name for name, field in layer.model_fields.items() if field.title]


def _spelt_layer(word: str, templates: Mapping[str, Template]) -> Layer:
    kind = word.lower().partition(":")[0]
    chainable = {k: c for k, c in LAYERS.items() if c.place == "hidden" and not c.merges}
    if kind not in chainable:
        raise NnsimError(
            f'"{kind}" is neither a template ({", ".join(templates)}) '
            f"nor a layer ({', '.join(chainable)})."
        )
    return _with_fields(chainable[kind], word)


def _with_fields(layer: type[_L], word: str) -> _L:
    kind, *values = word.lower().split(":")
    fields = spelt_fields(layer)
    if len(values) > len(fields):
        raise NnsimError(f'"{word}" has too many parts. The form is {":".join([kind, *fields])}.')
    return layer.checked(**dict(zip(fields, values, strict=False)))
