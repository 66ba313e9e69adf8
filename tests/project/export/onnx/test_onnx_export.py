"""What a user would feed an exported model, the manual's examples, and the files written."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import nnsim
from nnsim.data.columns.cells import label_key
from nnsim.data.targets import ClassTarget
from nnsim.errors import NnsimError
from nnsim.files import shipped
from nnsim.project.ensemble import ensemble_of
from nnsim.project.export.formats import export
from nnsim.project.export.onnx import network
from nnsim.project.export.onnx.builder import BATCH, PREDICTION, Builder
from nnsim.project.export.onnx.cells import label_places
from nnsim.project.storage import project_file
from tests.project.export.onnx.feeding import Exported, example, session_of

TEXTS = ["WIN a free prize now!", "free prizes, win win", "Don’t be late", "see you later, love"]


def written(path, header, *columns):
    lines = [header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def exported(data, folder, **options):
    return Exported(nnsim.train(data, **{"epochs": 3} | options).project, folder)


def agrees(made, data):
    return made.difference(made.model.encoding.read(data)) < 1e-4


def run_example(heading, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(example("ONNX") + example(heading), found := {})
    return found


def test_awkward_names_each_get_an_input(tmp_path):
    header = "prediction,size,size,,Größe (m²) 大,confidence,encoding/input_0,kind"
    columns = np.random.default_rng(0).normal(size=(7, 90)).round(3)
    data = written(tmp_path / "t.csv", header, *columns, ["<b>é</b>", "b", "c"] * 30)
    made = exported(data, tmp_path, target="kind")
    assert list(made.types)[:6] == [
        *("prediction (2)", "size", "size (2)", "column 4", "Größe (m²) 大", "confidence")
    ]
    assert '"prediction (2)"' in made.said
    raw = made.model.encoding.read(data)
    got, (answer,) = made.run(made.feed(raw)), made.model.answer(raw).each
    assert list(got["prediction"]) == answer.texts()
    assert got["confidence (2)"] == pytest.approx(answer.confidence, abs=1e-5)


def test_categories_are_known_in_every_spelling_that_nnsim_knows():
    labels = ["New York", ">50K", "1", "01", "-2.5", "0", "0.5", "Straße", "é", "a+b (c)", "St."]
    labels += ["...", "1e3", "\\d", "İzmir", *(f"shop {i}" for i in range(480))]
    cells = [f(label) for label in labels for f in (str, str.upper, " {}\t".format, "{}.".format)]
    cells += [
        "nEW  york",
        "1.0",
        "+1",
        "1.5",
        "10",
        "001",
        "-2.50",
        "2.5",
        "-0",
        ".5",
        "1000",
        "st",
    ]
    cells += ["e\u0301", "aab c", "7", "new", "", "shop 480", "shop\u00a07"]
    labels += ["Côte d’Ivoire", "long " * 60]
    cells += ["CÔTE D'IVOIRE", "Ｎew York", "\ufeffshop ７", "１", "Long " * 60]
    b = Builder()
    places = label_places(b, b.input("cells", str, (BATCH,), ""), labels)
    b.output(PREDICTION, places, np.int64, (BATCH,), "")
    (got,) = session_of(b.finish().SerializeToString()).run(
        None, {"cells": np.array(cells, object)}
    )
    known = {label_key(label): place for place, label in enumerate(labels)}
    wanted = [known.get(label_key(cell), -1) for cell in cells]
    assert [c for c, a, b in zip(cells, got, wanted, strict=True) if a != b] == []


def test_stand_ins_codes_flags_dates_and_large_numbers(tmp_path):
    rng = np.random.default_rng(0)
    size, stamp = rng.normal(size=300).round(2), 1.7e9 + rng.uniform(0, 90, 300).round(2)
    price = 5e9 + 10 * size + stamp - 1.7e9
    size[::9] = -999.9
    codes, flags = rng.choice(["4", "6", "8.0", "99", "-"], 300), rng.choice(["Yes", "no", ""], 300)
    days = np.datetime64("2020-01-01") + rng.integers(900, size=300)
    stamps = ["" if i % 7 == 0 else each for i, each in enumerate(stamp)]
    columns = size, stamps, codes, flags, days, price
    data = written(tmp_path / "t.csv", "size,stamp,code,flag,day,price", *columns)
    types = {"code": "category", "stamp": "number"}
    options = {"missing": ["-999.9", "99"], "types": types, "kind": "table"}
    made = exported(data, tmp_path, target="price", **options)
    assert list(made.types.values()) == ["float32", "string", "string", "string", "float32"]
    assert agrees(made, data)
    assert '"stamp" is fed as text' in made.said
    assert 'dates in "day"' in json.loads((tmp_path / "model.onnx.json").read_bytes())["outside"][0]

    feed = made.feed(made.model.encoding.read(data))
    for count in (0, 1):
        assert len(made.run({n: x[:count] for n, x in feed.items()})["prediction"]) == count
    feed["stamp"][0] = "1,700,000,000"
    with pytest.raises(Exception, match="Cast"):
        made.run(feed)


def test_several_targets_and_a_threshold(shop_csv, tmp_path):
    project = nnsim.train(shop_csv, target=["price", "grade"], epochs=9).project
    plain = Exported(project, tmp_path)
    made = Exported(project.with_threshold("grade", 0.8), tmp_path)
    assert agrees(made, shop_csv)
    feed = made.feed(made.model.encoding.read(shop_csv))
    got = made.run(feed)
    assert (got["prediction_grade"] != plain.run(feed)["prediction_grade"]).any()
    place = made.guide["outputs"][0]["columns"].index("grade")
    assert list(got["prediction"][:, place]) == list(got["prediction_grade"])


@pytest.mark.parametrize("softening", [0, 0.1])
def test_a_binary_code_of_classes(softening, tmp_path):
    x = np.random.default_rng(0).uniform(0, 5, 150).round(2)
    data = written(tmp_path / "t.csv", "x,class", x, [f"c{int(each)}" for each in x])
    project = nnsim.train(data, epochs=1).project
    model = project.model
    (target,) = model.encoding.targets
    assert isinstance(target, ClassTarget)
    targets = [target.changed(coding="binary", softening=softening)]
    last = {name: a[..., :3].copy() for name, a in model.weights[model.graph.output.id].items()}
    weights = {**model.weights, model.graph.output.id: last}
    model = replace(
        model, encoding=model.encoding.changed(targets=targets), weights=weights, novelty=None
    )
    assert agrees(
        Exported(replace(project, checkpoint=replace(project.checkpoint, model=model)), tmp_path),
        data,
    )


@pytest.mark.parametrize(
    "values, level", [("plain", 0), ("differences", 0), ("percent", 0), ("differences", 1e10)]
)
@pytest.mark.filterwarnings("ignore:The series has")
def test_a_series_with_gaps(values, level, tmp_path):
    rng = np.random.default_rng(0)
    sales = (level + 90 + rng.normal(size=160).cumsum()).round(2).tolist()
    sales[0] = sales[40] = sales[41] = ""
    sales[60] = -999
    days = np.datetime64("2020-01-01") + np.delete(np.arange(162), [90, 91])
    data = written(tmp_path / "s.csv", "day,sales,heat", days, sales, rng.normal(size=160).round(2))
    options = {"window": 4, "spacing": 2, "ahead": 3, "values": values, "missing": "-999"}
    made = exported(data, tmp_path, kind="series", target="sales", input="heat", **options)
    raw = made.model.encoding.read(data)
    assert list(made.types)[:2] == ["sales", "heat"]
    assert made.difference(raw) < 1e-4

    sales[70] = level  # a change from zero has no percent
    assert agrees(made, {"day": days.astype(str), "sales": sales, "heat": np.arange(160) % 3})

    feed = made.feed(raw)
    following = made.run({name: x[:-1] for name, x in feed.items()})["next"]
    assert following.shape == (3,)
    assert following[0] == pytest.approx(made.model.answer(raw).each[0].values[-1], abs=1e-3)
    assert np.isnan(made.run({name: x[:3] for name, x in feed.items()})["next"]).all()


@pytest.mark.parametrize(
    "options",
    [{"weighting": w, "pairs": True, "stems": True} for w in ("tf-idf", "counts", "presence")]
    + [{"net": "lstm"}],
    ids=str,
)
def test_texts_with_another_column(options, tmp_path):
    texts = [f'"{TEXTS[i % 4]} {"again " * (i % 3)}word{i}"' for i in range(80)]
    columns = texts, np.arange(80) % 7 / 2, ["spam", "spam", "ham", "ham"] * 20
    data = written(tmp_path / "t.csv", "message,hour,label", *columns)
    made = exported(data, tmp_path, kind="text", **options)
    assert "hour" in made.types
    assert agrees(made, data)
    new = ["", "zzz", "ＦＲＥＥ winner 🎉 你好", "free " * 300, "DON`T be\nlatest"]
    assert agrees(made, {"message": new, "hour": [1, None, 2, 3, 4]})
    assert agrees(made, {"message": [""], "hour": [1]})


def test_the_manual_on_tables(shop_csv, tmp_path, monkeypatch):
    model = nnsim.train(shop_csv, target="price", ignore="grade", epochs=3)
    export(model.project, tmp_path / "model.onnx")
    found = run_example("Tables", tmp_path, monkeypatch)
    assert found["prediction"] == pytest.approx(model.predict(found["rows"]), rel=1e-5)


@pytest.mark.filterwarnings("ignore:The series has")
def test_the_manual_on_series(tmp_path, monkeypatch):
    sales = (130 + 20 * np.sin(np.arange(80))).round()
    model = nnsim.train({"sales": sales}, kind="series", window=3, epochs=3)
    export(model.project, tmp_path / "model.onnx")
    found = run_example("Series", tmp_path, monkeypatch)
    wanted = model.predict({"sales": [*found["sales"].tolist(), 0]})
    got = np.append(found["prediction"], found["following"])
    assert got == pytest.approx(wanted, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("grey", [False, True])
def test_the_manual_on_images(grey, tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(256, size=(24, 12, 12, 3), dtype=np.uint8)
    options = {"size": 12, "grey": grey, "ink": False, "fit": "crop", "net": "conv:4:3:relu"}
    model = nnsim.train(list(map(Image.fromarray, noise)), ["a", "b"] * 12, epochs=1, **options)
    Image.fromarray(noise[0]).resize((900, 600)).save(tmp_path / "photo.jpg")
    export(model.project, tmp_path / "model.onnx")
    found, encoding = run_example("Images", tmp_path, monkeypatch), model.project.model.encoding
    wanted = encoding.read(tmp_path / "photo.jpg").fitted(encoding.look)[0]
    assert np.array_equal(found["pixels"]("photo.jpg"), wanted)
    assert found["prediction"][0] == model.predict(tmp_path / "photo.jpg")


def test_the_manual_on_text(tmp_path, monkeypatch):
    model = nnsim.train(shipped("samples") / "spam-filter" / "project.nnsim", epochs=9)
    export(model.project, tmp_path / "model.onnx")
    wanted = model.predict(["WIN a free prize!", "Don’t be late"])
    assert list(run_example("Text", tmp_path, monkeypatch)["prediction"]) == list(wanted)


def test_the_manual_on_letters(tmp_path, monkeypatch):
    (tmp_path / "tale.txt").write_text("Once upon a time there was a tale.\n" * 30)
    model = nnsim.train(tmp_path / "tale.txt", kind="letters", net="gru:16", epochs=20)
    export(model.project, tmp_path / "model.onnx")
    wanted = "Once upon a " + model.forecast("Once upon a ", 20, temperature=0)
    assert run_example("Letters and memories", tmp_path, monkeypatch)["text"] == wanted


@pytest.mark.parametrize("target", ["price", "grade"])
def test_an_average_of_networks(target, shop_csv, tmp_path):
    members = [
        nnsim.train(shop_csv, target=target, net=net, epochs=2).project
        for net in ("dense:8:relu", "dense:4:tanh batchnorm dense:4:silu")
    ]
    graph, training = ensemble_of([(each.graph, each.training) for each in members], 0, False)
    project_file.save(replace(members[0], graph=graph, training=training), tmp_path / "both.nnsim")
    assert agrees(Exported(nnsim.train(tmp_path / "both.nnsim").project, tmp_path), shop_csv)


def test_a_layer_with_no_mapping_is_refused_by_name(shop_csv, tmp_path, monkeypatch):
    project = nnsim.train(shop_csv, net="dense:4 dropout", epochs=1).project
    monkeypatch.delitem(network.MAPPINGS, "dropout")
    (path := tmp_path / "model.onnx").write_text("earlier")
    with pytest.raises(NnsimError, match="layer Dropout cannot be exported"):
        export(project, path)
    assert path.read_text() == "earlier"


def test_the_guide_replaces_only_a_guide(shop_csv, tmp_path):
    rows = {"day": [f"2020-01-{i % 28 + 1:02}" for i in range(60)], "y": np.arange(60) % 11 / 3}
    (data := tmp_path / "model.onnx.json").write_text(content := '{"mine": true}')
    project = nnsim.train(rows, kind="table", epochs=1).project
    with pytest.raises(NnsimError, match="would overwrite"):
        export(project, tmp_path / "model.onnx")
    assert data.read_text() == content
    assert not (tmp_path / "model.onnx").exists()

    assert "other.onnx.json" in export(project, tmp_path / "other.onnx")[-1]
    export(nnsim.train(shop_csv, epochs=1).project, tmp_path / "other.onnx")
    assert json.loads((tmp_path / "other.onnx.json").read_bytes())["outside"] == []


def test_the_file_stands_alone_and_holds_no_paths_or_rows(shop_csv, tmp_path):
    project = nnsim.train(shop_csv, epochs=1).project.with_notes("private")
    shop_csv.unlink()
    export(project, tmp_path / "a.onnx")
    export(project.model_alone(), tmp_path / "b.onnx")
    content = (tmp_path / "a.onnx").read_bytes()
    assert content == (tmp_path / "b.onnx").read_bytes()
    assert not any(word.encode() in content for word in (tmp_path.name, "shop", "private"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.onnx", "b.onnx"]


def test_onnx_is_loaded_only_to_export():
    code = "import sys, nnsim.project.export.formats; sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
