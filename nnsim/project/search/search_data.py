"""What the workers of a search are given: the examples outside the test part, and no paths."""

from dataclasses import dataclass

from nnsim.data.dataset import Dataset, Prepared, Raw
from nnsim.engine.network import Weights
from nnsim.project.evaluation.cross_validation import goes_forward

FEWEST = 15  # examples outside the test part


@dataclass(frozen=True, eq=False)
class SearchData:
    dataset: Dataset
    raw: Raw
    given: Weights  # of precomputed layers
    forward: bool = False  # its folds follow one another in time


def why_not(prepared: Prepared) -> str | None:
    """Why no network can be designed for this data, if none can."""
    if not prepared.encoding.targets:
        return "Auto-design needs a target to judge networks by, and this data has none."
    parts = prepared.parts
    if len(parts.learnable) < FEWEST or (prepared.dataset.in_order and parts.tiny):
        return "There are too few examples to compare networks on. Add more, or just train."
    return None


def gather(prepared: Prepared, raw: Raw, given: Weights, side: int) -> SearchData:
    """`side` is the most pixels along a picture that any trial will want."""
    dataset, own = prepared.dataset.without_test(raw, prepared, side)
    fields = type(dataset).model_fields
    sources = {name: None for name in dataset.source_fields if fields[name].default is None}
    split = dataset.split.changed(validation=0, by=prepared.parts.by)
    return SearchData(dataset.changed(**sources, split=split), own, given, goes_forward(prepared))
