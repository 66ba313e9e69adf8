"""What the report and a shared model tell of a series, and the code that repeats its training."""

import re
import zipfile

import pytest

import nnsim
from nnsim.data.targets import plain_number
from nnsim.project.export.formats import export
from nnsim.project.export.report import make_report
from nnsim.project.export.reproduce import recipe
from nnsim.project.forecasting.backtest import backtest
from tests.made_panels import daily
from tests.made_series import sales, saved
from tests.project.export.test_reproduce import run_command, run_python

PEOPLE = ("Ada Quill", "Bo Marsh")


def trained(data, **options):
    return nnsim.train(data, **{"target": "sales", "epochs": 3} | options)


def test_the_report_leads_with_the_back_test(tmp_path):
    frame = daily(["<b>qx</b>", "a&b", "west"], plan=7, key="<i>shop")
    project = trained(saved(frame, tmp_path)).project
    tested = backtest(project, project.dataset.prepare(project.dataset.read()).raw)
    html = make_report(project).html
    figures = tested.figures()
    assert f'"lead">sales: mean absolute error {plain_number(figures["mae"], 3)}<' in html
    assert f"<td>{figures['mase']:.2f}</td><td>{figures['wape']:.1%}</td>" in html
    assert f"band held {tested.coverage:.0%}" in html and "Known ahead: promo" in html
    assert "Error by horizon" in html and "Same as last season" in html
    listed = re.findall('scope="row">(.*?)<', html.split("Error by series")[1].split("</table")[0])
    shown = ["&lt;b&gt;qx&lt;/b&gt;", "a&amp;b", "west"]
    assert listed == [shown[i] for i in tested.worst()]
    assert "<b>qx" not in html and "<i>shop" not in html
    assert "2023-0" not in html and "Predicted against actual" not in html


def test_the_report_of_one_series_lists_none(tmp_path):
    html = make_report(trained(saved(sales(), tmp_path)).project).html
    assert "Error by horizon" in html and "Error by series" not in html


@pytest.mark.parametrize(("key", "names"), [("rep", PEOPLE), ("patient", ("P9417", "P9418"))])
def test_people_are_named_only_with_examples(key, names, tmp_path):
    project = trained(saved(daily(names, key=key), tmp_path)).project
    for name in ("report.html", "model.onnx", "alone.nnsim"):
        assert names[0] not in " ".join(export(project, tmp_path / name))
        assert names[0].encode() not in held_in(tmp_path / name)
    assert "Series 2" in make_report(project).html
    assert names[0] in make_report(project, examples=True).html


def held_in(path):
    if path.suffix != ".nnsim":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_the_one_person_that_was_kept_is_not_named(tmp_path):
    frame = daily(PEOPLE, key="customer")
    model = trained(saved(frame, tmp_path), group="customer=Ada Quill")
    for name in ("report.html", "model.onnx", "alone.nnsim"):
        assert "Quill" not in " ".join(export(model.project, tmp_path / name))
        assert b"Quill" not in held_in(tmp_path / name)
    own, shared = model.predict(frame), nnsim.load(tmp_path / "alone.nnsim").predict(frame)
    assert shared[60:120] == pytest.approx(own[60:120])


def test_a_shop_that_was_kept_is_named_and_the_message_says_so(tmp_path):
    project = trained(saved(daily(), tmp_path), group="shop=south").project
    said = " ".join(export(project, tmp_path / "model.onnx"))
    assert 'the name of the one "shop"' in said and '"shop" is "south"' in said


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"holidays": "DE", "ahead": 5}, ["--holidays DE", "--ahead 5"]),
        ({"planned": "none", "calendar": "none"}, ["--planned none", "--calendar none"]),
        ({"absent": "zero", "repeats": "mean"}, ["--absent zero", "--repeats mean"]),
        ({"sum": True}, ["--sum"]),
        ({"group": "shop=west", "values": "relative"}, ["--group shop=west", "--values relative"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(added up|in time order|does not use)")
def test_copied_code_has_the_options(options, flags, tmp_path, monkeypatch, same_weights):
    monkeypatch.chdir(tmp_path)
    model = trained(saved(daily(plan=7), tmp_path), **options)
    command, python = (recipe(model.project, each).text for each in ("command", "python"))
    assert all(flag in command for flag in flags) and "settings" not in command + python
    assert same_weights(run_command(command), model.weights)
    assert same_weights(run_python(python), model.weights)
