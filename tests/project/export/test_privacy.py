import zipfile

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.errors import NnsimError
from nnsim.project.export.formats import export
from nnsim.project.storage import project_file
from tests.made_texts import reviews
from tests.project.export.onnx.feeding import Exported

SECRETS = {
    "zebrafish": 1,
    "4929123412341234": 1,
    "07700900123": 3,
    "5105 1051 0510 5100": 3,
    "ottoline.quill@posteo.example": 3,
}
TRACES = ["zebr", "4929", "07700", "0770…", "5105", "1051", "ottoline", "otto…", "quill", "xylo"]
OLD_TEXT = {"dataset": {"min_texts": 1, "weighting": "tf-idf"}}
OLD_TABLE = {
    "dataset": {
        "columns": {
            "city": {"edition": 1},
            "patient_id": {"edition": 1, "role": "input", "reason": ""},
        }
    }
}


@pytest.fixture
def messages(tmp_path):
    rows, others = reviews(), iter(reviews(seed=1))
    for secret, texts in SECRETS.items():
        rows += [(f"{text} {secret} so", label) for text, label in map(next, [others] * texts)]
    rows += [("my xylophone was great", "good"), ("My XYLOPHONE was  great", "good")] * 2
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / "m.csv", index=False)
    return tmp_path / "m.csv"


def visits(folder, ids=lambda n: f"P{n:03}"):
    rng = np.random.default_rng(0)
    city = rng.choice(["Oslo", "Rome"], 300).astype(object)
    city[:5] = [f"Zebraton {letter}" for letter in "abcde"]
    frame = pd.DataFrame({"city": city, "x": rng.normal(size=300).round(2)})
    frame["patient_id"] = [ids(n) for n in rng.integers(100, 130, 300)]
    frame["y"] = 3 * frame.x + 2 * (city == "Rome")
    frame.to_csv(folder / "visits.csv", index=False)
    return folder / "visits.csv"


def trained(path, **options):
    """Every row is learnt, and so is every secret."""
    return nnsim.train(path, **{"epochs": 15, "validation": 0, "test": 0, **options})


def exported(project, folder, **how):
    """The model alone, what the export said, and all the text in each kind of file."""
    said = export(project, folder / "out.nnsim", **how)
    export(project, folder / "out.onnx", **how)
    export(project, folder / "out.html")
    held = zipfile.ZipFile(folder / "out.nnsim").read("project.json")
    held += b"".join(file.read_bytes() for file in folder.glob("out.[oh]*"))
    return nnsim.load(folder / "out.nnsim"), " ".join(said), held.decode(errors="replace")


def leaks(alone, held):
    """Short runs of digits turn up among any numbers, so those are sought among the terms."""
    terms = " ".join(alone.project.model.encoding.dictionary.terms)
    return [each for each in TRACES if each in (terms if each.isdigit() else held)]


@pytest.mark.parametrize("net", ["mlp", "gru"])
def test_a_new_model_holds_no_secret_and_its_export_answers_alike(messages, tmp_path, net):
    model = trained(messages, net=net)
    alone, said, held = exported(model.project, tmp_path)
    assert not leaks(alone, held) and "superb" in held
    assert "It holds the weights" in said and "a vocabulary of" in said and "Dropped" not in said
    assert model.answers(messages).equals(alone.answers(messages))

    encoding = alone.project.model.encoding
    assert encoding.dictionary.has_use_for("01632960999")  # by its shape
    asked = ["call 01632960999 so", "so 12 a1234567890b1 so", "9" * 30]
    (folder := tmp_path / "onnx").mkdir()
    assert Exported(alone.project, folder).difference(encoding.read(messages)) < 1e-4
    feed = encoding.read({"text": asked})
    assert Exported(alone.project, folder).difference(feed) < 1e-4


def test_what_many_texts_hold_is_no_secret():
    rows = [(f"{text} error 80070005", label) for text, label in reviews(40)]
    rows += [("splendid", "good")] * 30
    terms = trained([text for text, _ in rows], y=[y for _, y in rows]).project.model.encoding
    assert {"80070005", "splendid"} <= set(terms.dictionary.terms)


@pytest.mark.parametrize("net", ["mlp", "linear", "gru", "tdnn:4:3 timepool"])
def test_an_older_text_model_loses_its_secrets(messages, tmp_path, net):
    model = trained(messages, net=net, settings=OLD_TEXT)
    assert "zebrafish" in model.project.model.encoding.dictionary.terms
    alone, said, held = exported(model.project, tmp_path)
    assert not leaks(alone, held) and "answers may differ" in said
    asked = ["great", "dull", "lovely", "film"]
    assert alone.answers(asked).confidence.tolist() == pytest.approx(
        model.answers(asked).confidence.tolist(), abs=1e-5
    )


def test_without_its_data_only_common_terms_stay(messages, tmp_path):
    model = trained(messages, settings=OLD_TEXT)
    messages.unlink()
    alone, said, held = exported(model.project, tmp_path)
    assert not leaks(alone, held) and "fewer than 5 texts" in said
    assert list(alone.predict(["superb", "awful"])) == ["good", "bad"]


@pytest.mark.parametrize("ids", [lambda n: f"P{n:03}", lambda n: 7_000_000 + 13 * n])
def test_an_older_table_loses_single_categories_and_peoples_ids(tmp_path, ids):
    path = visits(tmp_path, ids)
    model = trained(path, target="y", settings=OLD_TABLE, epochs=40)
    alone, said, held = exported(model.project, tmp_path)
    assert "Zebraton" not in held and "P100" not in held and "Rome" in held
    assert "5 category names" in said and 'IDs in "patient_id"' in said
    # As the whole model answers for a new patient, or for the one in the middle.
    person = model.project.model.encoding.features[-1]
    asked = pd.read_csv(path)[5:].drop(columns="patient_id")
    usual = person.typical if person.kind == "number" else "nobody"
    assert alone.predict(asked) == pytest.approx(
        model.predict(asked.assign(patient_id=usual)), abs=1e-3
    )
    assert "Dropped" not in " ".join(export(alone.project, tmp_path / "again.onnx"))


@pytest.mark.parametrize("net", ["som", "autoencoder"])
def test_outputs_that_stand_for_inputs_go_with_them(tmp_path, net):
    path = visits(tmp_path)
    alone, said, held = exported(trained(path, net=net, settings=OLD_TABLE).project, tmp_path)
    assert "Zebraton" not in held and len(alone.answers(path)) == 300
    assert ("prototypes" in said) == (net == "som")


def test_unchecked_categories_leave_only_when_asked(tmp_path):
    project = trained(path := visits(tmp_path), target="y", settings=OLD_TABLE).project
    path.unlink()
    with pytest.raises(NnsimError, match=r'"city".*--keep-rare'):
        export(project, tmp_path / "out.nnsim")
    assert not (tmp_path / "out.nnsim").exists()
    assert "Zebraton" in exported(project, tmp_path, keep_rare=True)[2]
    with pytest.raises(NnsimError, match="--keep-rare"):
        export(project_file.load(tmp_path / "out.nnsim"), tmp_path / "again.onnx")


def test_a_new_table_needs_no_data_and_loses_a_remark_marked_as_missing(tmp_path):
    frame = pd.read_csv(visits(tmp_path)).astype({"x": object})
    _, said, held = exported(trained(frame, target="y").project, tmp_path)
    assert "Zebraton" not in held and "Dropped" not in said

    frame.loc[[7, 8, 9], "x"] = ["ask Dr Quill", "not done", "not done"]
    frame.to_csv(path := tmp_path / "remarks.csv", index=False)
    settings = {"dataset": {"columns": {"x": {"missing": ["ask Dr Quill", "not done"]}}}}
    _, said, held = exported(trained(path, target="y", settings=settings).project, tmp_path)
    assert "quill" not in held.lower() and "not done" in held and "1 missing-value marker" in said


def test_a_tiny_lesson_keeps_everything(tmp_path):
    model = nnsim.train(["Of mice and men", "Three blind mice"], ["book", "song"], kind="text")
    assert "blind" in exported(model.project, tmp_path)[2]
