"""The registry of kinds of dataset."""

from pathlib import Path
from typing import TYPE_CHECKING

from nnsim.data.dataset import Dataset, Encoding, Raw
from nnsim.data.options import DataOptions
from nnsim.errors import NnsimError
from nnsim.settings import any_of, registry

DATASETS: dict[str, type[Dataset]] = registry(
    "nnsim.data",
    "tables.dataset:TableDataset",
    "series.dataset:SeriesDataset",
    "images.dataset:ImageDataset",
    "text.dataset:TextDataset",
    "letters.dataset:LetterDataset",
    "patterns.dataset:PatternDataset",
)
"""Later kinds are asked first whether a source is theirs. A table takes whatever is left."""

if TYPE_CHECKING:
    AnyDataset = Dataset
    AnyEncoding = Encoding
else:  # as a project file holds them
    AnyDataset = any_of(DATASETS)
    AnyEncoding = any_of({e.__name__: e for each in DATASETS.values() for e in each.encodings})


def kind_for(source: object, kind: str | None = None) -> type[Dataset]:
    """`source` is a path, or objects in memory. `kind` overrides the guess."""
    if kind is None:
        return next(each for each in reversed(DATASETS.values()) if each.recognises(source))
    if kind.lower() not in DATASETS:
        raise NnsimError(
            f'"{kind}" is not a kind of dataset that nnsim knows. It knows: {", ".join(DATASETS)}.'
        )
    return DATASETS[kind.lower()]


def refined(dataset: Dataset, raw: Raw, options: DataOptions) -> Dataset:
    """What was taken for a table may show itself as another kind, once it has been read."""
    if dataset.kind != "table":
        return dataset
    suitable = (kind for kind in reversed(DATASETS.values()) if not options.others(kind.options))
    return next(filter(None, (kind.claims(dataset, raw, options) for kind in suitable)), dataset)


def dataset_at(path: Path, kind: str | None = None) -> Dataset:
    """The dataset for a file or a folder, with nothing read or guessed yet."""
    whole = path.absolute()
    name = path.resolve().name if path.is_dir() else path.stem
    return kind_for(path, kind).checked(name=name or "Data", path=whole)
