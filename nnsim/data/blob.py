"""Bytes that a dataset keeps, such as a recorded picture. Each is a member of the project file."""

import hashlib
from typing import Any

from pydantic_core import core_schema


class Blob:
    """As JSON it is its digest. pydantic's `context` is the store: blobs by digest."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.digest = hashlib.sha256(content).hexdigest()[:32]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(
            _stored, info_arg=True, when_used="json"
        )
        return core_schema.with_info_plain_validator_function(
            _found, serialization=writer, json_schema_input_schema=core_schema.str_schema()
        )


def _stored(blob: Blob, info: Any) -> str:
    if info.context is not None:
        info.context[blob.digest] = blob
    return blob.digest


def _found(value: object, info: Any) -> Blob:
    if isinstance(value, str) and info.context is not None:
        value = info.context.get(value)
    if not isinstance(value, Blob):
        raise ValueError("its content is missing")
    return value
