"""The base of everything that is declared once: layers, rules, datasets and encodings.

A declaration's fields feed validation, the settings form, tooltips, the project file and the
reference page.
"""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nnsim.errors import NnsimError


def setting(
    title: str,
    description: str,
    *,
    more: bool = False,
    when: tuple[str, str] | None = None,
    unset: str | None = None,
    names: Mapping[str, str] | None = None,
    **bounds: Any,
) -> Any:
    """Describe a field that users set, as in `units: Annotated[int, setting(...)] = 16`.

    `more` folds the field away under "More". `when=(name, value)` shows it only while another
    field has that value. `unset` is the word for `None` in an optional field. `names` are the
    words shown for saved choices. `bounds` are pydantic's `ge`, `gt`, `le` and `lt`.
    """
    extra: dict[str, Any] = {"more": more, "when": when, "unset": unset, "names": names}
    return Field(title=title, description=description, json_schema_extra=extra, **bounds)


class Settings(BaseModel):
    """An immutable, validated value."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    fingerprinted: ClassVar[str] = "kind"  # of an encoding's parts: see data/fingerprint.py

    @classmethod
    def checked(cls, /, **fields: Any) -> Self:
        """Build from what a user gave, with a plain message for a value that cannot be."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise NnsimError(cls._explain(error)) from None

    def changed(self, /, **fields: Any) -> Self:
        """A copy with some fields replaced. Unlike pydantic's `model_copy`, it validates."""
        own = {name: getattr(self, name) for name in type(self).model_fields}
        return self.checked(**{**own, **fields})

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        if not first["loc"]:
            return reason
        name = str(first["loc"][0])
        if name not in cls.model_fields:
            return f'There is no setting "{name}" among these: {", ".join(cls.model_fields)}.'
        title = cls.model_fields[name].title or name
        reason = reason.partition(", unable to parse")[0]
        return f"{title} cannot be {first['input']!r}: {reason.replace('Input', 'it', 1)}."


def registry(package: str, *names: str) -> dict[str, Any]:
    """The classes that are named as `file:Class`, each under its `kind`."""
    classes = (resolve_name(f"{package}.{name}") for name in names)
    return {each.model_fields["kind"].default: each for each in classes}


def any_of(kinds: Mapping[str, type[Settings]]) -> Any:
    """The type of a field that holds one of these, which its `kind` tells in a file."""
    return Annotated[reduce(or_, kinds.values()), Field(discriminator="kind")]
