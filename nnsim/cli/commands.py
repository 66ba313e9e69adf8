"""The commands and their options."""

from pathlib import Path
from time import monotonic
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option, Typer

from nnsim.cli.declared_options import options_from, with_declared_options

_BEGAN = monotonic()  # a search's time includes loading the libraries

app = Typer(
    help="A neural-network simulator. With no command, or just a file, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _option(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


Data = Annotated[Path, Argument(metavar="DATA", help="A data file, a folder or a zip.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A trained .nnsim project.")]
Json = Annotated[bool, _option("Print one JSON object.", None, "--json")]
Output = Annotated[Path | None, _option("Where to save it.", "FILE", "-o", "--output")]
Source = Annotated[Path, Argument(metavar="DATA|PROJECT", help="Data, or a saved project.")]
Folds = Annotated[int | None, _option("Cross-validate, in K parts.", "K")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"nnsim {version('nnsim')}")
        raise Exit


@app.callback()
def _shared(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command("open")
def open_window(file: Annotated[Path | None, Argument(help="A project, or data.")] = None) -> None:
    """Open the window."""
    from importlib import import_module

    # The window and the command line are peers, joined only by this entry point.
    raise Exit(import_module("nnsim.gui.app").run(file))


@with_declared_options(app)
def inspect(
    data: Data,
    csv: Annotated[bool, _option("Print the table as read, as clean CSV.", None, "--csv")] = False,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Say what was understood of some data."""
    if csv and as_json:
        raise BadParameter("Give --csv or --json, not both.")
    from nnsim.cli import inspecting

    inspecting.inspect(data, options_from(given), csv, as_json)


@with_declared_options(app)
def train(
    data: Source, output: Output = None, folds: Folds = None, as_json: Json = False, **given: Any
) -> None:
    """Train a network. Ctrl-C stops early and saves the best model so far."""
    from nnsim.cli import training

    training.train(data, output, options_from(given), as_json, folds)


@with_declared_options(app)
def search(
    data: Source,
    output: Output = None,
    seconds: Annotated[
        float | None, _option("The time for all of it; 60 if left out.", "N")
    ] = None,
    trials: Annotated[int | None, _option("The most networks to try.", "N")] = None,
    cluster: Annotated[
        str | None, _option("A Dask scheduler to run the trials on.", "ADDRESS")
    ] = None,
    folds: Folds = None,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Find a good network, and train it. Ctrl-C stops early and saves the best so far."""
    from nnsim.cli import searching

    how = {"seconds": seconds, "trials": trials, "cluster": cluster, "since": _BEGAN}
    searching.search(options_from(given), data, output, as_json, folds, **how)


@with_declared_options(app)
def predict(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None, _option("Where to save it: .csv or .xlsx.", "FILE", "-o", "--output")
    ] = None,
    **given: Any,
) -> None:
    """Answer every row or picture, as CSV."""
    from nnsim.cli import answering

    answering.predict(model, data, output, options_from(given))


@with_declared_options(app)
def evaluate(model: ModelFile, data: Data, as_json: Json = False, **given: Any) -> None:
    """Score a model on data whose right answers are known."""
    from nnsim.cli import answering

    answering.check(model, data, options_from(given), as_json)


@with_declared_options(app)
def forecast(
    model: ModelFile,
    data: Data,
    steps: Annotated[int, _option("How many steps or letters to add.", "N")],
    output: Output = None,
    temperature: Annotated[float | None, _option("For letters: higher is bolder.", "F")] = None,
    seed: Annotated[int | None, _option("For letters: another gives another text.", "N")] = None,
    **given: Any,
) -> None:
    """Continue a series, as CSV, or a letter stream."""
    from nnsim.cli import forecasting

    forecasting.forecast(
        model, data, steps, output, options_from(given), temperature=temperature, seed=seed
    )


@app.command()
def export(
    model: ModelFile,
    output: Annotated[Path, Argument(metavar="OUT", help="A .onnx, .html, .nnsim or .csv file.")],
    weights: Annotated[
        bool, _option("In a CSV: the weights, not the loss history.", None, "--weights")
    ] = False,
    examples: Annotated[
        bool, _option("In a report: also examples, notes and the data's path.", None, "--examples")
    ] = False,
    keep_rare: Annotated[
        bool,
        _option(
            "In a model: also words and categories that only one example had.", None, "--keep-rare"
        ),
    ] = False,
) -> None:
    """Save as ONNX, a report, the model alone, or CSV."""
    from nnsim.cli import exporting

    exporting.export_file(model, output, weights, examples, keep_rare)


@app.command()
def watch(
    model: ModelFile,
    video: Annotated[Path | None, Argument(help="A video file, in place of a camera.")] = None,
    camera: Annotated[int | None, _option("Which camera, counting from 0.", "N")] = None,
) -> None:
    """Answer what a camera or a video shows, as JSON lines."""
    if video is not None and camera is not None:
        raise BadParameter("Give a video or --camera, not both.")
    from importlib import import_module

    raise Exit(import_module("nnsim.gui.watch_command").run(model, camera, video))


COMMANDS = {
    command.name or command.callback.__name__
    for command in app.registered_commands
    if command.callback
}
