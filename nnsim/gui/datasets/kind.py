"""What a kind of dataset brings to the window."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from nnsim.gui.datasets import KINDS


@dataclass(frozen=True)
class KindViews:
    """Each part is named as "module:Name", so that it is imported only when it is first shown."""

    panel: str = "nnsim.gui.datasets.general:GeneralPanel"
    """The Data tab: a `Panel`."""

    listing: str = "nnsim.gui.datasets.general:listing"
    """How examples are listed: a function from raw examples and their encoding to a `Listing`."""

    try_it: str | Mapping[str, str] = ""
    """A `TryPanel`, or one for each kind of encoding. Without it, Try it answers only files."""

    regression_plot: str = "nnsim.gui.results.scatter:Scatter"
    """The plot in Results for a numeric target: a `RegressionPlot`."""

    results: str = ""
    """An `OwnPage`, which Results shows first. A switch leads to the general page."""

    unsupervised_page: str = ""
    """Results where there is no target: a `Page`. Without it, the network decides the page."""

    folders: bool = False
    """Whether a folder can be a source of examples."""

    help: Mapping[str, str] = field(default_factory=dict)
    """By tab: the address in the manual that F1 opens, in place of the tab's general one."""


def views_of(dataset_kind: str) -> KindViews:
    views: KindViews = import_module(KINDS[dataset_kind]).VIEWS
    return views
