import numpy as np
import pytest

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.training_settings import Training
from nnsim.project.evaluation.cross_validation import cross_validate


def test_each_fold_the_mean_and_the_spread_are_shown(opened):
    app, before, view = opened, opened.project, opened.space.search.folds
    app.space.cross_validate.trigger()
    app.settle()
    assert len(view.table.rows) == 5
    app.enter(view.count, "3")
    app.click(view.start)
    app.settle()
    expected = cross_validate(before, app.document.loaded.raw, 3)
    maes = [each["mae"] for each in expected.figures()["each"]]
    assert view.summary.figure.text() == expected.headline()
    assert [float(row.cells[2].split()[-1]) for row in view.table.rows] == pytest.approx(
        maes, rel=0.01
    )
    assert sum(int(row.cells[1]) for row in view.table.rows) == 100
    mean, std = np.mean(maes), np.std(maes, ddof=1)
    assert view.plot.band.getRegion() == pytest.approx((mean - std, mean + std))
    assert app.project is before and not view.notice.isVisible()
    app.document.edit_graph("Edit", Graph.chain([Dense(units=3)]))
    assert "has changed" in view.notice.text()


def test_it_can_be_cancelled(opened):
    app, view = opened, opened.space.search.folds
    app.document.edit("Long", app.project.with_training(Training(epochs=1_000_000)))
    app.space.cross_validate.trigger()
    app.wait(lambda: view.doing.text() == "Fold 1 of 5")
    assert view.progress.isVisible() and view.cancel.hasFocus()
    app.click(view.cancel)
    app.settle()
    assert view.doing.text() == "Cancelled." and view.start.hasFocus() and not app.project.runs


def test_what_is_in_the_way_is_said_in_place(app, tmp_path):
    (path := tmp_path / "few.csv").write_text("a,b\n1,2\n2,4\n3,5\n")
    app.drop_file(path)
    view = app.space.search.folds
    app.space.cross_validate.trigger()
    app.settle()
    assert "5 folds need" in view.notice.text() and not app.window.banner.isVisible()
    graph = app.project.graph
    app.document.edit_graph("Cut", graph.unlinked(graph.links))
    assert "cannot be trained" in view.empty.title.text() and not view.start.isEnabled()
