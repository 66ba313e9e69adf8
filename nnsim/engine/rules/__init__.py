"""The registry of learning rules."""

from typing import Annotated, get_args

from pydantic import Field

from nnsim.engine.rule import Rule
from nnsim.engine.rules import adam, backprop, kohonen, lm, perceptron, rprop, storage, widrow_hoff

_Registered = (
    adam.Adam
    | backprop.Backprop
    | rprop.Rprop
    | lm.LevenbergMarquardt
    | perceptron.Perceptron
    | widrow_hoff.WidrowHoff
    | kohonen.Kohonen
    | storage.Hebbian
    | storage.PseudoInverse
)

AnyRule = Annotated[_Registered, Field(discriminator="kind")]
RULES: dict[str, type[Rule]] = {
    rule.model_fields["kind"].default: rule for rule in get_args(_Registered)
}
