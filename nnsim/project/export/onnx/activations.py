"""The activation functions as ONNX operators."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from nnsim.engine.activations import EDGE, LEAK
from nnsim.errors import NnsimError
from nnsim.project.export.onnx.builder import Builder, Tensor
from nnsim.tensors import Span

_PLAIN: dict[str, Callable[[Builder, Tensor], Tensor]] = {
    "linear": lambda b, x: x,
    "step": lambda b, x: b.cast(b("Greater", x, 0.0), np.float32),
    "tanh": lambda b, x: b("Tanh", x),
    "softsign": lambda b, x: b("Softsign", x),
    "relu": lambda b, x: b("Relu", x),
    "leaky-relu": lambda b, x: b("LeakyRelu", x, alpha=float(LEAK)),
    "silu": lambda b, x: b("Mul", x, b("Sigmoid", x)),
}


def activated(b: Builder, sums: Tensor, name: str, width: int, slope: float = 1.0) -> Tensor:
    """`width` is the size of the last axis."""
    if name == "softmax":
        return probs(b, sums, [(0, width)], width)
    if name == "sigmoid":
        sums = sums if slope == 1 else b("Div", sums, float(slope))
        return b("Clip", b("Sigmoid", sums), float(EDGE), float(1 - EDGE))
    if name not in _PLAIN:
        raise NnsimError(f'The activation "{name}" cannot be exported to ONNX.')
    return _PLAIN[name](b, sums)


def probs(b: Builder, sums: Tensor, spans: Sequence[Span], width: int) -> Tensor:
    """Softmax on each stretch, or a sigmoid on a stretch of one. Other sums stay as they are."""
    ends = sorted({0, width, *(end for span in spans for end in span)})
    parts = []
    for start, stop in pairwise(ends):
        part = b.cut(sums, start, stop) if len(ends) > 2 else sums
        if (start, stop) in spans:
            part = b("Softmax", part) if stop - start > 1 else activated(b, part, "sigmoid", 1)
        parts.append(part)
    return b.join(parts)
