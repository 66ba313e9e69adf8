"""Pictures are listed as thumbnails, each beside its file's name."""

from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.images.pictures import Pictures
from nnsim.gui.pictures.thumbnail import thumbnail
from nnsim.gui.results.examples import Listing


def listing(pictures: Pictures, encoding: ImageEncoding) -> Listing:
    items = pictures.items
    return Listing(
        lambda row: "", {"File": lambda row: items[row].name}, lambda row: thumbnail(items[row])
    )
