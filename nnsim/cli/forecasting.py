"""`nnsim forecast`."""

from pathlib import Path
from typing import Any

from nnsim.cli.answering import model_with_options
from nnsim.cli.terminal import csv_output, progress_bar, say, say_how_read
from nnsim.data.options import DataOptions
from nnsim.files import refuse_overwrite
from nnsim.project.inference.continuation import check_continues, continued, save_continuation
from nnsim.project.storage import project_file


def forecast(
    model_path: Path, data: Path, steps: int, output: Path | None, reading: DataOptions, **own: Any
) -> None:
    """`own` are the options that only some kinds of model take."""
    project = project_file.load(model_path)
    check_continues(project)
    inputs = [model_path, data, *project.sources]
    if output is not None:
        refuse_overwrite(output, *inputs)
    with progress_bar() as on_progress:
        raw = model_with_options(project, reading).encoding.read(data, on_progress)
        continuation = continued(project, raw, steps, on_progress, **own)
    say_how_read(raw)
    for remark in continuation.remarks:
        say(remark)
    if output is None:
        continuation.write(csv_output())
    else:
        say(f"Saved {output}", save_continuation(continuation, output, inputs))
