"""Starting points: the graph and training that suit a dataset, and `--net` spellings."""

from collections.abc import Callable

from nnsim.data.dataset import Prepared
from nnsim.engine.graph import Graph
from nnsim.engine.layer import Layer
from nnsim.engine.layers import LAYERS
from nnsim.engine.layers.dense import Dense
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.backprop import Backprop
from nnsim.engine.training import Training
from nnsim.errors import NnsimError

Template = Callable[[Prepared | None], tuple[Graph, Training]]


def _batch_size(prepared: Prepared | None) -> int:
    """A power of two that gives 100 to 200 steps an epoch, within bounds."""
    examples = len(prepared.parts.training) if prepared else 0
    return min(max(1 << (examples // 200).bit_length(), 32), 512)


def _mlp(prepared: Prepared | None) -> tuple[Graph, Training]:
    hidden = [Dense(units=128, activation="silu"), Dense(units=64, activation="silu")]
    rate, batch_size = 0.005, _batch_size(prepared)
    # Decay alone would shrink a weight to a third in 100 epochs, however many steps those are.
    steps = max(len(prepared.parts.training) / batch_size, 1) if prepared else 100
    decay = float(f"{min(1 / (100 * steps * rate), 0.5):.1g}")
    rule = Adam(rate=rate, batch_size=batch_size, decay=decay, averaging=True)
    return Graph.chain(hidden), Training(rule=rule)


def _lesson(prepared: Prepared | None) -> tuple[Graph, Training]:
    """Few enough neurons, and a plain enough rule, to follow every number."""
    return Graph.chain([Dense(units=8, activation="tanh")]), Training(rule=Backprop(rate=0.1))


def _linear(prepared: Prepared | None) -> tuple[Graph, Training]:
    return Graph.chain(), _mlp(prepared)[1]


TEMPLATES: dict[str, Template] = {"mlp": _mlp, "lesson": _lesson, "linear": _linear}


def suggested(prepared: Prepared | None) -> tuple[Graph, Training]:
    """`prepared` is None where the data cannot be learnt from as it stands."""
    return TEMPLATES["lesson" if prepared and prepared.parts.tiny else "mlp"](prepared)


def from_spelling(net: str, prepared: Prepared) -> tuple[Graph, Training]:
    """A template's name, or hidden layers such as `dense:64:relu dropout:0.2`."""
    if template := TEMPLATES.get(net.strip().lower()):
        return template(prepared)
    return Graph.chain([_spelt_layer(word) for word in net.split()]), suggested(prepared)[1]


def spelt_fields(layer: type[Layer]) -> list[str]:
    """The fields that follow a layer's name in `--net`, in order."""
    return [name for name, field in layer.model_fields.items() if field.title]


def _spelt_layer(word: str) -> Layer:
    kind, *values = word.lower().split(":")
    chainable = {k: c for k, c in LAYERS.items() if c.place == "hidden" and not c.merges}
    if kind not in chainable:
        raise NnsimError(
            f'"{kind}" is neither a template ({", ".join(TEMPLATES)}) '
            f"nor a layer ({', '.join(chainable)})."
        )
    fields = spelt_fields(chainable[kind])
    if len(values) > len(fields):
        raise NnsimError(f'"{word}" has too many parts. The form is {":".join([kind, *fields])}.')
    return chainable[kind].checked(**dict(zip(fields, values, strict=False)))
