import csv
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import nnsim
from nnsim.cli.commands import app
from nnsim.errors import Cancelled, NnsimError
from nnsim.project.export.formats import export
from nnsim.project.export.report import charts, make_report
from nnsim.project.storage import project_file


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.words = set(), [], []
        self.feed(html)
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.words += data.split()


def page_of(project, examples=False):
    html = make_report(project, examples=examples).html
    page = Page(html)
    assert "script" not in page.tags and not re.search(r"url\(|@import|https?:|\bnan\b", html)
    assert all(link.startswith("data:image/png") for link in page.links)
    return page


@pytest.fixture
def model(shop_csv):
    return nnsim.train(shop_csv, target="price", net="dense:3", epochs=4, seed=77)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_history_reads_back_exactly(model, tmp_path):
    model.export(path := tmp_path / "errors.csv")
    read = [list(map(float, row.values())) for row in rows_of(path)]
    assert read == model.project.current_run.history.tolist() and len(read) == 5


def test_the_weights_read_back_exactly(model, tmp_path, same_weights):
    model.save(saved := tmp_path / "m.nnsim")
    app(["export", str(saved), str(path := tmp_path / "w.CSV"), "--weights"], standalone_mode=False)
    read = {id: {n: a * np.nan for n, a in own.items()} for id, own in model.weights.items()}
    for row in rows_of(path):
        read[row["layer"]][row["array"]][tuple(json.loads(row["index"]))] = float(row["value"])
    assert same_weights(read, model.weights)


def test_the_suffix_picks_the_format(model, tmp_path):
    import onnx

    for name in ("m.onnx", "m.html", "m.nnsim"):
        model.export(tmp_path / name)
    assert onnx.load(tmp_path / "m.onnx").graph.output[0].name == "prediction"
    assert (tmp_path / "m.html").read_text().startswith("<!doctype html>")
    assert project_file.load(tmp_path / "m.nnsim").dataset is None


def test_inputs_are_never_overwritten(model, shop_csv, tmp_path):
    model.save(saved := tmp_path / "m.nnsim")
    (tmp_path / "link.html").symlink_to(shop_csv)
    before = shop_csv.read_bytes(), saved.read_bytes()
    for path in (shop_csv, saved, tmp_path / "link.html"):
        with pytest.raises(NnsimError, match="overwrite"):
            nnsim.load(saved).export(path)
    assert (shop_csv.read_bytes(), saved.read_bytes()) == before


@pytest.mark.parametrize(
    ("name", "how", "words"),
    [
        ("m.pdf", {}, "must end in"),
        ("m.html", {"weights": True}, "in a .csv"),
        ("m.nnsim", {"examples": True}, "only in a report"),
        ("no/m.csv", {}, "Cannot write"),
    ],
)
def test_mistakes_are_refused(model, tmp_path, name, how, words):
    with pytest.raises(NnsimError, match=words):
        model.export(tmp_path / name, **how)
    assert not (tmp_path / name).exists()


def test_a_cancelled_export_leaves_the_old_file(model, tmp_path):
    (path := tmp_path / "w.csv").write_text("old")

    def cancel(doing, fraction):
        if fraction is not None:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(model.project, path, cancel, weights=True)
    assert path.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_a_report_gives_the_figures_and_no_example_unless_asked(model, shop_csv):
    project = model.project.with_notes("my own remark")
    plain, full = page_of(project), page_of(project, examples=True)
    for words in (
        f"{model.figures['test']['rmse']:.4g}",
        "Seed 77",
        "Dense",
        "Learning rate 0.005",
    ):
        assert words in plain.text
    assert "polyline" in plain.tags and "circle" not in plain.tags and "circle" in full.tags
    rows = [line.replace(",", " ") for line in shop_csv.read_text().splitlines()[1:]]
    assert [sum(row in page.text for row in rows) for page in (plain, full)] == [0, 12]
    for private in (str(shop_csv.parent), "my own remark"):
        assert private not in plain.text and private in full.text


def test_names_stay_text(shop_csv):
    text = shop_csv.read_text().replace("Large", "<b>x</b>").replace("size", "</svg><i>{{7*7}}")
    shop_csv.write_text(text)
    project = nnsim.train(shop_csv, target="grade", net="dense:3", epochs=2).project
    page = page_of(project.with_notes("<u>"), examples=True)
    assert "always answering" in page.text and "Confusion matrix" in page.text
    assert "<b>x</b>" in page.text and "</svg><i>{{7*7}}" in page.text and "u" not in page.tags


def test_a_report_does_without_the_data(model, shop_csv):
    rmse = f"{model.figures['test']['rmse']:.4g}"
    shop_csv.write_text(shop_csv.read_text() + "3,red,Small,60\n")
    assert "has changed" in (text := page_of(model.project).text) and rmse in text
    shop_csv.unlink()
    assert "could not be read" in (text := page_of(model.project).text) and rmse in text
    assert str(shop_csv.parent) not in text
    alone = page_of(model.project.model_alone(), examples=True).text
    assert "model alone" in alone and "colour" in alone and rmse not in alone


def test_a_changed_network_is_not_given_the_runs_figures(model):
    graph = model.project.graph
    edited = graph.with_layer("dense1", graph.node("dense1").layer.changed(activation="sigmoid"))
    text = page_of(model.project.with_graph(edited)).text
    assert "RMSE" in text and f"{model.figures['test']['rmse']:.4g}" not in text


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_that_blew_up_has_a_report(shop_csv):
    model = nnsim.train(shop_csv, target="price", scaling="none", rule="backprop", rate=10)
    assert "blew up" in page_of(model.project, examples=True).text


def _file(name, lines):
    def write(folder):
        (folder / name).write_text("\n".join(lines))
        return folder / name

    return write


def _pictures(folder):
    for number in range(8):
        (place := folder / "photos" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.new("L", (6, 6), 30 * number).save(place / f"secret{number}.png")
    return folder / "photos"


_TEXTS = [
    "text,mood",
    *(f"my secret {n} is {'good' if n % 2 else 'bad'},{n % 2}" for n in range(20)),
]
_NUMBERS = ["a,b,note", *(f"{n % 7},{np.sin(n):.3f},secret {n % 10}" for n in range(40))]
KINDS = {
    "series": (_file("s.csv", _NUMBERS), {"kind": "series", "target": "b"}),
    "two targets": (
        _file("t.csv", _NUMBERS),
        {"target": ["a", "b"], "types": {"note": "category"}},
    ),
    "map": (_file("m.csv", _NUMBERS), {"net": "som:2:3"}),
    "text": (_file("t.csv", _TEXTS), {"kind": "text", "target": "mood"}),
    "stream": (_file("l.txt", ["a secret told twice"] * 20), {"kind": "letters", "net": "elman:4"}),
    "words": (_file("w.txt", ["secret\tsikr@t", "secrets\tsikr@ts"]), {"kind": "letters"}),
    "patterns": (
        _file("p.csv", ["word", "secret", "hidden"]),
        {"kind": "patterns", "reading": {"header_row": 1}},
    ),
    "images": (_pictures, {"net": "flatten"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_a_report_that_keeps_its_examples_back(kind, tmp_path):
    make, options = KINDS[kind]
    project = nnsim.train(make(tmp_path), epochs=1, **options).project
    plain, full = page_of(project), page_of(project, examples=True)
    assert "Examples scored" in plain.text and "secret" not in plain.text and not plain.links
    assert "secret" in full.text or len(full.links) == 8
    assert "Network" in page_of(project.model_alone()).text


def test_nothing_is_written_among_the_examples_of_a_folder(tmp_path):
    model = nnsim.train(folder := _pictures(tmp_path), net="flatten", epochs=1)
    with pytest.raises(NnsimError, match="among the examples"):
        model.export(folder / "a" / "errors.csv")


def test_a_long_curve_is_thinned_but_keeps_its_spike():
    history = np.column_stack([np.arange(50_001), np.ones(50_001), np.full(50_001, np.nan)])
    history[12_345, 1] = 5
    chart = charts.curves(history, 50_000)
    (points,) = (each.split() for each in chart.lines.values())
    assert len(points) <= charts.MOST_MARKS + 2
    assert chart.points(history[[12_345], 0], np.array([5.0])) in points
