"""Gives a command the options of `nnsim.project.options`, only once it is run or explained.

Declaring them takes NumPy and pydantic, which `nnsim --help` must not wait for.
"""

from collections.abc import Callable
from functools import cached_property
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import BadParameter, Typer
from typer.core import TyperCommand
from typer.main import get_command

if TYPE_CHECKING:
    from nnsim.data.options import Option
    from nnsim.project.options import Options

Command = Callable[..., None]


class _LazyCommand(TyperCommand):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._own = vars(self).pop("params")

    @cached_property
    def params(self) -> list[Any]:  # type: ignore[override]
        from nnsim.project.options import OPTIONS

        def holder() -> None: ...

        holder.__signature__ = Signature(  # type: ignore[attr-defined]
            [
                _parameter(name, option)
                for name, option in OPTIONS.items()
                if self.name in ("train", "search", *option.commands)
            ]
        )
        app = Typer(add_completion=False)
        app.command()(holder)
        return [*self._own, *get_command(app).params]


def _parameter(name: str, option: "Option") -> Parameter:
    kind = list[str] if option.type in (list, dict) else option.type
    spelt = typer.Option(
        option.spelling(name), help=option.help, metavar=option.metavar or None, show_default=False
    )
    annotation = Annotated[kind | None, spelt]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def with_declared_options(app: Typer) -> Callable[[Command], Command]:
    """As `app.command()`. The declared options come in the function's last parameter, `**given`."""

    def register(command: Command) -> Command:
        *own, _ = (whole := signature(command)).parameters.values()
        command.__signature__ = whole.replace(parameters=own)  # type: ignore[attr-defined]
        return app.command(cls=_LazyCommand)(command)

    return register


def options_from(given: dict[str, Any]) -> "Options":
    from nnsim.project.options import OPTIONS, Options

    pairs = {name: _pairs(given[name] or ()) for name in given if OPTIONS[name].type is dict}
    return Options(**given | pairs)


def _pairs(words: tuple[str, ...]) -> dict[str, str]:
    if wrong := [word for word in words if "=" not in word]:
        raise BadParameter(f'"{wrong[0]}" should have the form NAME=VALUE.')
    return dict(word.rsplit("=", 1) for word in words)
