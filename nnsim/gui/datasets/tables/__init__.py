"""Tables in the window."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:TablePanel",
    listing=f"{__name__}.listing:listing",
    try_it=f"{__name__}.try_it:TryTable",
    help={"Data": "tables"},
)
