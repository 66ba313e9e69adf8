"""Every option of the command line and the API: the general ones, and each kind of dataset's."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Annotated

from nnsim.data.kinds import DATASETS
from nnsim.data.options import SHARED_OPTIONS, DataOptions, Option, options_of_class
from nnsim.project.settings_overlay import Overlay
from nnsim.project.thresholds import Asked

_GUESSED, _INSPECT = "Guessed if left out.", ("inspect",)


class Options(DataOptions):
    """What is None or empty is guessed, or left as a saved project has it."""

    kind: Annotated[
        str | None, Option(f"The kind of dataset. {_GUESSED}", "KIND", str, "--as", _INSPECT)
    ] = None
    validation: Annotated[float | None, Option("The fraction for early stopping.")] = None
    test: Annotated[float | None, Option("The fraction kept for the test.")] = None
    split_by: Annotated[
        str | int | None,
        Option(
            f"Hold out the latest rows or whole groups. {_GUESSED}",
            "COLUMN|none",
            commands=_INSPECT,
        ),
    ] = None
    net: Annotated[
        str | None, Option('A template, or layers: "dense:64:relu dropout:0.2".', "NET")
    ] = None
    weights: Annotated[
        str | PathLike[str] | None, Option("A folder with the pretrained weights.", "FOLDER")
    ] = None
    rule: Annotated[str | None, Option("The optimiser or learning rule, such as adam.")] = None
    rate: Annotated[float | None, Option("The learning rate.")] = None
    batch_size: Annotated[int | None, Option("Examples for each update; 0 is all.")] = None
    epochs: Annotated[int | None, Option("Exactly N, in place of early stopping.")] = None
    target_error: Annotated[float | None, Option("Stop at this training loss.")] = None
    loss: Annotated[str | None, Option("auto, squared, absolute or cross-entropy.")] = None
    seed: Annotated[int | None, Option("For the initialisation and the examples' order.")] = None
    threshold: Annotated[
        Asked | None,
        Option("The probability from which the second class is answered.", "[COLUMN=]F", list),
    ] = None
    settings: Annotated[
        Overlay | str | None, Option("Any other settings, as in the project file.", "JSON", str)
    ] = None

    def others(self, known: Mapping[str, Option]) -> list[str]:
        return super().others({**known, **_GENERAL})


def _data_options() -> dict[str, Option]:
    """Kinds may share a name, and the help then says what it means to each."""
    found = dict(SHARED_OPTIONS)
    for kind in DATASETS.values():
        for name, option in kind.options.items():
            first = found.get(name, replace(option, help=""))
            if name in _GENERAL or first.type != option.type:
                raise TypeError(f'{kind.__name__} cannot have the option "{name}": it is taken.')
            if option.help not in first.help:
                help = f"{first.help} {kind.title}: {option.help}".lstrip()
                found[name] = replace(first, help=help, commands=first.commands + option.commands)
    return {n: replace(each, commands=each.commands + _INSPECT) for n, each in found.items()}


_GENERAL = options_of_class(Options)
OPTIONS = {"kind": _GENERAL["kind"], **_data_options(), **_GENERAL}
"""By name, in the order of the help."""
