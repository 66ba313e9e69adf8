import csv
import json
import math
from collections import Counter

import pytest

import nnsim
from nnsim.engine.resolved_graph import resolve
from nnsim.files import shipped
from nnsim.project.create import Options, start
from tests.letter_files import LINE, book, dictionary, spoken


def test_a_text_is_learnt_scored_and_continued(cli, tmp_path):
    text = book(tmp_path / "book.txt")
    run = json.loads(cli("train", text, "--net", "lstm:32", "-o", "m.nnsim", "--json").out)
    entropy = -sum(n / len(LINE) * math.log2(n / len(LINE)) for n in Counter(LINE).values())
    assert run["test"]["baseline_bits_per_letter"] == pytest.approx(entropy, abs=0.03)
    assert run["test"]["bits_per_letter"] < 0.5
    whole = json.loads(cli("evaluate", "m.nnsim", text, "--json").out)
    assert whole["examples"] == 120 * len(LINE) - 1 and whole["accuracy"] > 0.9

    (opening := tmp_path / "opening.txt").write_text(LINE + LINE[:8], "utf-8")
    written = cli("forecast", "m.nnsim", opening, "--steps", 50, "--temperature", 0).out
    assert written == (LINE * 2)[8:58]
    model = nnsim.load("m.nnsim")
    wild = [model.forecast(LINE[:8], steps=50, temperature=4, seed=seed) for seed in (1, 1, 2)]
    assert wild[0] == wild[1] != wild[2] and set(wild[0]) <= set(LINE)
    assert "nnsim forecast" in cli("predict", "m.nnsim", opening, status=1).err
    assert (
        "temperature"
        in cli("forecast", "m.nnsim", text, "--steps", 5, "--temperature", -1, status=1).err
    )


def test_words_are_pronounced(cli, tmp_path):
    source = dictionary(tmp_path / "words.data")
    run = json.loads(cli("train", source, "--window", 3, "-o", "m.nnsim", "--json").out)
    assert run["test"]["accuracy"] == 1
    (tmp_path / "new.txt").write_text("cancecace\nTACET\ncaz\n")
    rows = list(csv.DictReader(cli("predict", "m.nnsim", "new.txt").out.splitlines()))
    assert [(row["word"], row["prediction"]) for row in rows[:2]] == [
        ("cancecace", "kansekas-"),
        ("TACET", "taset"),
    ]
    assert [row["unfamiliar"] for row in rows] == ["false", "false", "true"]

    model = nnsim.load("m.nnsim")
    (tmp_path / "tence").write_text("a word is never a file's name")
    assert model.predict("tence") == spoken("tence")
    assert model.predict(["ace", "", "cat"]).tolist() == ["as-", "", "kat"]
    assert model.evaluate(["cat", "ten"], ["kat", "te?"])["accuracy"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("name", "kind"), [("writer", "letters"), ("pronunciation", "word-letters")]
)
def test_the_samples_open_ready_to_train(name, kind):
    project, prepared = start(shipped("samples") / name / "project.nnsim", Options())
    assert prepared.encoding.kind == kind and len(prepared.parts.training) > 10_000
    assert resolve(project.graph, prepared.encoding.specs).fault is None
