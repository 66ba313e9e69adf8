"""Pictures are listed as thumbnails, each beside its file's name."""

from pathlib import PurePath

from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.images.pictures import Pictures
from nnsim.gui.pictures.thumbnail import thumbnail
from nnsim.gui.results.examples import Listing


def listing(pictures: Pictures, encoding: ImageEncoding) -> Listing:
    items = pictures.items
    # A column is too narrow for a whole path, whose start is the same in every row.
    name = {"File": lambda row: PurePath(items[row].name).name}
    return Listing(lambda row: "", name, lambda row: thumbnail(items[row]))
