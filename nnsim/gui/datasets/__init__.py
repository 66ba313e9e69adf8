"""The Data tab, and a folder for each kind of dataset with all its views."""

KINDS = {
    "table": "nnsim.gui.datasets.tables",
    "series": "nnsim.gui.datasets.series",
    "images": "nnsim.gui.datasets.images",
    "text": "nnsim.gui.datasets.text",
    "letters": "nnsim.gui.datasets.letters",
    "patterns": "nnsim.gui.datasets.patterns",
}
"""By kind of dataset: the package whose `VIEWS` is its `KindViews`."""
