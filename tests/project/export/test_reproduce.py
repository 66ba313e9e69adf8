import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.cli import training
from nnsim.cli.commands import app
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import Kept, keep
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.engine.graph import Graph, Link
from nnsim.engine.layers.concatenate import Concatenate
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.flatten import Flatten
from nnsim.engine.overrides import WeightOverrides
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.rprop import Rprop
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.project.ensemble import ensemble_of
from nnsim.project.export import code
from nnsim.project.export.reproduce import recipe
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import samples
from nnsim.project.training_session import TrainingSession

SMALL = Graph.chain([Dense(units=4, activation="tanh")])
COPY = Path("copy.nnsim")


def prepared_of(project):
    return project.dataset.prepare(project.dataset.read())


def trained(project, resume=False, each=lambda running: False):
    """`each` sees every report, and stops the run by giving something true."""
    running = TrainingSession(project, prepared_of(project), resume)
    for _ in running:
        if each(running):
            break
    return project.with_run(running.finish())


def run_python(text):
    exec(text, names := {"print": lambda *_: None})
    return names["model"].weights


def run_command(text):
    words = shlex.split(text)
    app(words[words.index("train") :], standalone_mode=False)
    return project_file.load(Path(words[-1])).weights


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")


@pytest.fixture
def shop(shop_csv):
    return start(shop_csv, Options(target=["price"], net="dense:4:tanh", epochs=3))[0]


@pytest.fixture
def reproduced(same_weights):
    def check(project):
        python, command = (recipe(project, each, copy=COPY) for each in ("python", "command"))
        assert python.exact and command.exact, python.remarks
        assert same_weights(run_python(python.text), project.weights), python.text
        assert same_weights(run_command(command.text), project.weights), command.text
        return python.text

    return check


def test_an_ordinary_run_is_a_short_call(shop, shop_csv, reproduced):
    call = "".join(reproduced(trained(shop)).split())
    assert f'nnsim.train("{shop_csv}",target="price",net="dense:4:tanh",epochs=3' in call
    assert "settings" not in call


def _column(project, name, **fields):
    dataset = project.dataset
    return project.with_dataset(dataset.with_columns(dataset.column(name).choose(**fields)))


def _branched(project):
    graph, side = SMALL.added(Dense(units=3, activation="relu"), (210, 150))
    graph, join = graph.added(Concatenate(), (300, 0))
    graph, _ = graph.added(Dense(), (0, 300))  # left loose
    for source, target in [("input", side), (side, join), ("dense1", join), (join, "output")]:
        graph = graph.linked(Link(source=source, target=target))
    return project.with_graph(graph)


def _with(project, **fields):
    return project.with_training(project.training.changed(**fields))


def _by_hand(project):
    marks = np.full(4, np.nan, np.float32)
    marks[1] = 0.75
    name = next(n for n, a in trained(project).weights["dense1"].items() if a.shape == (4,))
    return replace(
        project, overrides=WeightOverrides({"dense1": {name: marks}}, {"dense1": {name: marks}})
    )


def _averaged(project):
    members = [
        (SMALL, Training(rule=Sgd(rate=0.02), epochs=2)),
        (Graph.chain([Dense(units=2)]), Training(rule=Adam(decay=0.1), epochs=3)),
    ]
    graph, training = ensemble_of(members, seed=2, relearn=True)
    return project.with_graph(graph).with_training(training)


EDITS = {
    "average": _averaged,
    "branches": _branched,
    "first layer deleted": lambda p: p.with_graph(
        Graph.chain([Dense(), Dense(units=4)]).removed(["dense1"])
    ),
    "no hidden layer": lambda p: p.with_graph(Graph.chain()),
    "output": lambda p: p.with_graph(
        SMALL.with_layer("output", SMALL.output.layer.changed(activation="tanh"))
    ),
    "momentum": lambda p: _with(p, rule=Sgd(rate=0.0123, momentum=0.31, batch_size=None)),
    "decay": lambda p: _with(p, rule=Adam(decay=0.07, batch_size=7), seed=5, loss="absolute"),
    "rprop": lambda p: _with(p, rule=Rprop()),
    "automatic": lambda p: _with(p, epochs=None, most_epochs=6, relearn=True),
    "ignored": lambda p: _column(p, "colour", role="ignored"),
    "type": lambda p: _column(p, "size", type="category"),
    "range": lambda p: _column(p, "size", scaling="range", low=-2.0, high=11.0, missing=("1",)),
    "two targets": lambda p: _column(p, "grade", role="target"),
    "split": lambda p: p.with_dataset(
        p.dataset.changed(split=p.dataset.split.changed(validation=0, test=0.3, seed=9))
    ),
    "set by hand": _by_hand,
}


@pytest.mark.parametrize("edit", EDITS)
def test_what_the_window_can_change_is_reproduced(shop, edit, reproduced):
    text = reproduced(trained(EDITS[edit](shop)))
    assert ("shop.csv" in text) == (edit != "set by hand")


def test_it_is_the_run_that_is_copied_and_not_later_edits(shop, reproduced):
    assert "seed" not in reproduced(_with(trained(shop), seed=4))


def test_a_series_is_reproduced_from_its_file(tmp_path, reproduced):
    path = tmp_path / "sales.csv"
    rows = (f"{1900 + i},{np.sin(i / 3):.3f},{np.cos(i):.3f}" for i in range(90))
    path.write_text("\n".join(["year,sales,rain", *rows]))
    options = Options(target=["sales"], input=["rain"], window=5, spacing=2, ahead=2, epochs=2)
    text = reproduced(trained(start(path, options)[0]))
    assert "sales.csv" in text and "window=5" in text and "settings" not in text


def test_typed_rows_are_written_out(reproduced):
    dataset = typed_dataset("a\tb\tboth\n0\t0.5\tno\n1\t0.5\tno\n0\t1.5\tno\n1\t1.5\tyes")
    project = Project(dataset.guessed(dataset.read()), SMALL, Training(epochs=3))
    assert '"b": [0.5, 0.5, 1.5, 1.5]' in reproduced(trained(project))


def test_recorded_pictures_are_saved_for_the_code_only_where_the_user_says(reproduced):
    pixels = np.random.default_rng(0).integers(0, 255, (6, 8, 8, 3), np.uint8)
    kept = [
        Kept(number=n, content=keep(each), label="ab"[n % 2], draw=0.9)
        for n, each in enumerate(pixels)
    ]
    dataset = ImageDataset(name="Camera", added=("a", "b"), kept=kept, size=4)
    project = trained(Project(dataset, Graph.chain([Flatten()]), Training(epochs=2)))
    assert recipe(project, "python") is None and not COPY.exists()
    assert f'"{COPY}"' in reproduced(project)
    assert f"saved to {COPY}" in recipe(project, "python", copy=COPY).remarks[0]


def test_awkward_names_survive_a_real_shell_and_a_real_python(tmp_path, shop_csv, same_weights):
    folder = tmp_path / 'it\'s $HOME "é" `x`'
    folder.mkdir()
    rows = shop_csv.read_text().replace(",", ";").splitlines()[1:]
    path = folder / "-a b\\c.csv"
    path.write_text("\n".join(["1;2;3;4", "--size;a=b 'c';2;-$(pri\\ce)!", *rows]))
    reading = {"header_row": 2, "separator": "semicolon"}
    options = Options(target=[4], ignore=[2], reading=reading, net="dense:4", epochs=2)
    project = trained(_column(start(path, options)[0], "--size", scaling="0..1"))
    environment = os.environ | {"PYTHONPATH": str(Path(nnsim.__file__).parent.parent)}
    python, command = (recipe(project, each).text for each in ("python", "command"))
    assert ".nnsim" not in python
    script = [sys.executable, "-c", python + "model.save('python.nnsim')"]
    subprocess.run(script, check=True, env=environment)
    subprocess.run(command, shell=True, check=True, env=environment)
    saved = list(Path().glob("*.nnsim"))
    assert len(saved) == 2
    assert all(same_weights(project_file.load(each).weights, project.weights) for each in saved)


@pytest.mark.parametrize("epochs", [None, 50])
def test_a_run_stopped_by_hand_is_reproduced_by_its_epochs(shop, epochs, reproduced):
    project = trained(_with(shop, epochs=epochs), each=lambda r: r.progress.epochs == 4)
    assert project.current_run.stop == "asked"
    assert f"epochs={project.current_run.kept_epoch:g}" in reproduced(project)


def test_a_run_stopped_while_it_learns_again_is_reproduced(shop, reproduced):
    project = _with(shop, epochs=None, most_epochs=5, relearn=True)
    reproduced(trained(project, each=lambda running: running.progress.refitting is not None))


def _stepped(running):
    running.trainer.stepping = True
    return running.progress.epochs % 1 > 0 and running.progress.epochs > 1


def _slowed(running):
    if running.progress.epochs == 1:
        running.set_rate(1e-4)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda p: trained(trained(p), resume=True), "continued"),
        (lambda p: trained(p, each=_slowed), "rate changed"),
        (lambda p: trained(p, each=_stepped), "stopped by hand at epoch 1."),
    ],
)
def test_what_cannot_be_reproduced_is_said(shop, make, words):
    found = recipe(make(shop), "python")
    assert not found.exact and words in found.remarks[0] and f"# {found.remarks[0]}" in found.text


def test_changed_data_is_said(shop, shop_csv):
    project = trained(shop)
    shop_csv.write_text(shop_csv.read_text() + "3,red,Small,60\n")
    assert "data has changed" in recipe(project, "command").remarks[0]
    with pytest.raises(NnsimError, match="model alone"):
        recipe(project.model_alone(), "python")


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.folder.name)
def test_every_sample_is_started_just_as_it_is(sample, monkeypatch):
    project = project_file.load(sample.project)
    try:
        prepared = project.dataset and prepared_of(project)
    except NnsimError:
        prepared = None  # the camera's has no pictures yet
    if prepared is None:
        with pytest.raises(NnsimError):
            recipe(project, "python")
        return
    started = []

    def begin(source, output, options, *_, **__):
        started.append(start(source, options))

    monkeypatch.setattr(training, "train", begin)
    words = shlex.split(recipe(project, "command", copy=COPY.absolute()).text)
    app(words[words.index("train") :], standalone_mode=False)
    ((again, data),) = started
    assert again.training == project.training and again.graph.same_network(project.graph)
    assert again.dataset == project.dataset and data.fingerprint == prepared.fingerprint


def test_a_table_that_looks_like_another_kind_is_named(tmp_path, reproduced):
    path = tmp_path / "sales.csv"
    rows = (f"2020-{1 + n // 28:02}-{1 + n % 28:02},{np.sin(n / 9):.3f},{n % 5}" for n in range(90))
    path.write_text("\n".join(["date,sales,staff", *rows]))
    assert start(path, Options(target=["sales"]))[0].dataset.kind == "series"
    project = start(path, Options(kind="table", target=["sales"], net="dense:2", epochs=1))[0]
    assert 'kind="table"' in reproduced(trained(project))


def test_windows_gets_no_word_that_its_shells_would_act_on(shop_csv, monkeypatch):
    monkeypatch.setattr(code, "_WINDOWS", True)
    shop_csv.write_text(shop_csv.read_text().replace("price", "R&D").replace("size", "%PATH%"))
    commands = [
        recipe(start(shop_csv, Options(target=[name]))[0], "command", copy=COPY).text
        for name in ("R&D", "%PATH%")
    ]
    assert '--target "R&D"' in commands[0] and "%" not in commands[1]


def test_settings_reach_what_options_cannot(shop_csv):
    settings = {
        "dataset": {"split": {"seed": 3}, "columns": {"size": {"scaling": "none"}}},
        "graph": {"nodes": {"dense1": {"layer": {"units": 2}}}},
        "training": {"rule": {"kind": "rprop"}},
    }
    project, prepared = start(shop_csv, Options(net="dense:4:tanh", settings=settings))
    assert prepared.dataset.split.seed == 3 and prepared.dataset.column("size").scaling == "none"
    assert project.graph.node("dense1").layer == Dense(units=2, activation="tanh")
    assert project.training.rule == Rprop()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("{", "not JSON"),
        ("[1]", "sections"),
        ({"rule": {}}, "sections"),
        ({"training": {"speed": 1}}, 'no setting "speed"'),
        ({"training": {"rule": {"rate": -1}}}, "Learning rate cannot be -1"),
        ({"training": {"rule": {"kind": "magic"}}}, "magic"),
        ({"dataset": {"path": "other.csv"}}, "cannot change"),
        ({"dataset": {"columns": {"weight": {}}}}, "not there"),
        ({"graph": {"nodes": []}}, "link"),
    ],
)
def test_wrong_settings_are_refused(shop_csv, settings, words):
    with pytest.raises(NnsimError, match=words):
        nnsim.train(shop_csv, settings=settings)


def test_a_project_in_the_place_of_the_copy_is_kept(shop, tmp_path):
    project_file.save(trained(shop), copy := tmp_path / "copy.nnsim")
    said = recipe(_by_hand(shop), "python", copy=copy).remarks
    (backup,) = set(tmp_path.glob("**/copy*")) - {copy}
    assert len(project_file.load(backup).runs) == 1
    assert backup.name in " ".join(said)
