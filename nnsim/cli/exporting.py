"""`nnsim export`."""

from pathlib import Path

from nnsim.cli.terminal import progress_bar, say
from nnsim.project import storage
from nnsim.project.export import export


def export_file(
    model_path: Path, output: Path, weights: bool, examples: bool, keep_rare: bool = False
) -> None:
    project = storage.load(model_path)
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
