"""What a template is: a starting point that suits a dataset."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from nnsim.data.dataset import Prepared
from nnsim.engine.graph import Graph
from nnsim.engine.training_settings import Training


@dataclass(frozen=True)
class Template:
    """Both functions take the dataset and its prepared examples, or None if there are none yet."""

    title: str
    build: Callable[[Any, Prepared | None], tuple[Graph, Training]]
    wants: Callable[[Any, Prepared | None], Mapping[str, object]] = lambda *_: {}  # of the dataset
    suits: Callable[[Any], bool] = lambda dataset: True  # whether it is offered at all


@dataclass(frozen=True)
class TemplateFamily:
    """The templates for one kind of dataset."""

    templates: Mapping[str, Template]
    suggest: Callable[[Any, Prepared | None], str]
    training: Callable[[Graph, Any, Prepared | None], Training]  # for layers that the user spelt
    fallback: str  # needs nothing fetched
    completed: Callable[[Graph, Any, Prepared | None], Graph] = lambda chain, *_: chain  # if spelt
    # What takes the place of a network that no longer has the inputs that its data gives, if any.
    followed: Callable[[Graph, Training, Prepared], tuple[Graph, Training] | None] = lambda *_: None
