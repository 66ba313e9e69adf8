"""Pictures in the window."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:ImagePanel",
    listing=f"{__name__}.listing:listing",
    try_it=f"{__name__}.try_it:TryPictures",
    folders=True,
    help={"Data": "images", "Try it": "camera"},
)
