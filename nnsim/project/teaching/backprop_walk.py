"""One learning step on one example, told number by number.

Sums and deltas are read from the engine's own pass. The changes are the weights after the rule's
own update, less those before it. Nothing here works out a result: it only puts them into words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from nnsim.engine.activations import ACTIVATIONS, Elementwise
from nnsim.engine.batch_loader import BatchLoader
from nnsim.engine.losses import Loss
from nnsim.engine.network import Network, Weights
from nnsim.engine.overrides import WeightOverrides
from nnsim.engine.rule import Rule, RuleContext
from nnsim.engine.shards import Shard
from nnsim.engine.trainer import why_not
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project.teaching.neuron_values import Example, NeuronValues, read_values
from nnsim.project.teaching.weight_editing import WeightIndex, is_pinned
from nnsim.project.teaching.wiring import Connection, Unit, Wiring
from nnsim.tensors import Array, ArrayExamples

MOST_WEIGHTS = 5000
_MOST_TERMS = 8
_ALONE = {"batch_size": 1, "averaging": False, "schedule": "constant"}
_NO_TARGET = "These inputs have no right answer, so there is no loss to learn from."
Phase = Literal["Outputs", "Loss", "Deltas", "Changes"]


class Line(NamedTuple):
    phase: Phase
    title: str
    rule: str  # the formula in words
    numbers: str  # the same with the numbers in it
    value: float
    unit: Unit | None = None
    places: tuple[WeightIndex, ...] = ()  # the connections that it uses


@dataclass(frozen=True, eq=False)
class Walk:
    seen: NeuronValues
    lines: list[Line]
    after: Weights | None = None  # None where nothing can be learnt
    remark: str = ""


def number(value: float) -> str:
    return f"{value + 0.0:.4g}".replace("e-0", "e-").replace("-", "−")


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _products(pairs: Sequence[tuple[float, float]]) -> str:
    terms = [f"{_factor(a)} × {_factor(b)}" for a, b in islice(pairs, _MOST_TERMS)]
    more = len(pairs) - len(terms)
    return " + ".join(terms + [f"… {more:,} more"] * (more > 0))


def walk(
    wiring: Wiring,
    network: Network,
    training: Training,
    example: Example,
    typed: Array | None = None,
) -> Walk:
    """`network` is used up. With no target, the walk ends at the outputs."""
    resolved = wiring.resolved
    if any(len(resolved.specs[node.id].shape) > 1 for node in resolved.order):
        raise NnsimError("The walk is for plain rows of numbers, not pictures or sequences.")
    if resolved.weight_count() > MOST_WEIGHTS:
        raise NnsimError(
            f"With {resolved.weight_count():,} parameters this network is too large to walk "
            f"through; the limit is {MOST_WEIGHTS:,}. Make it smaller in the Network tab."
        )
    rule = training.rule
    alone = rule.changed(**{k: v for k, v in _ALONE.items() if k in type(rule).model_fields})
    examples, row = example.examples, example.row
    if typed is not None:
        examples, row = ArrayExamples(typed[None], np.zeros((1, 1), np.float32)), 0
    if examples is None:
        raise NnsimError("The walk needs an example. Open the data in the Data tab.")
    judged = example.has_target and typed is None
    reason = why_not(resolved, training.changed(rule=alone), 1) if judged else _NO_TARGET
    learns = reason is None

    # The pass and the update draw from equal streams, so dropout silences the same neurons.
    def rng() -> np.random.Generator:
        return np.random.default_rng([training.seed, row])

    before, shard = network.snapshot(), Shard.whole(1)
    loader = BatchLoader(examples, np.array([row]))
    bound = network.bind(shard, np.zeros_like(network.flat), rng() if learns else None, True)
    batch, calls = loader.forward(bound, shard, judged, rng() if learns else None)
    for call in calls:
        call()
    seen = read_values(
        wiring, before, bound, None if batch.target is None else batch.target.ravel()
    )
    lines = list(_outputs(seen))
    if reason or seen.targets is None:
        return Walk(seen, lines, None, reason or "")

    output, tally = bound.output, np.zeros(2)
    assert resolved.data.target and batch.target is not None and output.gradient is not None
    loss = Loss(training.loss, resolved.specs[wiring.output], resolved.data.target)
    for call in (loss.bind(output.data, batch.target, output.gradient, tally), *bound.backward):
        call()
    gradients = {id: v.gradient[0] for id, v in bound.values.items() if v.gradient is not None}
    deltas = {id: own["deltas"][0] for id, own in bound.shown.items() if "deltas" in own}
    learner = alone.start(RuleContext(network, loss, loader, 1, rng()))
    learner.begin_epoch()
    learner.run(1)
    after = learner.network.snapshot()
    if not np.isfinite(learner.network.flat).all():
        return Walk(seen, lines, None, "This step would diverge. Lower the learning rate.")

    backward = _Backward(seen, network.overrides, rule, after, gradients, deltas)
    changes = list(backward.changes())
    lines += [*_loss_lines(seen, tally[0], gradients[wiring.output])]
    lines += [*(backward.deltas() if backward.uses_deltas else ()), *changes]
    remark = "" if alone == rule else "Training averages a batch."
    if getattr(rule, "momentum", 0):
        remark += " A first step has no momentum."
    if not gradients[wiring.output].any():
        remark = "No error, so nothing to learn. Try another example."
    return Walk(seen, lines, after, remark.strip())


def _sum_line(seen: NeuronValues, unit: Unit) -> Line | None:
    wiring, connections = seen.wiring, seen.wiring.connections(unit)
    if unit.column not in seen.sums or not wiring.multiplies(unit):
        return None
    pairs = [(seen.value(c.source), c.place.of(seen.weights)) for c in connections if c.source]
    bias = sum(c.place.of(seen.weights) for c in connections if not c.source)
    total = float(seen.sums[unit.column][unit.number])
    rule, rest = "+ bias", f"+ {_factor(bias)}"
    if wiring.has_threshold(unit):
        rule, rest = "− threshold", f"− {_factor(-bias)}"
        rest = f"{rest} = {number(total - bias)} {rest}"
    title, places = f"Sum of {wiring.name(unit)}", tuple(c.place for c in connections)
    numbers = f"{_products(pairs)} {rest} = {number(total)}"
    return Line("Outputs", title, f"sum = Σ input × weight {rule}", numbers, total, unit, places)


def _units(wiring: Wiring, key: str) -> list[Unit]:
    return [Unit(key, i) for i in range(wiring.columns[key].size)]


def _outputs(seen: NeuronValues) -> Iterator[Line]:
    wiring = seen.wiring
    for key, column in wiring.columns.items():
        if key in wiring.inputs:
            continue
        units = _units(wiring, key)
        if key not in seen.sums:
            values = [number(value) for value in seen.values[key][:_MOST_TERMS]]
            listed = ", ".join(values + ["…"] * (column.size > _MOST_TERMS))
            about = wiring.about(column)
            yield Line("Outputs", f"Outputs of {column.title}", about, listed, np.nan, units[0])
            continue
        waiting = []  # a softmax needs every sum before its first output
        for unit in units:
            if line := _sum_line(seen, unit):
                yield line
            waiting.append(_output_line(seen, unit))
            if (wiring.function(unit) or [None])[0] is not ACTIVATIONS["softmax"]:
                yield waiting.pop()
        yield from waiting


def _output_line(seen: NeuronValues, unit: Unit) -> Line:
    function, slope = seen.wiring.function(unit) or (ACTIVATIONS["linear"], 1.0)
    total, value = number(seen.sums[unit.column][unit.number]), seen.value(unit)
    formula = function.formula.replace(" / k", "" if slope == 1 else f" / {slope:g}")
    rule = f"output = {function.title.lower()}(sum), where {function.title.lower()}(x) = {formula}"
    numbers = f"{function.title.lower()}({total}) = {number(value)}"
    return Line("Outputs", f"Output of {seen.wiring.name(unit)}", rule, numbers, value, unit)


def _loss_lines(seen: NeuronValues, total: float, gradients: Array) -> Iterator[Line]:
    wiring, targets, outputs = seen.wiring, seen.targets, seen.values[seen.wiring.output]
    assert targets is not None
    errors, units = outputs - targets, _units(wiring, wiring.output)
    for unit, y, t, error in zip(units, outputs, targets, errors, strict=True):
        numbers = f"{number(y)} − {_factor(t)} = {number(error)}"
        title = f"Error of {wiring.name(unit)}"
        yield Line("Loss", title, "error = output − target", numbers, float(error), unit)
    shown, more = errors[:_MOST_TERMS], " + …" * (len(errors) > _MOST_TERMS)
    if np.allclose(gradients, errors):
        rule, terms = "Σ error² / 2", [f"{_factor(error)}² / 2" for error in shown]
    elif np.allclose(gradients, np.sign(errors)):
        rule, terms = "Σ |error|", [f"|{number(error)}|" for error in shown]
    else:
        rule, more = "Σ target × log(target / output), over the classes (cross-entropy)", ""
        pairs, terms = list(zip(targets, outputs, strict=True)), []
        probs = wiring.resolved.data.target.probs if wiring.resolved.data.target else ()
        classes = [pair for start, stop in probs for pair in pairs[start:stop]]
        if len(classes) < len(pairs):
            rule, more = f"{rule}, + Σ error² / 2 over the numbers", " + …"
        classes += [(1 - targets[a], 1 - outputs[a]) for a, b in probs if b - a == 1]
        terms = [f"{number(t)} × log({number(t)} / {number(y)})" for t, y in classes if t > 0]
    numbers = f"{' + '.join(terms)}{more} = {number(total)}"
    yield Line("Loss", "Loss of this example", f"loss = {rule}", numbers, float(total))


@dataclass
class _Backward:
    """A short formula is used only where it gives the number that the engine did."""

    _seen: NeuronValues
    _overrides: WeightOverrides
    _rule: Rule
    _after: Weights
    _gradients: dict[str, Array]
    _deltas: dict[str, Array]

    def __post_init__(self) -> None:
        wiring = self._wiring = self._seen.wiring
        keys = [k for k in reversed(wiring.columns) if k in self._deltas and k in self._seen.sums]
        self._units = [unit for key in keys for unit in _units(wiring, key)]
        # No gradient flows back through a step, so the rule that trains one goes by the error.
        self.uses_deltas = not any(wiring.has_threshold(unit) for unit in self._units)

    def _error(self, unit: Unit) -> float | None:
        targets = self._seen.targets
        if unit.column != self._wiring.output or targets is None:
            return None
        return self._seen.value(unit) - float(targets[unit.number])

    def deltas(self) -> Iterator[Line]:
        for unit in self._units:
            delta = float(self._deltas[unit.column][unit.number])
            rule, numbers, places = self._delta(unit, delta)
            title, numbers = f"Delta of {self._wiring.name(unit)}", f"{numbers} = {number(delta)}"
            yield Line("Deltas", title, f"delta = {rule}", numbers, delta, unit, places)

    def _delta(self, unit: Unit, delta: float) -> tuple[str, str, tuple[WeightIndex, ...]]:
        seen, wiring, error = self._seen, self._wiring, self._error(unit)
        gradient = float(self._gradients[unit.column][unit.number])
        if error is not None and _close(delta, error):
            output = seen.value(unit)
            return "output − target", f"{number(output)} − {_factor(output - error)}", ()
        function, k = wiring.function(unit) or (ACTIVATIONS["linear"], 1.0)
        if not isinstance(function, Elementwise):
            shared = gradient - delta / seen.value(unit)
            numbers = f"{number(seen.value(unit))} × ({number(gradient)} − {_factor(shared)})"
            return "output × (dL/d(output) − Σ dL/d(output) × output)", numbers, ()
        sums, outputs = seen.sums[unit.column], seen.values[unit.column]
        derivatives = np.empty_like(sums)
        function.backward(sums, outputs, k, np.ones_like(sums), derivatives)()
        rule, numbers = "dL/d(output)", _factor(gradient)
        onward = [bundle for bundle in wiring.bundles if bundle.source == unit.column]
        places: tuple[WeightIndex, ...] = ()
        if error is not None and _close(gradient, error):
            rule = "error"
        elif onward and all(b.multiplies and b.target in self._deltas for b in onward):
            places = tuple(
                WeightIndex(b.target, b.weights or "", (unit.number, j))
                for b in onward
                for j in range(wiring.columns[b.target].size)
            )
            pairs = [(p.of(seen.weights), float(self._deltas[p.node][p.at[1]])) for p in places]
            rule, numbers = "(Σ outgoing weight × the delta there)", _products(pairs)
            numbers = f"({numbers})" if len(pairs) > 1 else numbers
        rule = f"{rule} × the derivative of {function.title.lower()} at the sum (chain rule)"
        return rule, f"{numbers} × {_factor(derivatives[unit.number])}", places

    def changes(self) -> Iterator[Line]:
        for unit in filter(self._wiring.multiplies, self._units):
            for connection in self._wiring.connections(unit):
                yield self._change(unit, connection)

    def _change(self, unit: Unit, connection: Connection) -> Line:
        (source, place), seen, wiring = connection, self._seen, self._wiring
        old, new, given = place.of(seen.weights), place.of(self._after), seen.value(source)
        value, what = new - old, "weight" if source else "bias"
        if not source and wiring.has_threshold(unit):  # it is the weight of an input of −1
            what, old, new, given = "threshold", -old, -new, -given
        change, delta = new - old, float(self._deltas[unit.column][unit.number])
        title = f"{what.capitalize()} of {wiring.name(unit)}"
        if source:
            title = f"Weight from {wiring.name(source)} to {wiring.name(unit)}"
        param = wiring.resolved.parameters[place.node][place.name]
        rate, error = getattr(self._rule, "rate", np.nan), self._error(unit)
        decay = getattr(self._rule, "decay", 0) * param.decays
        product = f"{_factor(delta)} × {_factor(given)}"
        if param.frozen or is_pinned(self._overrides, seen.weights, place):
            rule, numbers = "It is frozen, so the update leaves it alone.", "change"
        elif self.uses_deltas and _close(change, -rate * (delta * given + decay * old), old):
            rule = "change = −learning rate × gradient, where gradient = delta × input"
            numbers = f"−{rate:g} × {product}"
            if decay:
                rule = "change = −learning rate × (delta × input + decay × weight)"
                numbers = f"−{rate:g} × ({product} + {decay:g} × {_factor(old)})"
        elif error is not None and _close(change, -rate * error * given, old):
            rule = "change = −learning rate × error × input"
            numbers = f"−{rate:g} × {_factor(error)} × {_factor(given)}"
        else:
            rule = f"gradient = delta × input, from which {self._rule.title} makes the change"
            numbers = f"{product} = {number(delta * given)}; change"
        ending = f"so the {what} goes from {number(old)} to {number(new)}"
        numbers = f"{numbers} = {number(change)}, {ending}"
        return Line("Changes", title, rule, numbers, value, unit, (place,))


def _close(a: float, b: float, beside: float = 1.0) -> bool:
    """As far as float32 can tell, next to a number of the size of `beside`."""
    return abs(a - b) <= 1e-4 * abs(b) + 3e-7 * abs(beside)
