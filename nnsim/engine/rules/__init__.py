"""The registry of learning rules."""

from typing import TYPE_CHECKING

from nnsim.engine.rule import Rule
from nnsim.settings import any_of, registry

RULES: dict[str, type[Rule]] = registry(
    __name__,
    "adam:Adam",
    "backprop:Backprop",
    "rprop:Rprop",
    "lm:LevenbergMarquardt",
    "perceptron:Perceptron",
    "widrow_hoff:WidrowHoff",
    "kohonen:Kohonen",
    "storage:Hebbian",
    "storage:PseudoInverse",
)

if TYPE_CHECKING:
    AnyRule = Rule
else:
    AnyRule = any_of(RULES)
