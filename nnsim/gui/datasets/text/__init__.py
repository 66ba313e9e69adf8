"""Texts in the window."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:TextPanel",
    listing=f"{__name__}.listing:listing",
    try_it=f"{__name__}.try_it:TryText",
    folders=True,
    help={"Data": "text"},
)
