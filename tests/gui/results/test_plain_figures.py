"""What the window says of a result is no more and no less than a user can take from it."""

from dataclasses import replace

import numpy as np

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.gui.plane.shading import class_colour
from nnsim.gui.shell import theme
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import samples
from tests.gui.results.test_unsupervised import choose


def opened(app, folder):
    app.window.file_controller.open_sample(
        next(each for each in samples() if each.folder.name == folder)
    )
    app.settle()
    app.document.edit("Speed", app.project.with_pace("full"))


def test_pictures_have_no_name_for_their_class_and_a_short_run_is_not_no_epochs(app):
    opened(app, "digits")
    app.document.edit("Short", app.project.with_training(app.project.training.changed(epochs=1)))
    run = app.train()
    assert run.headline == f"accuracy {run.figures['validation']['accuracy']:.1%}"
    assert run.duration.startswith("1 epoch in")
    assert replace(run, history=run.history[:1]).duration.startswith("Less than an epoch in")


def test_an_answer_has_no_digits_far_below_its_mean_error(app):
    opened(app, "fuel-economy")
    assert 1 <= app.train().figures["test"]["mae"] < 10
    app.tab("Try it")
    assert len(app.space.try_it.panel.answer.each[0].value.text().partition(".")[2]) <= 1


def test_a_narrow_baseline_keeps_what_it_answers(app):
    opened(app, "penguins")
    app.train()
    app.tab("Results")
    bars = app.space.results.summary.bars
    whole = bars.fontMetrics().horizontalAdvance("Baseline: always Adelie")
    assert bars.name_within(bars.bars[1], whole + 1) == "Baseline: always Adelie"
    assert bars.name_within(bars.bars[1], whole - 5) == "Always Adelie"


def test_softened_targets_are_explained_beside_the_neurons(app):
    opened(app, "penguins")
    app.tab("Neurons")
    view = app.space.neurons
    highest = view.diagram.seen.targets.max()
    assert view.softened.isVisible() and f"taught as {highest:.3g} and" in view.softened.text()
    app.document.edit_dataset("Plain", app.project.dataset.changed(softening=0))
    app.settle()
    assert not view.softened.isVisible()


def test_a_map_colours_classes_as_the_plane_does(app, tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"{rng.normal(i % 3):.3f},{rng.normal():.3f},{'cba'[i % 3]}" for i in range(90)]
    (path := tmp_path / "points.csv").write_text("\n".join(["a,b,kind", *rows]))
    app.drop_file(path)
    app.tab("Data")
    choice = app.space.data.panels["table"].target.choice
    choose(app, choice, choice.count() - 1)
    assert app.project.dataset.column("kind").role == "ignored"
    app.tab("Results")
    app.train()
    page = app.space.results.unsupervised.stack.currentWidget()
    app.wait(page.table.rowCount)
    for place, (name, dots) in enumerate(zip("abc", page.cloud.dots, strict=False)):
        assert (dots.name(), len(dots.data)) == (name, 30)
        assert dots.opts["brush"].color().name() == class_colour(place, theme.colours()).name()


def test_a_long_chain_saved_in_one_row_opens_in_several(app, tmp_path):
    opened(app, "xor")
    chain = Graph.chain([Dense(units=2)] * 12)
    project_file.save(app.project.with_graph(chain), path := tmp_path / "long.nnsim")
    app.document.undo_stack.setClean()
    app.drop_file(path)
    app.tab("Network")
    assert app.project.graph.same_network(chain) and app.document.undo_stack.isClean()
    assert len({node.position[1] for node in app.project.graph.nodes}) == 3
