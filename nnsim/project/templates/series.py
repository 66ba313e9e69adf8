"""Starting points for time series: the default network, and the side inputs of any other."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.series.examples import CONTEXT, PLAN
from nnsim.data.series.windowing import Windowing
from nnsim.engine.graph import SPACING, Graph, Link, Node
from nnsim.engine.layer import Layer
from nnsim.engine.layers.add import Add
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.elman import Elman
from nnsim.engine.layers.flatten import Flatten
from nnsim.engine.layers.input import Input
from nnsim.engine.layers.lstm import Lstm
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.tdnn import TimeDelay
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template, TemplateFamily

_DRAWS, _MOST_EPOCHS = 400_000, 30  # examples that one network learns from, counting repeats
_MOST_SHORT_EPOCHS = 400  # of a small collection
_FEWEST_FOR_DEPTH = 1500  # examples; on fewer, the linear branch does better alone
_LINEAR = Dense(activation="linear", sized_by="target", first_weights="zeros")
Path = Mapping[str, Layer]  # layers by id, each feeding the next


def _windowing(prepared: Prepared | None) -> Windowing | None:
    return prepared.encoding if prepared and isinstance(prepared.encoding, Windowing) else None


def _side_inputs(prepared: Prepared | None) -> list[str]:
    return [name for name in (PLAN, CONTEXT) if prepared and name in prepared.encoding.specs.inputs]


def _training(graph: Graph | None, dataset: Dataset, prepared: Prepared | None) -> Training:
    """For every template. Relative windows get a set budget, and the others stop early."""
    windowing, examples = _windowing(prepared), len(prepared.parts.training) if prepared else 0
    if windowing is None or not windowing.relative:
        batch_size = min(max(1 << (examples // 400).bit_length(), 32), 512)
        # The latest rows say most about what comes next, so the validation part is learnt too.
        return Training(rule=Adam(rate=0.003, batch_size=batch_size, averaging=True), relearn=True)
    # Series share their promotions, so a plan has far fewer distinct examples than rows.
    draws, decay = (_DRAWS // 2, 1.0) if windowing.planned else (_DRAWS, 0.2)
    draws = min(max(3 * examples, draws), draws * 3 // 2)
    batch_size = 128 if examples > 10_000 else 32
    # Few examples make few updates an epoch, and weights that start at zero need as many as ever.
    most = min(max(_MOST_EPOCHS * _FEWEST_FOR_DEPTH // examples, _MOST_EPOCHS), _MOST_SHORT_EPOCHS)
    return Training(
        rule=Adam(rate=0.003, batch_size=batch_size, decay=decay, schedule="one-cycle"),
        epochs=min(max(round(draws / examples), 1), most),
        loss="squared" if windowing.intermittent else "absolute",
    )


def _forecaster(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """Autoregression, plus a correction that starts at zero, and the effect of each step's plan."""
    windowing, examples = _windowing(prepared), len(prepared.parts.training) if prepared else 0
    training, side, paths = _training(None, dataset, prepared), _side_inputs(prepared), list[Path]()
    output: Path = {"output": Output(weighs=False)}
    end: Path = {"add1": Add(), **output}
    linear, hidden = _LINEAR, {f"dense{i}": Dense(units=128) for i in range(1, 5)}
    deep = examples >= _FEWEST_FOR_DEPTH
    if windowing is None or not windowing.relative:
        # A plan adds an input for each of its steps, and a holiday may have been seen only twice.
        fit = "ridge" if windowing and windowing.planned else "least-squares"
        linear = _LINEAR.changed(first_weights=fit, locked=True)
        hidden, deep = {"dense1": Dense(units=16)}, True
        # Among many epochs, a short validation part would find one that is good by luck.
        training = training.changed(most_epochs=max(examples // 2, 10) if prepared else None)
    elif windowing.planned and windowing.predicted == 1:
        effect: Path = {
            PLAN: Input(name=PLAN),
            "effect1": TimeDelay(filters=32, width=1, activation="relu"),
            "effect2": TimeDelay(filters=1, width=1, activation="linear"),
            "effects": Flatten(),
        }
        if not (windowing.season or windowing.cycles):  # a whole window would be learnt by heart
            return _graph([{**effect, **output}]), training
        paths.append({**effect, **end})
        side.remove(PLAN)
    end = end if deep or paths else output  # one branch alone has nothing to add
    source: Path = {"input": Input()}
    if side:
        joined = {"inputs": Concatenate()}
        paths += [{**source, "window": Flatten(), **joined}, *_side_paths(side, joined)]
        source = joined
    paths.append({**source, "autoregression": linear, **end})
    if deep:
        paths.append({**source, **hidden, "correction": _LINEAR, **end})
    return _graph(paths), training


def _completed(chain: Graph, dataset: Dataset, prepared: Prepared | None) -> Graph:
    """The chain reads the window. A plan and the calendar join it before the output."""
    if prepared is None or not (side := _side_inputs(prepared)):
        return chain
    *layers, output = [(node.id, node.layer) for node in chain.nodes]
    joined = dict([("inputs", Concatenate()), output])
    last = resolve(chain, prepared.encoding.specs).specs.get(layers[-1][0])
    if last is not None and last.is_sequence:
        layers.append(("window", Flatten()))
    return _graph([{**dict(layers), **joined}, *_side_paths(side, joined)])


def _followed(
    graph: Graph, training: Training, prepared: Prepared
) -> tuple[Graph, Training] | None:
    """A plan or the calendar may come or go with an edit, and one series may become many."""
    layers, specs = {node.id: node.layer for node in graph.nodes}, prepared.encoding.specs
    read = {layer.name for layer in layers.values() if isinstance(layer, Input)}
    lacking = not read <= specs.inputs.keys()
    if "autoregression" in layers or "effects" in layers:
        default = _forecaster(prepared.dataset, prepared)
        wanted = {node.layer.name for node in default[0].nodes if isinstance(node.layer, Input)}
        solved = getattr(layers.get("autoregression"), "fitted", False)
        unsuited = solved if specs.weighted else not solved and training.rule.planned
        return default if read != wanted or unsuited else None
    if read == specs.inputs.keys():
        return None
    joining = {PLAN, CONTEXT, "planned", "window", "inputs"}
    own = [node.layer for node in resolve(graph, specs).order if node.id not in joining]
    if any(layer.merges for layer in own):  # with branches, there is no telling where they belong
        return _forecaster(prepared.dataset, prepared) if lacking else None
    chain = Graph.chain([each for each in own if each.place == "hidden"], graph.output.layer)
    return _completed(chain, prepared.dataset, prepared), training


def _side_paths(names: Sequence[str], into: Path) -> list[Path]:
    flat: dict[str, Path] = {PLAN: {"planned": Flatten()}, CONTEXT: {}}
    return [{name: Input(name=name), **flat[name], **into} for name in names]


def _graph(paths: Sequence[Path]) -> Graph:
    """A node stands in the row of its first path, one place after the furthest that feeds it."""
    links = dict.fromkeys(pair for path in paths for pair in pairwise(path))

    def depth(id: str) -> int:
        return max((depth(source) + 1 for source, target in links if target == id), default=0)

    nodes: dict[str, Node] = {}
    for row, path in enumerate(paths):
        for id, layer in path.items():
            position = depth(id) * SPACING, 0.8 * row * SPACING
            nodes.setdefault(id, Node.checked(id=id, layer=layer, position=position))
    ordered = sorted(nodes.values(), key=lambda node: node.position)
    return Graph.checked(nodes=ordered, links=[Link(source=a, target=b) for a, b in links])


def _chain(title: str, layers: Callable[[int], Sequence[Layer]]) -> Template:
    """`layers` is given the length of the window."""

    def build(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
        windowing = _windowing(prepared)
        chain = Graph.chain(layers(windowing.window if windowing else 1))
        return _completed(chain, dataset, prepared), _training(chain, dataset, prepared)

    return Template(title, build)


SERIES = TemplateFamily(
    {
        "forecaster": Template("Autoregression with a learnt correction", _forecaster),
        "mlp": _chain("Dense layer on the window", lambda _: [Dense(units=16, activation="silu")]),
        "tdnn": _chain(
            "Time-delay network",
            lambda window: [TimeDelay(filters=8, width=min(3, window), activation="silu")],
        ),
        "elman": _chain("Elman network", lambda _: [Elman(units=16)]),
        "lstm": _chain("LSTM", lambda _: [Lstm(units=32)]),
    },
    lambda *_: "forecaster",
    _training,
    fallback="forecaster",
    completed=_completed,
    followed=_followed,
)
