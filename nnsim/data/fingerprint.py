"""The part of an encoding that goes into a run's fingerprint.

Fingerprints are saved, so a field that is added to an encoding, moved or left at its default must
not change them: every saved project would claim that its data has changed. The fields that a class
names in `fingerprinted` therefore count in that order for good, and any other only while it differs
from its default.
"""

import numpy as np
from pydantic_core import to_json

from nnsim.settings import Settings
from nnsim.tensors import Array

_UNCOUNTED = {"rare"}  # fitted for older projects too, and of no effect on any weight


def counted_json(encoding: Settings) -> bytes:
    return to_json(_counted(encoding))


def rounded_bits(numbers: Array) -> Array:
    """The bits of numbers to about 10 digits, as programs save the last few unalike."""
    return (numbers.astype(np.float64).view(np.uint64) + np.uint64(1 << 19)) >> np.uint64(20)


def _counted(value: object) -> object:
    if isinstance(value, Settings):
        names, fields = value.fingerprinted.split(), type(value).model_fields
        later = sorted(fields.keys() - {*names, *_UNCOUNTED})
        names += [name for name in later if getattr(value, name) != fields[name].default]
        return {name: _counted(getattr(value, name, None)) for name in names}
    if isinstance(value, tuple) and value and isinstance(value[0], Settings):
        return [_counted(each) for each in value]
    return value
