"""The registry of kinds of dataset."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from nnsim.data.dataset import DataOptions, Dataset, Raw
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.encoding import ImageEncoding
from nnsim.data.letters.dataset import LetterDataset
from nnsim.data.letters.stream import StreamEncoding
from nnsim.data.letters.words import WordEncoding
from nnsim.data.patterns.dataset import PatternDataset
from nnsim.data.patterns.encoding import PatternEncoding
from nnsim.data.series.dataset import SeriesDataset
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.encoding import TableEncoding
from nnsim.data.text.dataset import TextDataset
from nnsim.data.text.encoding import TextEncoding
from nnsim.errors import NnsimError

AnyDataset = Annotated[
    TableDataset | PatternDataset | ImageDataset | SeriesDataset | TextDataset | LetterDataset,
    Field(discriminator="kind"),
]
AnyEncoding = Annotated[
    TableEncoding
    | PatternEncoding
    | ImageEncoding
    | SeriesEncoding
    | TextEncoding
    | StreamEncoding
    | WordEncoding,
    Field(discriminator="kind"),
]
DATASETS: dict[str, type[Dataset]] = {
    "table": TableDataset,
    "series": SeriesDataset,
    "images": ImageDataset,
    "text": TextDataset,
    "letters": LetterDataset,
    "patterns": PatternDataset,
}
"""Later kinds are asked first whether a source is theirs. A table takes whatever is left."""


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
    if type(dataset) is not TableDataset:
        return dataset
    suitable = (kind for kind in reversed(DATASETS.values()) if not options.others(kind))
    return next(filter(None, (kind.claims(dataset, raw, options) for kind in suitable)), dataset)


def dataset_at(path: Path, kind: str | None = None) -> Dataset:
    """The dataset for a file or a folder, with nothing read or guessed yet."""
    whole = path.absolute()
    name = path.resolve().name if path.is_dir() else path.stem
    return kind_for(path, kind).checked(name=name or "Data", path=whole)
