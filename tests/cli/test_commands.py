import csv
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import nnsim
from nnsim.engine.graph import Link
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.dropout import Dropout
from nnsim.project.storage import project_file


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_no_command_or_a_bare_file_opens_the_window(cli, monkeypatch):
    opened = []
    window = SimpleNamespace(run=lambda file: opened.append(file) or 0)
    monkeypatch.setitem(sys.modules, "nnsim.gui.app", window)
    cli(), cli("cars.csv")
    assert opened == [None, Path("cars.csv")]


def test_inspect(cli):
    Path("t.csv").write_text("a;b;;kind\n1,5;2;;x\n;;;\n;3;;y\n2,5;4;;x\n")
    report = json.loads(cli("inspect", "t.csv", "--json", "--ignore", 2, "--as", "table").out)
    assert (report["kind"], report["examples"]) == ("table", 3)
    assert [(c["name"], c["type"], c["role"], c["missing"]) for c in report["columns"]] == [
        ("a", "number", "input", 1),
        ("b", "number", "ignored", 0),
        ("kind", "category", "target", 0),
    ]
    assert report["classes"] == {"x": 2, "y": 1} and "skipped" in report
    assert cli("inspect", "t.csv", "--csv").out == "a,b,kind\n1.5,2,x\n,3,y\n2.5,4,x\n"
    assert "Classes: x (2), y (1)" in cli("inspect", "t.csv").out


def test_train_names_its_guess_and_prints_one_json_object(cli, shop_csv):
    result = cli("train", shop_csv, "--json")
    report = json.loads(result.out)
    assert 'Guessed the target "price"' in result.err and "Not saved" in result.err
    assert report["epochs"] > 0 and report["train_seconds"] > 0
    assert sum(report[part]["examples"] for part in ("training", "validation", "test")) == 200
    assert report["test"]["rmse"] < 0.2 * report["test"]["baseline_rmse"]


def test_every_option_reaches_the_project(cli, shop_csv):
    options = (
        "--target 4 --ignore grade --scaling 0..1 --rule backprop --rate 0.02 --batch-size 0 "
        "--seed 7 --epochs 3 --validation 0 --test 0 --loss absolute --json -o m.nnsim"
    )
    result = cli("train", shop_csv, "--net", "dense:5:tanh dropout:0.1", *options.split())
    report, project = json.loads(result.out), project_file.load(Path("m.nnsim"))
    assert report["epochs"] == 3 and not {"validation", "test"} & set(report)
    hidden = [node.layer for node in project.graph.nodes[1:-1]]
    assert hidden == [Dense(units=5, activation="tanh"), Dropout(fraction=0.1)]
    training, rule = project.training, project.training.rule
    assert (rule.kind, rule.rate, rule.batch_size) == ("backprop", 0.02, None)
    assert (training.seed, training.loss) == (7, "absolute")
    assert [c.role for c in project.dataset.columns] == ["input", "input", "ignored", "target"]
    assert project.dataset.column("size").scaling == "0..1"


def test_standard_scaling_gives_one_input_a_number_column(cli, shop_csv):
    options = "--ignore 2 --ignore 3 --scaling standard --epochs 1 -o m.nnsim"
    cli("train", shop_csv, *options.split())
    assert len(nnsim.load("m.nnsim").weights["dense1"]["weights"]) == 1


def test_a_saved_project_trains_again_as_it_was_set(cli, model, same_weights):
    cli("train", model, "-o", "again.nnsim")
    first, second = project_file.load(Path("again.nnsim")).runs
    assert same_weights(first.checkpoint.model.weights, second.checkpoint.model.weights)


def test_a_saved_project_takes_new_options(cli, model):
    report = json.loads(cli("train", model, "--target", "price", "--epochs", 2, "--json").out)
    assert (report["targets"], report["epochs"]) == (["price"], 2)


def test_predict_keeps_the_rows_and_adds_its_columns(cli, model):
    Path("new.csv").write_text("note,price,colour,size\nhi,115,red,8.50\n,15,blue,1.5\n,1,pink,2\n")
    printed = cli("predict", model, "new.csv").out
    rows = rows_of(printed)
    assert printed.startswith("note,price,colour,size,prediction,confidence,unfamiliar\nhi,115,")
    assert rows[0]["size"] == "8.50"
    assert [row["prediction"] for row in rows] == ["Large", "Small", "Small"]
    assert [row["unfamiliar"] for row in rows] == ["false", "false", "true"]
    assert all(0.5 <= float(row["confidence"]) <= 1 for row in rows)
    assert cli("predict", model, "new.csv", "-o", "out.csv").out == ""
    assert Path("out.csv").read_text() == printed


def test_several_targets(cli, shop_csv):
    cli("train", shop_csv, "--target", "grade", "--target", "price", "-o", "m.nnsim")
    row = rows_of(cli("predict", "m.nnsim", shop_csv).out)[0]
    assert row["prediction_grade"] == row["grade"]
    assert float(row["prediction_price"]) == pytest.approx(float(row["price"]), abs=8)


def test_evaluate(cli, model, shop_csv):
    report = json.loads(cli("evaluate", model, shop_csv, "--json").out)
    assert report["examples"] == 200 and report["accuracy"] > 0.9
    assert "always answering" in cli("evaluate", model, shop_csv).out


def test_doubts_reach_the_user_once(cli):
    Path("t.tsv").write_text("a\tb\n1,234\t2\n2,345\t3\n3,456\t7\n")
    doubt = "'1,234' was read as 1234"
    assert cli("inspect", "t.tsv").out.count(doubt) == 1
    assert cli("inspect", "t.tsv", "--json").out.count(doubt) == 1
    for command in (
        "inspect t.tsv --csv",
        "train t.tsv --epochs 1 -o m.nnsim",
        "predict m.nnsim t.tsv",
        "evaluate m.nnsim t.tsv",
    ):
        assert cli(*command.split()).err.count(doubt) == 1


def test_a_doubt_can_be_settled_for_new_data_too(cli):
    Path("t.tsv").write_text("a\tb\n1,234\t2\n2,345\t3\n3,456\t7\n")
    cli("train", "t.tsv", "--read", "decimal=comma", "--epochs", 1, "-o", "m.nnsim")
    result = cli("predict", "m.nnsim", "t.tsv", "--read", "decimal=comma")
    assert {row["unfamiliar"] for row in rows_of(result.out)} == {"false"} and not result.err
    said = cli("evaluate", "m.nnsim", "t.tsv", "--read", "decimal=comma").err
    assert said.startswith("The model learnt from all 3") and said.count("\n") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 9, "binary"), (b"a,y\n1,5\n2,5\n3,5\n", "one value")],
    ids=["empty", "binary", "constant"],
)
def test_unusable_data_is_named(cli, content, cause):
    Path("t.csv").write_bytes(content)
    assert cause in cli("train", "t.csv", "--target", "y", "-o", "m.nnsim", status=1).err
    assert not Path("m.nnsim").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train gone.csv", "gone.csv"),
        ("train shop.csv --target cost", 'no column "cost"'),
        ("train shop.csv --target 1 --ignore size", "both"),
        ("train shop.csv --net dense:0", "Units cannot be"),
        ("train shop.csv --net wizard", "neither a template"),
        ("train shop.csv --net dropout:0.1:2", "too many parts"),
        ("train shop.csv --rule magic", "no rule"),
        ("train shop.csv --rate nan", "Learning rate cannot be"),
        ("train shop.csv --epochs 0", "Epochs cannot be"),
        ("train shop.csv --scaling big", "Scaling cannot be"),
        ("train shop.csv --test 0.8 --validation 0.8", "at most"),
        ("train shop.csv --read colour=red", "colour"),
        ("train shop.csv --as music", "not a kind"),
        ("train shop.csv -o nowhere/m.nnsim", "no folder"),
        ("train shop.csv -o m.csv", ".nnsim"),
        ("predict shop.csv shop.csv", "not an nnsim project"),
        ("evaluate gone.nnsim shop.csv", "gone.nnsim"),
    ],
)
def test_a_mistake_is_a_plain_line_and_status_1(cli, shop_csv, command, cause):
    result = cli(*command.split(), status=1)
    assert cause in result.err and len(result.err.splitlines()) <= 2 and not result.out


@pytest.mark.parametrize(
    "command", ["trian", "train", "train a.csv --epochs x", "inspect a --read b"]
)
def test_wrong_usage_is_status_2(cli, command):
    assert "Usage" in cli(*command.split(), status=2).err


def test_a_cycle_in_a_saved_graph_is_named(cli, model, shop_csv):
    project = project_file.load(model)
    looped = project.graph.linked(Link(source="dense2", target="dense1"))
    project_file.save(project.with_graph(looped), model)
    assert "cycle" in cli("train", model, status=1).err
    assert "cycle" in cli("predict", model, shop_csv, status=1).err


def test_a_damaged_project_is_named(cli, model, shop_csv):
    model.write_bytes(model.read_bytes()[:-100])
    for command in (["train", model], ["inspect", model], ["predict", model, shop_csv]):
        assert "shop.nnsim is damaged" in cli(*command, status=1).err


def test_divergence_says_why_and_keeps_the_model(cli, shop_csv):
    result = cli("train", shop_csv, "--rule", "backprop", "--rate", 99, "-o", "m.nnsim", status=1)
    assert "blew up" in result.err
    assert abs(nnsim.load("m.nnsim").predict(shop_csv)).max() < 1000


def test_nothing_overwrites_an_input(cli, model, shop_csv):
    Path("new.csv").write_bytes(shop_csv.read_bytes())
    Path("link.nnsim").symlink_to(shop_csv)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for command in (
        "train shop.csv -o shop.csv",
        "train shop.csv -o link.nnsim",
        "train shop.nnsim -o link.nnsim",
        "predict shop.nnsim new.csv -o ./new.csv",
        "predict shop.nnsim new.csv -o shop.nnsim",
        "predict shop.nnsim new.csv -o shop.csv",
    ):
        assert "overwrite" in cli(*command.split(), status=1).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_answers_never_take_the_place_of_another_model(cli, model, shop_csv):
    (other := model.with_name("other.nnsim")).write_bytes(model.read_bytes())
    assert "Name it .xlsx or .csv" in cli("predict", model, shop_csv, "-o", other, status=1).err
    assert other.read_bytes() == model.read_bytes()


def test_a_mistake_in_usage_is_two_lines(cli, shop_csv):
    first, second = cli("inspect", shop_csv, "--csv", "--json", status=2).err.splitlines()
    assert "not both" in first and second == "Usage is in `nnsim inspect --help`."


def test_ctrl_c_in_the_folds_keeps_the_model(cli, shop_csv, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("nnsim.cli.training.cross_validate", interrupted)
    done = cli("train", shop_csv, "--epochs", 2, "--folds", 3, "--rule", "Adam", "-o", "a.nnsim")
    assert "before the cross-validation" in done.err and "2 epochs" in done.out
    assert "prediction" in cli("predict", "a.nnsim", shop_csv).out
