"""How well each layer suits the data, found by asking the layers themselves."""

from math import prod

from nnsim.engine.layer import Layer
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, DataSpec, TensorSpec


def suitability(layer: type[Layer], data: DataSpec) -> int:
    """1 if it is made for data of this shape, -1 if it cannot take it, and else 0."""
    spec = data.inputs.get(MAIN_INPUT)
    if spec is None or layer.merges:
        return 0
    if layer.place == "last" and not data.signs:  # it drops the target by itself
        data = DataSpec.mirroring(spec)
    if "size" in layer.wants and spec.is_picture:  # it sets the pictures that it needs
        return 1
    if not _takes(layer, spec, data):
        return -1
    # With one axis fewer, a picture is a sequence of rows, and a sequence a flat list.
    plainer = TensorSpec((*spec.shape[:-2], prod(spec.shape[-2:])))
    return 0 if _takes(layer, plainer, data) else 1


def _takes(layer: type[Layer], spec: TensorSpec, data: DataSpec) -> bool:
    try:
        layer.checked().output([spec], data)
    except NnsimError:
        return False
    return True
