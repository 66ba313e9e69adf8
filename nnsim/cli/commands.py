"""The commands and their options."""

from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Exit, Option, Typer

if TYPE_CHECKING:
    from nnsim.project.create import Options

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
Word = str | None
Words = list[str] | None
Kind = Annotated[Word, _option("The kind of dataset. Guessed if left out.", "KIND", "--as")]
Target = Annotated[Words, _option("What to predict: a name, or a number from 1.", "COLUMN")]
Ignore = Annotated[Words, _option("A column to leave out.", "COLUMN")]
Types = Annotated[
    Words, _option("Read as number, category, date, tags or text.", "COLUMN=TYPE", "--type")
]
Missing = Annotated[Words, _option("A cell value that means missing, such as -999.", "VALUE")]
Reading = Annotated[
    Words,
    _option(
        "Set encoding, separator, header_row, decimal, sheet or totals.", "SETTING=VALUE", "--read"
    ),
]
Time = Annotated[Word, _option("The column that puts a series in order.", "COLUMN")]
SplitBy = Annotated[
    Word, _option("Hold out the latest rows or whole groups. Guessed if left out.", "COLUMN|none")
]
Output = Annotated[Path | None, _option("Where to save it.", "FILE", "-o", "--output")]
Size = Annotated[int | None, _option("Pixels along each side of a picture.", "N")]
Grey = Annotated[bool | None, _option("Guessed if left out.", None, "--grey/--colour")]
Fit = Annotated[Word, _option("Make pictures square by crop, pad or stretch.", "HOW")]
Ink = Annotated[
    bool | None, _option("Invert, crop and centre handwriting.", None, "--ink/--no-ink")
]


def _pairs(words: Words) -> dict[str, str]:
    if wrong := [word for word in words or () if "=" not in word]:
        raise BadParameter(f'"{wrong[0]}" should have the form NAME=VALUE.')
    return dict(word.rsplit("=", 1) for word in words or ())


def _options(arguments: dict[str, Any]) -> "Options":
    """Those of a command's arguments that `Options` has too."""
    from nnsim.project.create import Options

    given = {name: arguments.get(name) for name in Options.__dataclass_fields__}
    given |= {name: _pairs(given[name]) for name in ("types", "reading", "group")}
    return Options(**{name: value for name, value in given.items() if value is not None})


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


@app.command()
def inspect(
    data: Data,
    csv: Annotated[bool, _option("Print the table as read, as clean CSV.", None, "--csv")] = False,
    kind: Kind = None,
    target: Target = None,
    ignore: Ignore = None,
    types: Types = None,
    missing: Missing = None,
    reading: Reading = None,
    time: Time = None,
    split_by: SplitBy = None,
    size: Size = None,
    grey: Grey = None,
    fit: Fit = None,
    as_json: Json = False,
) -> None:
    """Say what was understood of some data."""
    options = _options(locals())
    if csv and as_json:
        raise BadParameter("Give --csv or --json, not both.")
    from nnsim.cli import inspecting

    inspecting.inspect(data, options, csv, as_json)


@app.command()
def train(
    data: Annotated[Path, Argument(metavar="DATA|PROJECT", help="Data, or a saved project.")],
    output: Output = None,
    kind: Kind = None,
    target: Target = None,
    no_target: Annotated[
        bool | None, _option("Learn groups or a code from the inputs alone.", None, "--no-target")
    ] = None,
    ignore: Ignore = None,
    types: Types = None,
    missing: Missing = None,
    reading: Reading = None,
    scaling: Annotated[Word, _option("bins, standard, 0..1, -1..1 or none.", "NAME")] = None,
    transform: Annotated[
        Word, _option("Of a number target: auto, log, non-negative or none.", "NAME")
    ] = None,
    size: Size = None,
    grey: Grey = None,
    fit: Fit = None,
    ink: Ink = None,
    augment: Annotated[
        bool | None, _option("Vary the training pictures.", None, "--augment/--no-augment")
    ] = None,
    mirror: Annotated[
        bool | None, _option("Also swap their left and right.", None, "--mirror/--no-mirror")
    ] = None,
    weighting: Annotated[
        Word, _option("Of words: relevance, tf-idf, counts or presence.", "NAME")
    ] = None,
    pairs: Annotated[
        bool | None, _option("Also count pairs of words.", None, "--pairs/--no-pairs")
    ] = None,
    stems: Annotated[
        bool | None, _option("Also count the beginnings of words.", None, "--stems/--no-stems")
    ] = None,
    dictionary: Annotated[
        int | None, _option("The most terms that a text model knows.", "N")
    ] = None,
    window: Annotated[int | None, _option("How many values or letters it sees.", "N")] = None,
    spacing: Annotated[int | None, _option("Steps between a window's taps.", "N")] = None,
    ahead: Annotated[int | None, _option("Steps of a series to predict at once.", "N")] = None,
    values: Annotated[Word, _option("A series as plain, differences or percent.", "HOW")] = None,
    time: Time = None,
    input: Annotated[Words, _option("A column that a series is predicted from.", "COLUMN")] = None,
    group: Annotated[Words, _option("The one group of rows to keep.", "COLUMN=VALUE")] = None,
    validation: Annotated[
        float | None, _option("The fraction that says when to stop.", "F")
    ] = None,
    test: Annotated[float | None, _option("The fraction kept for the test.", "F")] = None,
    split_by: SplitBy = None,
    net: Annotated[
        Word, _option('A template, or layers: "dense:64:relu dropout:0.2".', "NET")
    ] = None,
    weights: Annotated[
        Path | None, _option("A folder with the pretrained weights.", "FOLDER")
    ] = None,
    rule: Annotated[Word, _option("The learning rule, such as adam or backprop.", "NAME")] = None,
    rate: Annotated[float | None, _option("The learning rate.", "F")] = None,
    batch_size: Annotated[int | None, _option("Examples an update; 0 is all.", "N")] = None,
    epochs: Annotated[int | None, _option("Exactly N. Left out, it stops by itself.", "N")] = None,
    target_error: Annotated[float | None, _option("Stop at this training error.", "F")] = None,
    loss: Annotated[Word, _option("auto, squared, absolute or cross-entropy.", "NAME")] = None,
    seed: Annotated[int | None, _option("For first weights and example order.", "N")] = None,
    threshold: Annotated[
        Words, _option("The probability from which the second class is answered.", "[COLUMN=]F")
    ] = None,
    settings: Annotated[
        Word, _option("Any other settings, as in the project file.", "JSON")
    ] = None,
    folds: Annotated[int | None, _option("Cross-validate, in K parts.", "K")] = None,
    as_json: Json = False,
) -> None:
    """Train a network. Ctrl-C stops early and saves the best model so far."""
    options = _options(locals())
    from nnsim.cli import training

    training.train(data, output, options, as_json, folds)


def _like_train(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all of `train`'s options, in place of its `**arguments`."""
    own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    data, output, *rest = signature(train).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (data, output, *own, *rest)]
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command


@app.command()
@_like_train
def search(
    seconds: Annotated[
        float | None, _option("The time for all of it; 60 if left out.", "N")
    ] = None,
    trials: Annotated[int | None, _option("The most networks to try.", "N")] = None,
    cluster: Annotated[Word, _option("A Dask scheduler to run the trials on.", "ADDRESS")] = None,
    **arguments: Any,
) -> None:
    """Find a good network, and train it. Ctrl-C stops early and saves the best so far."""
    options = _options(arguments)
    from nnsim.cli import searching

    shared = [arguments[name] for name in ("data", "output", "as_json", "folds")]
    searching.search(
        options, *shared, seconds=seconds, trials=trials, cluster=cluster, since=_BEGAN
    )


@app.command()
def predict(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None, _option("Where to save it: .csv or .xlsx.", "FILE", "-o", "--output")
    ] = None,
    reading: Reading = None,
    ink: Ink = None,
) -> None:
    """Answer every row or picture, as CSV."""
    options = _options(locals())
    from nnsim.cli import answering

    answering.predict(model, data, output, options)


@app.command()
def evaluate(
    model: ModelFile, data: Data, reading: Reading = None, ink: Ink = None, as_json: Json = False
) -> None:
    """Score a model on data whose right answers are known."""
    options = _options(locals())
    from nnsim.cli import answering

    answering.check(model, data, options, as_json)


@app.command()
def forecast(
    model: ModelFile,
    data: Data,
    steps: Annotated[int, _option("How many steps or letters to add.", "N")],
    output: Output = None,
    reading: Reading = None,
    temperature: Annotated[float | None, _option("For letters: higher is bolder.", "F")] = None,
    seed: Annotated[int | None, _option("For letters: another gives another text.", "N")] = None,
) -> None:
    """Continue a series, as CSV, or a letter stream."""
    options = _options(locals())
    from nnsim.cli import forecasting

    forecasting.forecast(model, data, steps, output, options, temperature=temperature, seed=seed)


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

    raise Exit(import_module("nnsim.gui.watch").run(model, camera, video))


COMMANDS = {
    command.name or command.callback.__name__
    for command in app.registered_commands
    if command.callback
}
