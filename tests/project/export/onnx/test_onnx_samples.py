"""Every sample, exported and run on its own raw data."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.project.export.formats import export
from nnsim.project.inference.text_generation import TextGenerator
from nnsim.project.model import Model
from nnsim.project.project import Checkpoint
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import samples
from nnsim.project.training_session import TrainingSession
from tests.project.export.onnx.feeding import Exported, padded

REFUSED = {"camera": "not trained"}  # it has no examples until some are recorded
NAMES = {sample.folder.name: sample for sample in samples()}


def briefly_trained(path):
    """A few of the trainer's reports, with none of the scoring that ends a run."""
    project, prepared = start(path, Options(epochs=2, validation=0))
    running = TrainingSession(project, prepared)
    list(islice(running, 4))
    model = Model(prepared.encoding, project.graph, running.trainer.network.snapshot())
    return replace(project, checkpoint=Checkpoint(model, prepared.fingerprint, 1))


def made_up(feature):
    if feature.kind == "number":
        return np.linspace(feature.lowest, feature.highest, 30).round(3)
    return np.resize(feature.labels, 30)


def damaged(table, encoding):
    """The first rows, with a value missing here and there, and new categories and letters."""
    rows, rng = {}, np.random.default_rng(0)
    for column in table.columns:
        cells = [column.cell(row % len(table)) for row in range(60)]
        for row in rng.choice(60, 12, replace=False):
            cells[row] = "" if row % 2 or column.type == "number" else "never seen"
            if encoding.kind == "patterns" and row % 4:
                whole = column.cell(row % len(table))
                cells[row] = "".join("?" if c != "/" and rng.random() < 0.3 else c for c in whole)
            elif encoding.kind == "patterns":
                cells[row] = ""
        rows[column.name] = cells
    return encoding.read(rows)


@pytest.mark.parametrize("name", sorted(NAMES.keys() - REFUSED))
def test_a_sample_answers_the_same(name, tmp_path):
    project = project_file.load(NAMES[name].project)
    if project.model is None:
        project = briefly_trained(NAMES[name].project)
    exported, encoding = Exported(project, tmp_path), project.model.encoding
    if encoding.kind == "letters":
        openings = ["", "ROMEO:\nBut so", "Größe ✓", "To be or not " * 9]
        got = exported.run({"letters": padded(openings)})
        writers = [TextGenerator(project.model, opening) for opening in openings]
        assert got["chances"] == pytest.approx(np.array([w.probs for w in writers]), abs=1e-4)
        assert list(got["prediction"]) == [next(w.letters(0, 0)) for w in writers]
        return
    if encoding.kind == "word-letters":
        raw = encoding.read(["though", "a", "Capital", "naïve", "x-ray", "antidisestablishment"])
    elif encoding.kind == "images":  # these samples ship without their pictures
        dots = np.random.default_rng(0).random((9, *encoding.look.shape)) < 0.2
        raw = encoding.read(list(dots.astype(np.uint8) * 255))
    elif project.dataset is None:
        raw = encoding.read({f.column.name: made_up(f) for f in encoding.features})
    else:
        raw = project.dataset.read()
    if encoding.kind == "series":
        raw = encoding.series(getattr(raw, "table", raw))
    assert exported.difference(raw) < 1e-4
    for count in (0, 1):
        some = {name: values[:count] for name, values in exported.feed(raw).items()}
        assert len(exported.run(some)["prediction"]) == count
    if isinstance(raw, Table):
        assert exported.difference(damaged(raw, encoding)) < 1e-4


@pytest.mark.parametrize("name", REFUSED)
def test_a_sample_that_is_refused_says_why(name, tmp_path):
    with pytest.raises(NnsimError, match=REFUSED[name]):
        export(project_file.load(NAMES[name].project), tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())
