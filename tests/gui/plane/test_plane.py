import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from nnsim.gui.plane import view
from nnsim.gui.plane.canvas import ERASER
from nnsim.gui.plane.view import PlaneView
from nnsim.gui.shell import file_controller
from nnsim.project.storage import project_file

LEFT = Qt.MouseButton.LeftButton


def plane_of(app):
    app.tab("Neurons")
    plane = app.space.findChild(PlaneView)
    assert plane.isVisible()
    return plane


def pixel(plane, x, y):
    return QPoint(*plane.canvas.pixels(np.array([[x, y]]))[0].round().astype(int).tolist())


def stroke(app, plane, start, end):
    port, path = plane.canvas.viewport(), [pixel(plane, *p) for p in np.linspace(start, end, 30)]
    app.qtbot.mousePress(port, LEFT, pos=path[0])
    for point in path:
        app.qtbot.mouseMove(port, point)
    app.qtbot.mouseRelease(port, LEFT, pos=path[-1])
    app.settle()


def reading(plane, x, y):
    return plane.canvas.reading(QPointF(pixel(plane, x, y))).splitlines()[-1]


@pytest.fixture
def blank(app):
    app.window.file_controller.type_table()
    app.settle()
    return plane_of(app)


def test_painted_points_are_learnt_and_a_stroke_is_one_undo_step(app, blank):
    stroke(app, blank, (-4, -3), (-4, 3))
    first = app.project.dataset.typed.rows
    assert len(first) > 3 and {row[2] for row in first} == {"A"}
    assert [float(row[0]) for row in first] == pytest.approx([-4] * len(first), abs=0.1)
    app.click(blank.chips.buttons[1])
    stroke(app, blank, (4, -3), (4, 3))
    assert app.document.undo_stack.count() == 2 and blank.axes[0].low == -6
    app.train()
    assert reading(blank, -4, 0).startswith("y: A") and reading(blank, 4, 0).startswith("y: B")

    app.click(blank.chips.buttons[ERASER])
    stroke(app, blank, (4, -4), (4, 4))
    assert app.project.dataset.typed.rows == first
    app.window.undo.trigger()
    app.settle()
    assert reading(blank, 4, 0).startswith("y: B")


def test_count_and_noise_remake_a_pattern_but_never_painted_points(app, blank):
    app.click(blank.patterns["Circles"])
    app.enter(blank.count, "60")
    assert len(app.project.dataset.typed.rows) == 60 and blank.scene.tested.any()
    stroke(app, blank, (0, 0), (0, 0))
    app.enter(blank.noise, "30")
    assert len(app.project.dataset.typed.rows) == 61


@pytest.fixture
def boxes(app, tmp_path):
    rows = [f"{a},{b},{c},{a * b}" for a, b, c in np.random.default_rng(0).uniform(1, 9, (90, 3))]
    (path := tmp_path / "boxes.csv").write_text("\n".join(["wide,long,high,area", *rows]))
    app.drop_file(path)
    return path


def test_any_two_inputs_of_a_file_are_drawn_and_none_is_painted(app, boxes):
    plane, before = plane_of(app), app.project.dataset
    app.train()
    assert float(reading(plane, 5, 6).split()[-1]) == pytest.approx(30, abs=4)
    app.qtbot.keyClick(plane.up, Qt.Key.Key_Down)
    app.settle()
    assert [axis.name for axis in plane.canvas.survey.plane.axes] == ["wide", "high"]
    stroke(app, plane, (2, 2), (8, 8))
    assert app.project.dataset is before and not plane.patterns["XOR"].isVisible()


def test_the_grid_is_encoded_once_and_not_at_all_while_hidden(app, boxes, monkeypatch):
    made, real = [], view.Plane
    monkeypatch.setattr(view, "Plane", lambda *given: made.append(given) or real(*given))
    app.train()
    assert not made
    plane_of(app)
    app.train()
    assert len(made) == 1


def test_saving_with_the_data_inside_leaves_the_open_project_alone(app, boxes, monkeypatch):
    monkeypatch.setattr(file_controller, "choose_output", lambda *_: boxes.with_suffix(".nnsim"))
    app.window.save_inside.trigger()
    app.settle()
    assert len(project_file.load(boxes.with_suffix(".nnsim")).dataset.typed.rows) == 90
    assert app.project.dataset.path == boxes
