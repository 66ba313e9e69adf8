"""From the network's outputs to answers in the user's units, as `nnsim.data.targets` does it."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from nnsim.data.targets import ClassTarget, NumberTarget, TagsTarget, Target
from nnsim.project.export.onnx.builder import BATCH, PREDICTION, Builder, Tensor
from nnsim.project.export.onnx.cells import fits_float32
from nnsim.project.export.onnx.context import Flow
from nnsim.project.export.onnx.network import run
from nnsim.project.inference.reconstruction import MOST_CODED, code_node, group_grid
from nnsim.project.model import Model
from nnsim.tensors import MAIN_INPUT


class AnswerTensors(NamedTuple):
    """One target's answers."""

    name: str
    values: Tensor  # (batch,)
    type: type
    confidence: Tensor | None = None
    probs: Tensor | None = None
    classes: Sequence[str] = ()


def outputs_of(b: Builder, model: Model, fed: Mapping[str, Flow]) -> Tensor:
    return run(b, model.resolved, model.weights, fed)[model.graph.output.id].data


def answer(b: Builder, model: Model, fed: Mapping[str, Flow]) -> None:
    """Run the network, and give one answer for each example."""
    if not model.encoding.targets:
        return give(b, _findings(b, model, fed))
    outputs, start, each = outputs_of(b, model, fed), 0, []
    for target in model.encoding.targets:
        each.append(_decoded(b, target, b.cut(outputs, start, start := start + target.width)))
    return give(b, each)


def give(b: Builder, each: Sequence[AnswerTensors]) -> None:
    """Outputs that are named like the columns of `nnsim predict`."""
    for own in each:
        ending = f"_{own.name}" * (len(each) > 1)
        b.output(PREDICTION + ending, own.values, own.type, (BATCH,), f"The {own.name}.")
        if own.confidence:
            holds = "The probability of the class, or set of tags, that is answered."
            b.output(f"confidence{ending}", own.confidence, np.float32, (BATCH,), holds)
        if own.probs:
            shape, holds = (BATCH, len(own.classes)), "The probability of each class or tag."
            classes = list(own.classes)
            b.output(f"chances{ending}", own.probs, np.float32, shape, holds, classes=classes)
    if len(each) > 1:
        type = next(t for t in (str, np.float64, np.float32) if any(s.type is t for s in each))
        table = b.join([b.column(b.cast(own.values, type)) for own in each])
        names, holds = [own.name for own in each], "All the answers, side by side."
        b.output(PREDICTION, table, type, (BATCH, len(each)), holds, columns=names)


def _decoded(b: Builder, target: Target, outputs: Tensor) -> AnswerTensors:
    if isinstance(target, NumberTarget):
        values = b.cast(b("Squeeze", outputs, [1]), np.float64)
        values = b("Add", b("Mul", values, np.float64(target.scale)), np.float64(target.offset))
        std, zero = abs(target.scale), np.float64(0)
        narrow = fits_float32(abs(target.offset) + std, std)
        if target.shift is not None:
            ratios = b("Add", b("Exp", b("Min", values, zero)), b("Max", values, zero))
            values = b("Sub", b("Mul", ratios, np.float64(target.knee)), np.float64(target.shift))
            narrow = fits_float32(target.knee, target.knee)
        if target.lowest is not None:
            values = b("Max", values, np.float64(target.lowest))
        type = np.float32 if narrow else np.float64
        return AnswerTensors(target.name, b.cast(values, type), type)
    if isinstance(target, TagsTarget):
        return _tags(b, target, b("Clip", outputs, 0.0, 1.0))
    best, probs = decide(b, target, outputs)
    return chosen(b, target.name, target.classes, best, probs)


def _tags(b: Builder, target: TagsTarget, probs: Tensor) -> AnswerTensors:
    """See `TagsTarget.decide`."""
    given, places = b("GreaterOrEqual", probs, float(target.threshold)), np.arange(target.width)
    if not target.optional:
        given = b("Or", given, b("Equal", b("ArgMax", probs, axis=1), places))
    sure = b("Where", given, probs, b("Sub", 1.0, probs))
    # Each tag is written as nothing, as itself, or after a separator if another came before it.
    ones = b.cast(given, np.int64)
    forms = b("Mul", ones, b("Min", b("CumSum", ones, 1), 2))
    spellings = [each for tag in target.tags for each in ("", tag, target.separator + tag)]
    pieces = b("Gather", b.text(spellings), b("Add", forms, 3 * places))
    text = b.chained("StringConcat", [b("Gather", pieces, i, axis=1) for i in places.tolist()])
    confidence = b("ReduceProd", sure, [1], keepdims=0)
    return AnswerTensors(target.name, text, str, confidence, probs, target.tags)


def chosen(
    b: Builder, name: str, classes: Sequence[str], best: Tensor, probs: Tensor
) -> AnswerTensors:
    confidence = b("GatherND", probs, b.column(best), batch_dims=1)
    return AnswerTensors(name, b("Gather", b.text(classes), best), str, confidence, probs, classes)


def decide(b: Builder, target: ClassTarget, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The place of each example's class, and the probabilities of all. See `ClassTarget.decode`."""
    probs = b("Clip", outputs, 0.0, 1.0)
    if target.binary:  # a class's probability is that of all its bits
        both = b.join([b.column(b("Sub", 1.0, probs)), b.column(probs)])
        logs = b("Flatten", b("Log", _sharpened(b, target, both)))  # off, on, off, on...
        codes = target.codes(np.arange(len(target.classes))).T
        uses = np.stack([~codes, codes], axis=1).reshape(-1, len(target.classes))
        probs = b("Softmax", b("MatMul", logs, uses.astype(np.float32)))
    else:
        probs = _sharpened(b, target, probs)
    if len(target.classes) == 2:
        second = b("GreaterOrEqual", b("Gather", probs, 1, axis=1), float(target.threshold))
        return b.cast(second, np.int64), probs
    return b("ArgMax", probs if target.binary else outputs, axis=1, keepdims=0), probs


def _sharpened(b: Builder, target: ClassTarget, probs: Tensor) -> Tensor:
    if target.floor:
        probs = b("Softplus", b("Sub", b("Mul", probs, 4 / target.floor), 4.0))
    probs = b("Add", probs, 1e-12)
    return b("Div", probs, b.total(probs, keep=True))


def _findings(b: Builder, model: Model, fed: Mapping[str, Flow]) -> list[AnswerTensors]:
    """With no target: the group, or else the error and the code. See `reconstruction.findings`."""
    resolved = model.resolved
    flows = run(b, resolved, model.weights, fed)
    last = flows[model.graph.output.id]
    if last.winners:
        names = [str(number + 1) for number in range(prod(group_grid(resolved)))]
        return [AnswerTensors("group", b("Gather", b.text(names), last.winners), str)]
    errors = b("Sub", last.data, b("Flatten", fed[MAIN_INPUT].data))
    error = b("Sqrt", b("ReduceMean", b("Mul", errors, errors), [1], keepdims=0))
    each = [AnswerTensors("error", error, np.float32)]
    if (id := code_node(resolved)) and (size := resolved.specs[id].size) <= MOST_CODED:
        codes = b("Flatten", flows[id].data)
        for i in range(size):
            each.append(AnswerTensors(f"code_{i + 1}", b("Gather", codes, i, axis=1), np.float32))
    return each
