"""A model as an ONNX file, with its encoding inside. docs/onnx.md is the manual."""

from pathlib import Path

from nnsim.project.project import Project


def export_onnx(project: Project, path: Path) -> list[str]:
    """Write the file, and return sentences on how to feed it and on what was written beside it."""
    from nnsim.project.export.onnx.saving import save  # the onnx library is slow to load

    return save(project, path)
