import numpy as np
import pytest
from PySide6.QtCore import Qt

from nnsim.data.targets import plain_number
from nnsim.gui.results.bars import percent, shortened
from nnsim.project.create import Options, start
from nnsim.project.evaluation.evaluate import evaluate_rows
from tests.gui.results.showing import column, show
from tests.gui.waiting import settle
from tests.project.small_tables import MARKUP, train, trained_shop, write_shop


@pytest.fixture
def shop(qtbot, view, tmp_path):
    def open_shop(*targets, **options):
        project, prepared = trained_shop(tmp_path / "shop.csv", *targets, **options)
        show(qtbot, view.document, project, prepared)
        return project, prepared

    return open_shop


def expected(model, prepared, part="test"):
    rows = dict(prepared.parts)[part]
    return evaluate_rows(model, prepared.encoded, prepared.truths, rows).scores


def counts(matrix):
    model, size = matrix.model(), range(matrix.model().rowCount())
    return [[int(model.index(row, place).data()) for place in size] for row in size]


def test_a_number(view, shop):
    project, prepared = shop("price")
    (score,) = expected(project.model, prepared)
    assert view.summary.figure.text() == plain_number(score.example_errors.mean(), 3)
    assert "smaller than the baseline" in view.summary.standing.text()
    assert view.chart.plot.dots.getData()[0].tolist() == score.truth.tolist()
    worst = score.example_errors.argmax()
    assert column(view.worst.list, "Error")[0] == plain_number(score.example_errors[worst], 3)
    assert list(map(float, column(view.worst.list, "price"))) == list(
        map(float, column(view.worst.list, "True"))
    )
    view.worst.list.selectRow(0)
    assert view.chart.plot.ring.getData()[0].tolist() == [score.truth[worst]]
    assert [bar.name for bar in view.importance.bars.bars[:2]] == ["size", "colour"]
    assert not view.chart.threshold.isVisible()
    assert not view.target.isVisible()


def test_parts_and_targets(qtbot, view, shop):
    project, prepared = shop("price", "band")
    view.part.buttons[2].click()
    view.target.setCurrentText("band")
    settle(qtbot, view.document)
    score = expected(project.model, prepared, "training")[1]
    assert counts(view.chart.matrix) == score.confusion().tolist()
    assert view.note.text().startswith(
        f"{len(prepared.parts.training)} examples that the network l"
    )
    recall = percent(score.precision_and_recall()[1][0])
    heading = view.chart.matrix.model().headerData(0, Qt.Orientation.Vertical)
    assert heading == f"{MARKUP}: recall {recall}"
    assert "&lt;b&gt;" in view.chart.matrix.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_a_cell_lists_its_rows(qtbot, view, shop):
    _, prepared = shop("band")
    matrix = view.chart.matrix
    middle = matrix.visualRect(matrix.model().index(1, 1)).center()
    qtbot.mouseClick(matrix.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    assert column(view.worst.list, "band") == ["middle"] * counts(matrix)[1][1]
    qtbot.keyClick(matrix, Qt.Key.Key_Escape)
    assert view.worst.list.model().rowCount() == len(prepared.parts.test)


def test_a_drag_of_the_threshold_is_instant_and_one_undo_step(view, shop):
    _, prepared = shop("dear")
    document, slider, before = view.document, view.chart.threshold.slider, counts(view.chart.matrix)
    for drag in ((60, 70), (80, 99)):
        slider.setSliderDown(True)
        for value in drag:
            slider.setValue(value)
        slider.setSliderDown(False)
    assert not document.jobs.running
    assert document.undo_stack.count() == 2
    assert document.project.model.encoding.targets[0].threshold == 0.99
    (score,) = expected(document.project.model, prepared)
    assert counts(view.chart.matrix) == score.confusion().tolist() != before
    document.undo_stack.setIndex(0)
    assert (slider.value(), counts(view.chart.matrix)) == (50, before)


def test_it_says_when_the_baseline_is_not_beaten(view, shop):
    shop("noise")
    assert "does not beat the baseline" in view.summary.standing.text()


def test_with_no_test_part(view, shop):
    shop("price", test=0)
    assert view.note.text().startswith("There is no test part")
    assert view.part.index() == 1
    assert not view.part.buttons[0].isEnabled()


def test_work_is_done_only_in_view_and_only_for_real_changes(qtbot, view, shop):
    project, prepared = shop("price")
    document, graph = view.document, project.graph
    moved = [node.changed(position=(7, 7)) for node in graph.nodes]
    document.edit_graph("Move", graph.changed(nodes=moved))
    assert not document.jobs.running

    view.hide()
    brief = project.with_training(project.training.changed(epochs=1))
    document.edit("Train", train(brief, prepared))
    assert not document.jobs.running
    view.show()
    document.undo_stack.undo()  # while the brief run's results are still on their way
    settle(qtbot, document)
    error = expected(project.model, prepared)[0].example_errors.mean()
    assert view.summary.figure.text() == plain_number(error, 3)


def test_each_reason_for_having_no_results(qtbot, view, shop):
    document = view.document

    def reason():
        settle(qtbot, document)
        assert view.empty.isVisible()
        return view.empty.title.text(), view.train_button.isVisible()

    assert reason() == ("There is no data", False)
    project, _ = shop("price")
    document.edit("Reset", project.reset())
    assert reason() == ("Not trained yet", True)
    with qtbot.waitSignal(view.train_requested):
        view.train_button.click()
    document.show_live_weights(project.weights)
    assert reason() == ("Training is under way", False)
    document.show_live_weights(None)

    nodes = [
        node.changed(layer=node.layer.changed(units=3)) if node.layer.kind == "dense" else node
        for node in project.graph.nodes
    ]
    document.edit("Units", project.with_graph(project.graph.changed(nodes=nodes)))
    assert reason() == ("The network was changed after training", True)
    dataset = project.dataset
    document.edit(
        "Split", project.with_dataset(dataset.changed(split=dataset.split.changed(seed=1)))
    )
    assert reason() == ("The data settings were changed after training", True)

    write_shop(dataset.path, seed=1)
    document.open(project)
    assert reason() == ("The data changed after training", True)
    dataset.path.unlink()
    document.open(document.project)
    assert reason() == ("The data is not available", False)
    assert "shop.csv" in view.empty.text.text()


def test_many_points_are_drawn_as_their_density(qtbot, view, tmp_path):
    path = write_shop(tmp_path / "shop.csv", rows=5000)
    project, prepared = start(path, Options(target=["price"], epochs=1, test=0.8, validation=0))
    show(qtbot, view.document, train(project, prepared), prepared)
    assert view.chart.plot.density.isVisible()
    assert view.chart.plot.density.image[..., 3].max() == 255
    assert len(view.chart.plot.dots.data) == 0


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100%"), (0.99999, ">99.9%"), (0.5, "50.0%"), (1e-6, "<0.1%"), (0, "0%"), (np.nan, "–")],
)
def test_rounding_never_claims_all_or_none(share, text):
    assert percent(share) == text


def test_a_long_name_keeps_the_part_that_tells_it_apart(qtbot, view):
    names = ["Culmen Length (mm)", "Culmen Depth (mm)", "temperature_inside", "temperature_out"]
    metrics = view.fontMetrics()
    width = metrics.horizontalAdvance("Culmen Len…")
    short = [shortened(name, names, metrics, width) for name in names]
    assert short[0].startswith("Culmen L") and short[1].startswith("Culmen D")
    assert short[2].endswith("side") and short[3].endswith("out")
