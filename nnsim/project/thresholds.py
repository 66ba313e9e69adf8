"""The thresholds that the user chose, by the name of the target. They outlast any one model."""

from collections.abc import Mapping, Sequence

from nnsim.data.dataset import Encoding
from nnsim.data.targets import threshold_of
from nnsim.errors import NnsimError

Thresholds = Mapping[str, float]
Asked = float | str | Sequence[str] | Thresholds
"""The option: one number for every target that has a threshold, or `NAME=0.2` for each."""


def thresholds_of(encoding: Encoding) -> dict[str, float]:
    found = {target.name: threshold_of(target) for target in encoding.targets}
    return {name: threshold for name, threshold in found.items() if threshold is not None}


def with_thresholds(encoding: Encoding, thresholds: Thresholds) -> Encoding:
    """The very same encoding, if it has them already."""
    own = thresholds_of(encoding)
    new = {name: value for name, value in thresholds.items() if own.get(name, value) != value}
    targets = [t.changed(threshold=new[t.name]) if t.name in new else t for t in encoding.targets]
    return encoding.changed(targets=targets) if new else encoding


def thresholds_asked(asked: Asked, encoding: Encoding) -> dict[str, float]:
    if isinstance(asked, Mapping):
        pairs = list(asked.items())
    else:
        words = asked if isinstance(asked, list | tuple) else [asked]
        pairs = [str(word).rpartition("=")[::2] for word in words]  # type: ignore[misc]
    own, found = thresholds_of(encoding), dict[str, float]()
    for name, value in pairs:
        if not own or (name and name not in own):
            which = f'"{name}" is' if name else "this data has"
            raise NnsimError(
                f"A threshold is for a target of two classes or of tags, and {which} neither."
            )
        try:
            threshold = float(value)
        except (TypeError, ValueError):
            threshold = -1
        if not 0 <= threshold <= 1:
            raise NnsimError(f"A threshold is a probability from 0 to 1, unlike {value!r}.")
        found |= dict.fromkeys([name] if name else own, threshold)
    return found


def thresholds_said(thresholds: Thresholds, encoding: Encoding) -> dict[str, Asked]:
    """The option that gives these thresholds, if any is not the usual one."""
    own = thresholds_of(with_thresholds(encoding, thresholds))
    if set(own.values()) <= {0.5}:
        return {}
    return {"threshold": own.popitem()[1] if len(own) == 1 else own}
