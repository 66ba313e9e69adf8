"""The registry of learning rules."""

from typing import TYPE_CHECKING

from nnsim.engine.rule import Rule
from nnsim.settings import any_of, registry

RULES: dict[str, type[Rule]] = registry(
    __name__,
    "adam:Adam",
    "sgd:Sgd",
    "rprop:Rprop",
    "levenberg_marquardt:LevenbergMarquardt",
    "perceptron:Perceptron",
    "widrow_hoff:WidrowHoff",
    "kohonen:Kohonen",
    "hebbian:Hebbian",
    "hebbian:PseudoInverse",
)

if TYPE_CHECKING:
    AnyRule = Rule
else:
    AnyRule = any_of(RULES)
