"""The part of an encoding that goes into a run's fingerprint.

Fingerprints are saved, so a field that is added to an encoding, or moved within it, must not change
them: every saved project would claim that its data has changed. The fields listed here therefore
count in this order for good, and any other only while it differs from its default.
"""

from pydantic import BaseModel
from pydantic_core import to_json

_TABLE = "kind targets features target_columns names had_header reading"
_CLASSES = "kind name classes commonest threshold softening coding"
COUNTED = {
    "Calendar": "unit step weekdays day regular",
    "CategoryFeature": "column labels typical kind marks_missing",
    "Channel": "name values offset scale limit",
    "ClassTarget": _CLASSES,
    "ColumnSettings": "name role type scaling low high missing day_first reason chosen",
    "Columns": "target others time parts day_first group_by group missing",
    "Dictionary": "terms counts texts",
    "Drawings": "kind shape",
    "FlagFeature": "column labels typical kind",
    "ImageEncoding": "size colour fit ink box kind targets",
    "LetterTarget": f"{_CLASSES} counts",
    "NumberFeature": "kind column offset scale typical lowest highest marks_missing edges fitted",
    "NumberTarget": "kind name offset scale mean",
    "PatternEncoding": "kind targets sides code stored reading",
    "Reading": "encoding separator header_row decimal sheet",
    "SeriesEncoding": (
        "kind targets columns channels window spacing ahead calendar season learnt_until "
        "learnt_points names reading"
    ),
    "StreamEncoding": "kind targets alphabet window",
    "TableEncoding": _TABLE,
    "TextEncoding": f"encoding weighting length {_TABLE} text_columns dictionary",
    "WordEncoding": "kind targets alphabet window",
    "Words": "kind alphabet length",
}
_UNCOUNTED = {"rare"}  # fitted for older projects too, and of no effect on any weight


def counted_json(encoding: BaseModel) -> bytes:
    return to_json(_counted(encoding))


def _counted(value: object) -> object:
    if isinstance(value, BaseModel):
        names = COUNTED.get(type(value).__name__, "kind").split()
        fields = type(value).model_fields
        later = sorted(fields.keys() - {*names, *_UNCOUNTED})
        names += [name for name in later if getattr(value, name) != fields[name].default]
        return {name: _counted(getattr(value, name, None)) for name in names}
    if isinstance(value, tuple) and value and isinstance(value[0], BaseModel):
        return [_counted(each) for each in value]
    return value
