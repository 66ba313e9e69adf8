import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.errors import NnsimError
from nnsim.files import shipped
from nnsim.project.inference.clusters import distance_map
from nnsim.project.inference.memory_recall import recall_states
from nnsim.project.storage import project_file

PAIRS = {"write": "letter", "read": "book", "sing": "song", "drive": "car"}


def sample(name):
    return shipped("samples") / name / "project.nnsim"


@pytest.fixture(scope="module")
def birds():
    typed = project_file.load(sample("penguins")).dataset.typed
    return pd.DataFrame(typed.rows, columns=typed.names)


def blobs():
    rng, centres = np.random.default_rng(0), np.repeat([[0, 0], [0, 90], [9, 0], [9, 90]], 30, 0)
    frame = pd.DataFrame(centres + rng.normal(size=(120, 2)) * (0.3, 3), columns=["a", "b"])
    return frame.assign(kind=np.repeat(list("pqrs"), 30))


def test_a_map_keeps_nine_penguins_in_ten_with_their_species(birds, tmp_path):
    nnsim.train(birds, net="som", ignore="species").save(tmp_path / "map.nnsim")
    model = nnsim.load(tmp_path / "map.nnsim")
    groups = model.predict(birds.drop(columns="species"))
    assert pd.crosstab(groups, birds.species).max(axis=1).sum() >= 0.9 * len(birds)
    inputs = [column.name for column in model.project.model.encoding.input_columns]
    assert inputs == list(birds.columns[1:])  # no other column was taken for a target
    assert model.evaluate(birds)["variation_kept"] > 0.8


def test_a_map_of_a_square_unfolds_in_order():
    points = np.random.default_rng(0).random((300, 2))
    prototypes = nnsim.train(points, net="som").weights["som"]["prototypes"]
    down, across = np.diff(prototypes, axis=0)[:, :-1], np.diff(prototypes, axis=1)[:-1]
    turns = np.sign(down[..., 0] * across[..., 1] - down[..., 1] * across[..., 0])
    assert abs(turns.mean()) > 0.95  # a fold would turn its cells over


def test_the_distance_map_is_the_mean_distance_to_neighbours():
    assert distance_map(np.array([[[0.0], [1.0], [5.0]]])).tolist() == [[1, 2.5, 4]]


@pytest.mark.parametrize("seed", range(3))
def test_competing_neurons_find_the_clusters_and_describe_them_in_the_users_units(seed):
    frame = blobs()
    model = nnsim.train(frame, net="competitive", ignore="kind", seed=seed)
    groups = model.groups(frame).set_index("kind (not an input)")
    assert groups.Size.tolist() == [30] * 4
    assert float(groups.b["s (100%)"]) == pytest.approx(frame.b[90:].median(), abs=1e-3)
    assert model.predict({"a": 9, "b": 90}) == groups.Group["s (100%)"]


def test_an_autoencoder_finds_the_one_number_behind_a_curve_and_flags_what_is_off_it():
    t = np.random.default_rng(0).uniform(-1, 1, 200)
    model = nnsim.train({"a": t, "b": np.exp(2 * t)}, net="autoencoder", epochs=150)
    assert model.figures["test"]["variation_kept"] > 0.99  # a straight line keeps 0.95
    on, off = model.predict({"a": 0, "b": 1}), model.predict({"a": 0, "b": 6})
    assert set(on) == {"error", "code_1"} and off["error"] > 5 * on["error"]


def test_pictures_need_no_classes():
    pictures = np.zeros((64, 8, 8), np.uint8)
    for number, picture in enumerate(pictures):
        picture[number % 4 * 2], picture[0, 0] = 255, number
    assert nnsim.train(pictures, net="autoencoder").evaluate(pictures)["variation_kept"] > 0.9
    groups = nnsim.train(pictures, net="competitive").predict(pictures).reshape(-1, 4)
    assert sorted(groups[0]) == [1, 2, 3, 4] and (groups == groups[0]).all()


@pytest.mark.parametrize("net", ["bam", "hopfield"])
def test_words_recall_their_partners_both_ways_and_wrote_recalls_that_of_write(net):
    model = nnsim.train(sample("word-memory"), net=net)
    for word, partner in PAIRS.items():
        pair = {"word": word, "partner": partner}
        assert model.predict({"word": word}) == model.predict({"partner": partner}) == pair
    assert model.predict({"word": "wrote"}) == {"word": "write", "partner": "letter"}


def test_the_steps_that_are_shown_end_in_the_models_answer():
    model = nnsim.train(sample("word-memory")).project.model
    steps = [model.encoding.spelt(state) for state in recall_states(model, ["wrote", ""])]
    assert steps == [["wrote", "??????"], ["wrote", "letter"], ["write", "letter"]]


def test_hebbian_weights_are_the_sum_of_outer_products():
    model = nnsim.train({"drawing": ["xx/..", "x./x."]}, net="hopfield", rule="hebbian")
    patterns = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    expected = (patterns.T @ patterns - 2 * np.eye(4)) / 4
    np.testing.assert_allclose(model.weights["hopfield"]["mutual"], expected)


def test_over_capacity_is_said_just_when_a_stored_pattern_moves():
    drawings = [row[0] for row in project_file.load(sample("pattern-memory")).dataset.typed.rows]
    for rule, holds in (("pseudo-inverse", True), ("hebbian", False)):
        model = nnsim.train(sample("pattern-memory"), rule=rule)
        answers = model.answers({"drawing": drawings})
        stable = answers.prediction == drawings
        assert stable.all() == holds and model.figures["training"]["stable"] == stable.mean()
        assert ("Over capacity" not in model.project.current_run.verdict.text) == holds
        assert list(answers.unfamiliar) == [cell not in drawings for cell in answers.prediction]


def test_a_memory_with_as_many_patterns_as_neurons_is_over_capacity():
    """The pseudo-inverse is then the identity, which holds nothing."""
    model = nnsim.train({"drawing": ["x./..", ".x/..", "../x.", "../.x"]}, net="hopfield")
    assert model.project.current_run.verdict.text.startswith("Over capacity: 4 of the 4")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"net": "som", "rule": "adam"}, 'only the winner.*"kohonen" can'),
        ({"rule": "kohonen"}, "only a self-organising map.* can train"),
        ({"rule": "hebbian"}, "only a Hopfield network.* can train"),
        ({"net": "bam"}, "This table has 3 columns"),
    ],
)
def test_what_cannot_work_is_refused_with_a_way_on(options, said):
    with pytest.raises(NnsimError, match=said):
        nnsim.train(blobs(), **options)


@pytest.mark.parametrize(("net", "groups"), [("competitive:3", 3), ("som:2:3", 6)])
def test_the_number_of_groups_follows_the_name(net, groups):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 2)), columns=["a", "b"])
    assert len(set(nnsim.train(frame, net=net).predict(frame).tolist())) == groups
