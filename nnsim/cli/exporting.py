"""`nnsim export`."""

from pathlib import Path

from nnsim.cli.terminal import progress_bar, say
from nnsim.project.export.formats import export
from nnsim.project.storage import project_file


def export_file(
    model_path: Path, output: Path, weights: bool, examples: bool, keep_rare: bool = False
) -> None:
    project = project_file.load(model_path)
    with progress_bar() as on_progress:
        sentences = export(
            project,
            output,
            on_progress,
            source=model_path,
            weights=weights,
            examples=examples,
            keep_rare=keep_rare,
        )
    for sentence in sentences:
        say(sentence)
