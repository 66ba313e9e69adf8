"""The registry of layers. The palette, file format, `--net` and common tests derive from it."""

from typing import Annotated, get_args

from pydantic import Field

from nnsim.engine.layer import Layer
from nnsim.engine.layers import (
    activation,
    add,
    batchnorm,
    competitive,
    concatenate,
    conv,
    dense,
    dropout,
    elman,
    embedding,
    flatten,
    gru,
    input,
    jordan,
    lstm,
    memory,
    output,
    pooling,
    pretrained,
    rbf,
    tdnn,
    timepool,
)

_Registered = (
    input.Input
    | dense.Dense
    | rbf.RadialBasis
    | activation.Activation
    | conv.Convolution
    | pooling.MaxPool
    | pooling.AveragePool
    | pooling.GlobalPool
    | flatten.Flatten
    | pretrained.Pretrained
    | tdnn.TimeDelay
    | elman.Elman
    | jordan.Jordan
    | lstm.Lstm
    | gru.Gru
    | embedding.Embedding
    | timepool.TimePool
    | dropout.Dropout
    | batchnorm.BatchNorm
    | add.Add
    | concatenate.Concatenate
    | competitive.Competitive
    | competitive.Map
    | memory.Hopfield
    | memory.Bidirectional
    | output.Output
)

AnyLayer = Annotated[_Registered, Field(discriminator="kind")]
LAYERS: dict[str, type[Layer]] = {
    layer.model_fields["kind"].default: layer for layer in get_args(_Registered)
}
