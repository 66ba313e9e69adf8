"""The settings of a training, and the record that it leaves."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from nnsim.engine import losses
from nnsim.engine.rules import AnyRule
from nnsim.engine.rules.adam import Adam
from nnsim.settings import Settings, setting

MAX_EPOCHS = 10_000_000


class Branch(Settings):
    """How one of the networks in an ensemble learns, apart from the others."""

    id: str  # of its last node
    rule: AnyRule
    epochs: Annotated[int, Field(ge=1, le=MAX_EPOCHS)]
    loss: losses.Name = "auto"


class Training(Settings):
    rule: AnyRule = Adam()
    epochs: Annotated[
        int | None,
        setting(
            "Epochs",
            "Passes through the training examples. Automatic is early stopping: training ends when "
            "the loss no longer improves, and keeps the best weights.",
            unset="Automatic",
            ge=1,
            le=MAX_EPOCHS,
        ),
    ] = None
    most_epochs: Annotated[
        int | None,
        setting(
            "Max epochs",
            "A limit for early stopping, which still keeps the best weights.",
            unset="No limit",
            more=True,
            ge=1,
            le=MAX_EPOCHS,
        ),
    ] = None
    target_error: Annotated[
        float | None,
        setting(
            "Target loss",
            "Stop as soon as the training loss is this low.",
            unset="None",
            more=True,
            gt=0,
        ),
    ] = None
    relearn: Annotated[
        bool,
        setting(
            "Refit with the validation data",
            "Once the validation examples have chosen the number of epochs, start again and learn "
            "from them too. The plot and the validation figures stay those of the first time. "
            "It does not apply when you set the epochs.",
            more=True,
        ),
    ] = False
    loss: Annotated[
        losses.Name,
        setting(
            "Loss",
            "What training minimises. Auto is cross-entropy for classification and squared error "
            "for regression. Absolute error cares less about outliers.",
            more=True,
        ),
    ] = "auto"
    seed: Annotated[
        int,
        setting(
            "Seed",
            "Decides the initial weights and the order of examples. One seed always gives one run.",
            more=True,
            ge=0,
            lt=2**31,
        ),
    ] = 0
    branches: tuple[Branch, ...] = ()  # of an ensemble that Auto-design made


class EpochLoss(NamedTuple):
    """The losses after one epoch. Epoch 0 is before training."""

    epoch: int
    training: float  # the mean over the epoch's batches, each measured before its update
    validation: float  # NaN without validation examples


Stop = Literal["settled", "epochs", "target", "diverged", "asked"]


@dataclass(frozen=True)
class Progress:
    """Where a training is."""

    epochs: float  # finished, with the fraction of the one under way
    examples: int  # learnt from so far, counting repeats
    seconds: float  # of work; pauses do not count
    point: EpochLoss | None = None  # set when an epoch has just ended
    preparing: float | None = None  # the fraction done, while the feature cache is filled
    refitting: float | None = None  # the fraction done, of the refit with the validation data
