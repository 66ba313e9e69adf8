"""Follows docs/adding-a-dataset.md to the letter in a copy of the package, and uses the kind."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "adding-a-dataset.md").read_text(encoding="utf-8")
STEP = re.compile(r"(?:`(\w+)` in )?`(nnsim/[\w/.]+)`:\n\n```(?:python|text)\n(.*?)```", re.DOTALL)


def register(path, name, line):
    """As the last item of what is assigned to `name`."""
    source = path.read_text(encoding="utf-8")
    (end,) = (
        each.end_lineno
        for each in ast.parse(source).body
        if re.match(rf"{name}\b[^=]*=", ast.unparse(each))
    )
    lines = source.splitlines(keepends=True)
    lines.insert(end - 1, f"    {line}")
    path.write_text("".join(lines), encoding="utf-8")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contributor")
    for name in ("nnsim", "resources", "docs", "samples", "tests"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)
    steps = STEP.findall(PAGE)
    assert len(steps) == PAGE.count("```python") + 1  # the line that is no whole statement
    assert [code.count("\n") for name, _, code in steps if name] == [1, 1]
    for name, file, code in steps:
        if name:
            register(folder / file, name, code)
        else:
            (folder / file).parent.mkdir()
            (folder / file).write_text(code, encoding="utf-8")

    rng, records = np.random.default_rng(0), []
    for label, motif in [("promoter", "TATAAT"), ("other", "GGCCGG")] * 60:
        noise = ["".join(rng.choice(list("ACGT"), 8)) for _ in range(4)]
        records.append(f">{label}\n{motif.join(noise)}\n")
    (folder / "genes.fasta").write_text("".join(records))
    return folder


def python(folder, *arguments, status=0):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def test_it_reaches_the_command_line(copy):
    def nnsim(line, status=0):
        return python(copy, "-m", "nnsim", *line.split(), status=status)

    assert re.search(r"--kmer N +DNA: How many bases", nnsim("train --help"))
    assert nnsim("inspect genes.fasta").startswith("Dna: 120 examples")
    report = json.loads(nnsim("train genes.fasta --kmer 2 --folds 3 --json -o genes.nnsim"))
    assert report["cross_validation"]["folds"] == 3
    assert report["cross_validation"]["mean"]["accuracy"] > 0.9
    answers = nnsim("predict genes.nnsim genes.fasta").splitlines()
    assert len(answers) == 121 and answers[1].startswith("1,promoter,")
    assert "K-mer length cannot be 9" in nnsim("train genes.fasta --kmer 9", status=1)
    assert "cannot be exported to ONNX" in nnsim("export genes.nnsim genes.onnx", status=1)


API = """
import numpy as np, pytest, nnsim
from pathlib import Path
from nnsim.project.export.reproduce import recipe

model = nnsim.train("genes.fasta", kmer=2)
assert model.weights["dense1"]["weights"].shape == (16, 16)
model.save("api.nnsim")
loaded = nnsim.load("api.nnsim")
assert loaded.project.dataset.kmer == 2
assert np.array_equal(loaded.predict("genes.fasta"), model.predict("genes.fasta"))
assert loaded.evaluate("genes.fasta")["accuracy"] > 0.9
loaded.export("report.html", examples=True)
assert "promoter" in Path("report.html").read_text(encoding="utf-8")
loaded.export("alone.nnsim")
assert "kmer=2" in recipe(loaded.project, "python").text
assert "--kmer 2" in recipe(loaded.project, "command").text
with pytest.raises(nnsim.NnsimError, match='"kmer" does not apply'):
    nnsim.train({"x": [1, 2], "y": [3, 4]}, kind="table", kmer=2)

found = nnsim.search("genes.fasta", trials=3, folds=2)
assert [each.state for each in found.search.ranked()].count("done") >= 2
assert found.evaluate("genes.fasta")["accuracy"] > 0.9
"""


def test_it_reaches_the_api_and_auto_design(copy):
    python(copy, "-c", API)


WINDOW = """
from pathlib import Path
from PySide6.QtWidgets import QLabel

def test_the_new_kind(app):
    app.drop_file(Path("genes.fasta").absolute())
    assert app.project.dataset.kind == "dna"
    app.tab("Data")
    shown = [label.text() for label in app.window.findChildren(QLabel) if label.isVisible()]
    assert "K-mer length" in shown
    assert app.train().figures["training"]["accuracy"] > 0.9
    for tab in ("Network", "Neurons", "Results", "Try it", "Auto-design", "Data"):
        app.tab(tab)
"""


def test_it_reaches_the_window(copy):
    (copy / "tests" / "gui" / "test_dna.py").write_text(WINDOW)
    assert "1 passed" in python(copy, "-m", "pytest", "-q", "tests/gui/test_dna.py")
