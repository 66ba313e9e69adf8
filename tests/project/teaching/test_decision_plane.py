import numpy as np
import pytest

import nnsim
from nnsim.data.tables import points
from nnsim.project.teaching.decision_plane import Axis, Plane

AXES = Axis("weight", 1000, 3000), Axis("age", -5, 45)


@pytest.fixture
def cars():
    rng = np.random.default_rng(0)
    weight, age, doors = (
        rng.uniform(1000, 3000, 300),
        rng.uniform(0, 40, 300),
        rng.normal(4, 1, 300),
    )
    kind = np.where(weight / 50 + age + 3 * doors > 72, "slow", "quick")
    paint = rng.choice(["red", "red", "blue"], 300)
    return {"paint": paint, "age": age, "doors": doors, "weight": weight, "kind": kind}


def surveyed(data, **options):
    model = nnsim.train(data, target="kind", epochs=20, **options).project.model
    return model, Plane(model.encoding, AXES, 20).survey(model.resolved, model.weights)


def asked(model, places):
    doors = next(f.typical for f in model.encoding.features if f.column.name == "doors")
    rows = [{"weight": x, "age": y, "doors": doors, "paint": "red"} for x, y in places]
    return model.answer(model.encoding.read(rows)).each[0]


def test_each_cell_has_the_models_own_answer_with_the_other_inputs_typical(cars):
    model, survey = surveyed(cars)
    assert survey.plane.places[0] == pytest.approx([1050, 43.75])  # the top left cell
    assert survey.answers[0].probs == pytest.approx(
        asked(model, survey.plane.places).probs, abs=1e-5
    )
    assert not len(survey.lines)  # bins bend them


def test_a_lone_neuron_is_undecided_along_its_line(cars):
    model, survey = surveyed(cars, net="linear", scaling="standard")
    ((a, b, c),) = survey.lines
    on_line = [(x, -(a * x + c) / b) for x in (1500.0, 2500.0)]
    assert asked(model, on_line).probs == pytest.approx(0.5, abs=1e-3)


def test_prototypes_are_in_the_users_units(cars):
    _, survey = surveyed(cars, net="rbf:5:examples", scaling="standard")
    examples = np.column_stack([cars["weight"], cars["age"]])
    assert len(survey.prototypes) == 5 and not len(survey.lines)
    for prototype in survey.prototypes:
        assert np.abs(examples - prototype).max(axis=1).min() < 0.01


def test_the_spirals_are_the_published_ones():
    rows = points.generated("Spirals", 194).typed.rows
    i = np.arange(97)
    arm = 6.5 * (104 - i) / 104 * np.array([np.cos(i * np.pi / 16), np.sin(i * np.pi / 16)])
    for name, sign in (("A", 1), ("B", -1)):
        own = np.array([row[:2] for row in rows if row[2] == name], float)
        assert own == pytest.approx(sign * arm.T, abs=1e-3)


@pytest.mark.parametrize("pattern", points.PATTERNS)
def test_generated_points_have_plain_inputs_and_classes(pattern):
    dataset = points.generated(pattern, 500, noise=0.2)
    prepared = dataset.guessed(dataset.read()).prepare(dataset.read())
    assert len(prepared.raw) == 500 and len(prepared.encoding.input_names) == 2
    assert set(prepared.encoded.examples.targets.ravel()) == {0, 1}
    assert dataset.typed != points.generated(pattern, 500).typed
