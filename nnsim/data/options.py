"""The options of the command line and the API. Each is declared once, as an `Option`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self, get_args, get_origin, get_type_hints

from pydantic.fields import FieldInfo

ANSWERING = ("predict", "evaluate")
_METAVARS = {int: "N", float: "F", str: "NAME"}


@dataclass(frozen=True)
class Option:
    """Among a field's annotations, it makes that field an option of the same name.

    There, what is left out is taken from the field. A `list` is given by repeating the option,
    and a `dict` by repeating it as NAME=VALUE.
    """

    help: str = ""
    metavar: str = ""
    type: Any = None  # bool, int, float, str, list or dict
    flag: str = ""  # on the command line, where that is not `--name` or `--name/--no-name`
    commands: tuple[str, ...] = ()  # those that take it beside train and search

    def spelling(self, name: str) -> str:
        word = name.replace("_", "-")
        return self.flag or (f"--{word}/--no-{word}" if self.type is bool else f"--{word}")

    def completed(self, annotation: Any, description: str = "") -> Self:
        """With what it leaves out taken from a field's type and the first sentence of its text."""
        kind, metavar = self.type or annotation, self.metavar
        while get_origin(kind) not in (None, Literal):  # such as `int | None`
            kind = get_args(kind)[0]
        if get_origin(kind) is Literal:
            kind, metavar = str, metavar or "|".join(get_args(kind))
        help = self.help or description.partition(". ")[0].removesuffix(".") + "."
        return replace(self, help=help, metavar=metavar or _METAVARS.get(kind, ""), type=kind)


def options_of_fields(fields: Mapping[str, FieldInfo]) -> dict[str, Option]:
    return {
        name: each.completed(field.annotation, field.description or "")
        for name, field in fields.items()
        for each in field.metadata
        if isinstance(each, Option)
    }


def options_of_class(cls: type) -> dict[str, Option]:
    """Those among its own annotations, and not its bases'."""
    hints = get_type_hints(cls, include_extras=True)
    annotated = {name: get_args(hints[name]) for name in cls.__annotations__}
    return {name: option.completed(kind) for name, (kind, option) in annotated.items()}


class DataOptions:
    """What the user gave, by name. None or empty leaves a setting alone.

    The options here are shared by several kinds of dataset. A kind reads its own with `given`.
    """

    target: Annotated[
        Sequence[str | int], Option("What to predict: a name, or a number from 1.", "COLUMN", list)
    ] = ()
    ignore: Annotated[Sequence[str | int], Option("A column to leave out.", "COLUMN", list)] = ()
    no_target: Annotated[
        bool | None, Option("Unsupervised: learn from the inputs alone.", flag="--no-target")
    ] = None
    missing: Annotated[
        Sequence[str], Option("A cell value that means missing, such as -999.", "VALUE", list)
    ] = ()
    reading: Annotated[
        Mapping[str, Any],
        Option(
            "Set encoding, separator, header_row, decimal, sheet or totals.",
            "SETTING=VALUE",
            dict,
            flag="--read",
            commands=(*ANSWERING, "forecast"),
        ),
    ] = {}

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            if value if isinstance(value, tuple | list | dict) else value is not None:
                setattr(self, name, value)

    def given(self, *names: str) -> dict[str, Any]:
        """Those of these names that have a value or, with no names, all that have one."""
        return {name: value for name, value in vars(self).items() if name in names or not names}

    def get(self, name: str, default: Any = None) -> Any:
        return vars(self).get(name, default)

    def changed(self, **values: Any) -> Self:
        return type(self)(**self.given() | values)

    def others(self, known: Mapping[str, Option]) -> list[str]:
        """The names of the data's options that were given, but are not among a kind's."""
        return [name for name in self.given() if name not in known]


SHARED_OPTIONS = options_of_class(DataOptions)


def shared(*names: str) -> dict[str, Option]:
    """For the `options` of a kind that takes these."""
    return {name: SHARED_OPTIONS[name] for name in names}
