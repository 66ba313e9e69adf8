"""Collects the operators of an ONNX graph. A tensor is known by its name, a plain string."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from nnsim.data.table import unique_names
from nnsim.tensors import Array

Tensor = str
Operand = Tensor | Array | np.generic | float | list[int]
"""A float becomes a float32 constant, and an int or a list of them an int64 one."""
Shape = tuple[int | str, ...]  # a name stands for any size

BATCH = "batch"
PREDICTION = "prediction"
END = 2**62  # of a slice
_ML = "ai.onnx.ml"
# The oldest versions that will do, so that the most programs can run the file.
_OPSET, _TEXT_OPSET, _TEXT_OPERATORS = 18, 20, {"RegexFullMatch", "StringConcat"}


@dataclass(frozen=True)
class Port:
    """An input or an output of the file."""

    name: str
    tensor: Tensor
    type: type  # of NumPy, or str
    shape: Shape
    holds: str  # a sentence for whoever feeds or reads it
    details: dict[str, Any] = field(default_factory=dict)

    def described(self) -> dict[str, Any]:
        type = "string" if self.type is str else np.dtype(self.type).name
        own = {"name": self.name, "type": type, "shape": list(self.shape), "holds": self.holds}
        return own | self.details


def _code(type: type) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(object if type is str else type))


def _typed(name: str, type: type, shape: Shape | None = None, doc: str = "") -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, _code(type), shape, doc)


class Builder:
    """Calling it adds one operator: `b("Add", x, 1.0)` is the tensor x + 1."""

    def __init__(self) -> None:
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.outside: list[str] = []  # what the caller has to do first, a sentence for each step
        self.settings: dict[str, Any] = {}  # what those steps need to know
        self.remarks: list[str] = []  # what else the user should hear
        self.scope = "encoding"  # begins each name, so that a viewer shows what belongs together
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._names: list[Tensor] = []
        self._operators: set[str] = set()

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> Tensor:
        return self._several(operator, 1, operands, attributes)[0]

    def _several(
        self, operator: str, count: int, operands: Sequence[Operand], attributes: dict[str, Any]
    ) -> list[Tensor]:
        inputs = [self._tensor(operand) for operand in operands]
        outputs = [self._name(operator) for _ in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, outputs[0], **attributes))
        self._operators.add(operator)
        return outputs

    def _name(self, word: str) -> Tensor:
        self._names.append(f"{self.scope}/{word}_{len(self._names)}")
        return self._names[-1]

    def _tensor(self, operand: Operand) -> Tensor:
        return operand if isinstance(operand, str) else self.constant(operand)

    def constant(self, value: Array | np.generic | float | list[int]) -> Tensor:
        array = np.asarray(value, np.float32 if type(value) is float else None)
        self._constants.append(numpy_helper.from_array(array, self._name("constant")))
        return self._constants[-1].name

    def text(self, texts: str | Sequence[str]) -> Tensor:
        return self.constant(np.array(texts, object))

    def input(self, name: str, type: type, shape: Shape, holds: str, **details: Any) -> Tensor:
        self.inputs.append(Port(name, self._name("input"), type, shape, holds, details))
        return self.inputs[-1].tensor

    def output(
        self, name: str, tensor: Tensor, type: type, shape: Shape, holds: str, **details: Any
    ) -> None:
        self.outputs.append(Port(name, tensor, type, shape, holds, details))

    def cast(self, x: Tensor, type: type) -> Tensor:
        return self("Cast", x, to=_code(type))

    def cut(self, x: Tensor, start: int, stop: int, axis: int = -1) -> Tensor:
        return self("Slice", x, [start], [stop], [axis])

    def join(self, parts: Sequence[Operand], axis: int = -1) -> Tensor:
        return self._tensor(parts[0]) if len(parts) == 1 else self("Concat", *parts, axis=axis)

    def chained(self, operator: str, parts: Sequence[Tensor]) -> Tensor:
        """An operator of two operands, applied across any number: a + b + c."""
        return reduce(partial(self, operator), parts)

    def column(self, x: Tensor) -> Tensor:
        """With one more axis, of size 1, at the end."""
        return self("Unsqueeze", x, [-1])

    def total(self, x: Tensor, axis: int = -1, keep: bool = False) -> Tensor:
        return self("ReduceSum", x, [axis], keepdims=int(keep))

    def filled(self, like: Tensor, value: Operand, *shape: int) -> Tensor:
        """(batch, *shape) of one value, for as many examples as `like` has."""
        batch = self("Shape", like, end=1)
        return self("Expand", value, self.join([batch, *([size] for size in shape)]))

    def look_up(self, texts: Tensor, places: dict[str, int], other: int = -1) -> Tensor:
        """The number of each text, by its exact spelling."""
        if not places:
            return self("Expand", other, self("Shape", texts))
        table = {"keys_strings": list(places), "values_int64s": list(places.values())}
        return self("LabelEncoder", texts, domain=_ML, default_int64=other, **table)

    def scan(
        self,
        step: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]],
        first: Tensor,
        items: Operand,
        state_type: type = np.float32,
        item_type: type = np.float32,
    ) -> tuple[Tensor, Tensor]:
        """A loop along the first axis of `items`: `state, given = step(state, item)`.

        Returns the last state, and all that was given, which has the state's type.
        """
        outer, self._nodes = self._nodes, []
        state, item = self._name("state"), self._name("item")
        results = [_typed(self("Identity", each), state_type) for each in step(state, item)]
        taken = [_typed(state, state_type), _typed(item, item_type)]
        body = helper.make_graph(self._nodes, self._name("step"), taken, results)
        self._nodes = outer
        last, given = self._several("Scan", 2, [first, items], {"body": body, "num_scan_inputs": 1})
        return last, given

    def finish(self) -> onnx.ModelProto:
        """Inputs and outputs share one set of names. `prediction` has first pick, then inputs."""
        answer, *others = sorted(self.outputs, key=lambda port: port.name != PREDICTION)
        ports = [answer, *self.inputs, *others]
        names = unique_names([port.name for port in ports], self._names)
        for port, name in zip(ports, names, strict=True):
            if name != port.name:
                side = "input" if port in self.inputs else "output"
                self.remarks.append(f'The name "{port.name}" is taken, so that {side} is "{name}".')
        answer, *rest = (replace(port, name=name) for port, name in zip(ports, names, strict=True))
        count = len(self.inputs)
        self.inputs, self.outputs = rest[:count], [answer, *rest[count:]]

        nodes = [helper.make_node("Identity", [p.name], [p.tensor]) for p in self.inputs]
        nodes += self._nodes
        nodes += [helper.make_node("Identity", [p.tensor], [p.name]) for p in self.outputs]
        inputs, outputs = (
            [_typed(port.name, port.type, port.shape, port.holds) for port in side]
            for side in (self.inputs, self.outputs)
        )
        graph = helper.make_graph(nodes, "nnsim", inputs, outputs, self._constants)
        opset = _TEXT_OPSET if self._operators & _TEXT_OPERATORS else _OPSET
        opsets = [helper.make_opsetid("", opset)]
        opsets += [helper.make_opsetid(_ML, 2)] * ("LabelEncoder" in self._operators)
        version = helper.find_min_ir_version_for(opsets)
        return helper.make_model(
            graph, opset_imports=opsets, ir_version=version, producer_name="nnsim"
        )
