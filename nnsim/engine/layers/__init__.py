"""The registry of layers. The palette, file format, `--net` and common tests derive from it."""

from typing import TYPE_CHECKING

from nnsim.engine.layer import Layer
from nnsim.settings import any_of, registry

LAYERS: dict[str, type[Layer]] = registry(
    __name__,
    "input:Input",
    "dense:Dense",
    "rbf:RadialBasis",
    "activation:Activation",
    "conv:Convolution",
    "pooling:MaxPool",
    "pooling:AveragePool",
    "pooling:GlobalPool",
    "flatten:Flatten",
    "pretrained:Pretrained",
    "tdnn:TimeDelay",
    "elman:Elman",
    "jordan:Jordan",
    "lstm:Lstm",
    "gru:Gru",
    "embedding:Embedding",
    "timepool:TimePool",
    "dropout:Dropout",
    "batchnorm:BatchNorm",
    "add:Add",
    "concatenate:Concatenate",
    "competitive:Competitive",
    "competitive:SelfOrganisingMap",
    "associative_memory:Hopfield",
    "associative_memory:Bidirectional",
    "output:Output",
)

if TYPE_CHECKING:
    AnyLayer = Layer
else:
    AnyLayer = any_of(LAYERS)
