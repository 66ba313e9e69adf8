"""Random graphs of every registered layer, on real data of every form."""

import os
from dataclasses import asdict
from random import Random

import numpy as np
import pytest

from nnsim.engine.graph import Link
from nnsim.engine.layers import LAYERS
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules import RULES
from nnsim.engine.trainer import why_not
from nnsim.engine.training_settings import Training
from nnsim.project.create import Options, start
from nnsim.project.project import Project
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from tests.engine.test_battery import variants
from tools.random_actions.files import write_data

SEEDS = range(int(os.environ.get("NNSIM_SEEDS", 5)))
# Each form of data: its file, and the template that asks for that form.
SPECS = {
    "classes": ("classes", Options()),
    "numbers": ("numbers", Options()),
    "no target": ("plane", Options(net="autoencoder")),
    "series": ("series", Options(net="tdnn")),
    "stream": ("series", Options(net="elman")),
    "bag of words": ("text", Options()),
    "words": ("text", Options(net="lstm")),
    "letters": ("letters", Options(kind="letters")),
    "pictures": ("images", Options(net="cnn", size=12)),
}
# A frozen layer needs weights from elsewhere.
HIDDEN = [kind for kind in LAYERS.values() if kind.place == "hidden" and not kind.precomputed]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    data = write_data(tmp_path_factory.mktemp("data"))
    return {form: start(data[name], options) for form, (name, options) in SPECS.items()}


def random_layer(rng, kinds):
    layer = rng.choice(variants(rng.choice(kinds)))
    sizes = {"units", "filters"} & set(type(layer).model_fields)
    return layer.changed(**{name: rng.choice([1, 3, 5, 17]) for name in sorted(sizes)})


def mutated(rng, graph, kind):
    """With a layer more or less. A merge gets a branch from anywhere, perhaps through a layer."""
    if rng.random() < 0.15:
        return graph.removed([rng.choice(graph.nodes).id])
    graph, id = graph.added(layer := random_layer(rng, [kind]), (0, 0))
    graph = graph.inserted(id, rng.choice(graph.links))
    if layer.merges:
        branch = Link(source=rng.choice(sorted(graph.upstream(id) - {id})), target=id)
        graph, beside = graph.added(random_layer(rng, HIDDEN), (0, 0))
        through = Link(source=branch.source, target=beside), Link(source=beside, target=id)
        for link in rng.choice([[branch], through]):
            graph = graph.linked(link)
    return graph


def random_project(seed, project, prepared):
    """A valid graph is one with no fault that some rule agrees to train."""
    rng, count = Random(seed), len(prepared.parts.training)
    trainings = [Training(rule=rule(), epochs=1, seed=rng.randrange(99)) for rule in RULES.values()]
    for kind in rng.sample(HIDDEN * 3, rng.randint(10, 3 * len(HIDDEN))):
        # Or the layers that fit anywhere would take all the room.
        if any(type(node.layer) is kind for node in project.graph.nodes) and rng.random() < 0.7:
            continue
        resolved = resolve(mutated(rng, project.graph, kind), prepared.encoding.specs)
        if resolved.fault or len(resolved.order) > 12 or resolved.work() > 300_000:
            continue
        if fitting := [each for each in trainings if not why_not(resolved, each, count)]:
            project = Project(project.dataset, resolved.graph, rng.choice(fitting))
    return project


def outputs(model, prepared):
    answers = model.answer_encoded(prepared.encoded, prepared.parts.training[:20])
    return asdict(answers)


@pytest.mark.parametrize("form", SPECS)
def test_any_valid_graph_takes_a_step_and_survives_saving(form, started, tmp_path, same_weights):
    first, prepared = started[form]
    moved = 0
    for seed in SEEDS:
        project = random_project(f"{form} {seed}", first, prepared)
        running = TrainingSession(project, prepared)
        before = running.trainer.network.snapshot()
        running.trainer.stepping = True
        assert next(progress for progress in running if progress.examples)
        stepped = running.trainer.network.snapshot()
        assert all(np.isfinite(a).all() for own in stepped.values() for a in own.values()), seed
        moved += not same_weights(before, stepped)
        project = project.with_run(running.finish())

        project_file.save(project, path := tmp_path / "any.nnsim")
        loaded = project_file.load(path)
        assert (loaded.graph, loaded.training) == (project.graph, project.training)
        assert loaded.model.encoding == project.model.encoding
        assert same_weights(loaded.weights, project.weights)
        np.testing.assert_equal(outputs(loaded.model, prepared), outputs(project.model, prepared))
    assert moved >= len(SEEDS) - 1  # a step function can leave no gradient at all


def test_the_graphs_hold_every_layer_and_some_branches(started):
    used, branched = set(), 0
    for form, (first, prepared) in started.items():
        for seed in SEEDS:
            graph = random_project(f"{form} {seed}", first, prepared).graph
            resolved = resolve(graph, prepared.encoding.specs)
            used |= {type(node.layer) for node in resolved.order}
            branched += any(len(resolved.sources[node.id]) > 1 for node in resolved.order)
    assert set(HIDDEN) - used == set() and branched >= 10
