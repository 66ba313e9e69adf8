"""The registry of kinds of dataset."""

from nnsim.data.dataset import Dataset
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.encoding import TableEncoding

AnyDataset = TableDataset
AnyEncoding = TableEncoding
DATASETS: dict[str, type[Dataset]] = {"table": TableDataset}
