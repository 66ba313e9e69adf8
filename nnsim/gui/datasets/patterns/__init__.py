"""Patterns for an associative memory, in the window."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:PatternPanel",
    try_it=f"{__name__}.try_it:TryRecall",
    unsupervised_page=f"{__name__}.results:MemoryPage",
    help=dict.fromkeys(("Data", "Results", "Try it"), "maps-and-memories#memories"),
)
