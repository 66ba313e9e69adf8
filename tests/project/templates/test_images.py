import zipfile
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
from PIL import Image, ImageDraw

import nnsim
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.engine.graph import Graph
from nnsim.engine.layers.pretrained import Pretrained
from nnsim.files import shipped
from nnsim.project import pretrained
from nnsim.project.create import Options, new_project, start
from nnsim.project.inference.live import LivePredictor
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession


def tinted(channel, seed, side=16):
    pixels = np.random.default_rng([channel, seed]).integers(0, 100, (side, side, 3), np.uint8)
    pixels[..., channel] += 150
    return Image.fromarray(pixels)


@pytest.fixture(scope="module")
def project():
    dataset = ImageDataset(name="Colours", size=16, side=16)
    for channel, name in enumerate(["red", "green"]):
        dataset = dataset.with_recording(name, [keep(tinted(channel, i)) for i in range(40)])
    prepared = dataset.prepare(dataset.read())
    project = new_project(dataset, prepared)
    project = project.with_training(project.training.changed(most_epochs=15))
    for _ in range(2):
        list(running := TrainingSession(project, prepared))
        project = project.with_run(running.finish())
    return project


def test_kept_pictures_are_saved_once_and_left_out_of_an_export(project, tmp_path):
    project_file.save(project, tmp_path / "whole.nnsim")
    project_file.save(project.model_alone(), tmp_path / "alone.nnsim")
    for name, count in ("whole.nnsim", 80), ("alone.nnsim", 0):
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert sum(member.startswith("kept/") for member in archive.namelist()) == count
        answers = nnsim.load(tmp_path / name).answers([tinted(1, 99), tinted(2, 99)])
        assert answers.prediction[0] == "green" and list(answers.unfamiliar) == [False, True]
    assert project_file.load(tmp_path / "whole.nnsim").dataset == project.dataset


def test_a_model_outlives_added_pictures_but_not_another_size(project):
    dataset = project.dataset.with_pictures("blue", [keep(tinted(2, 0))])
    grown = project.with_dataset(dataset)
    assert grown.model is project.model
    assert not grown.learnt_from(dataset.prepare(dataset.read()))
    assert project.with_dataset(dataset.changed(size=8)).model is None


def test_live_answers_are_the_models_own_and_steadied(project):
    model, live = project.model, LivePredictor(project.model)
    (expected,) = model.answer(model.encoding.read(tinted(0, 99))).each
    seen = live.still(tinted(0, 99), heat=True)
    assert np.allclose(seen.answers.each[0].probs, expected.probs, atol=1e-5)
    assert seen.heat.max() == 1
    answers = [live.frame(tinted(c, 99)).facts()["prediction"] for c in (0, 0, 0, 1, 1, 1, 1)]
    assert answers[:4] == ["red"] * 4 and answers[-1] == "green"


def test_the_pretrained_node_sets_the_size_that_it_needs(project):
    grey = replace(project, dataset=project.dataset.changed(colour=False))
    dataset = grey.with_graph(Graph.chain([Pretrained()])).dataset
    assert (dataset.size, dataset.colour) == (160, True)


def test_only_asking_for_pretrained_uses_the_network(monkeypatch, tmp_path):
    asked, said = [], []

    def offline(*given, **_):
        asked.append(given)
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    monkeypatch.setattr(pretrained, "_place", lambda: tmp_path / "kept")
    photos, names = [tinted(0, 0, 100), tinted(1, 0, 100)], ["red", "green"]
    project, _ = start(photos, Options(), answers=names, say=said.append)
    assert not asked and "--net cnn" in said[0] and project.dataset.size == 48
    with pytest.raises(nnsim.NnsimError, match=r"offline.*cnn"):
        start(photos, Options(net="pretrained"), answers=names, say=said.append)
    assert len(asked) == 1 and "47 MB" in said[1]
    (tmp_path / pretrained.FILE).write_bytes(b"something else")
    with pytest.raises(nnsim.NnsimError, match="Cannot read the weights"):
        pretrained.use_folder(tmp_path)
    assert not pretrained.available()


@pytest.mark.parametrize("count", [20, 60, 600])
def test_few_ordinary_rows_are_unfamiliar_however_few_were_held_out(count):
    shares = []
    for seed in range(5):
        rows = np.random.default_rng(seed).uniform(size=(count + 500, 4))
        classes = np.array(["a", "b", "c"])[rows[:count, :3].argmax(axis=1)]
        model = nnsim.train(rows[:count], classes, epochs=30)
        shares.append(model.answers(rows[count:]).unfamiliar.mean())
    assert np.mean(shares) < 0.05


def test_a_combination_never_seen_is_unfamiliar_but_xors_own_rows_are_not():
    size = np.random.default_rng(0).uniform(0, 1, 400)
    model = nnsim.train({"a": size, "b": size * 2, "c": size**2}, target="c", epochs=20)
    assert list(model.answers({"a": [0.5, 0.1], "b": [1.0, 1.9]}).unfamiliar) == [False, True]
    xor = nnsim.train(shipped("samples") / "xor/project.nnsim")
    assert not xor.answers({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}).unfamiliar.any()


def test_the_digit_sample_reads_a_pen_on_paper():
    page = Image.new("RGB", (640, 480), (170, 165, 150))
    model = nnsim.load(shipped("samples") / "digits/project.nnsim")
    assert model.answers(page).unfamiliar[0]
    ImageDraw.Draw(page).line([(380, 60), (560, 60), (440, 340)], (20, 20, 90), 8)
    assert model.predict(page) == 7


def test_a_new_crop_box_reaches_live_answers_without_training(project):
    frame = tinted(0, 99, side=48)
    frame.paste(tinted(1, 99), (0, 0))
    cropped = project.with_dataset(project.dataset.changed(box=(0, 0, 1 / 3, 1 / 3)))
    assert LivePredictor(project.model).frame(frame).facts()["prediction"] == "red"
    for each in cropped, cropped.with_run(project.current_run):
        assert LivePredictor(each.model).frame(frame).facts()["prediction"] == "green"
