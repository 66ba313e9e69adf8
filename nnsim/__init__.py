"""nnsim: a neural-network simulator.

model = nnsim.train("cars.csv", target="mpg")
model.predict({"weight": 2200, "horsepower": 90})
model.save("cars.nnsim")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nnsim.errors import NnsimError

if TYPE_CHECKING:
    from nnsim.api import TrainedModel, load, search, train

__all__ = ["NnsimError", "TrainedModel", "load", "search", "train"]


def __getattr__(name: str) -> Any:
    # The API is imported on first use, so that `nnsim --help` need not wait for NumPy.
    if name in __all__:
        return getattr(import_module("nnsim.api"), name)
    raise AttributeError(f"module 'nnsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__  # for completion in a notebook
