"""The main job and its mishaps, through the whole window."""

import zipfile

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import nnsim
from nnsim.engine.graph import Link
from nnsim.gui.editor.palette import layer_mime
from nnsim.project.storage import project_file
from nnsim.project.storage.samples import samples


@pytest.fixture
def houses(tmp_path):
    rng = np.random.default_rng(0)
    rows = zip(rng.uniform(30, 200, 400), rng.choice(["town", "coast"], 400), strict=True)
    lines = [
        f"{area:.1f},{place},{2 * area + 100 * (place == 'coast'):.1f}" for area, place in rows
    ]
    path = tmp_path / "houses.csv"
    path.write_text("\n".join(["area,place,price", *lines]))
    return path


def when_asked(answer):
    """Answer the next dialog."""
    QTimer.singleShot(0, lambda: answer(QApplication.activeModalWidget()))


def save_as(app, path):
    def choose(dialog):
        dialog.selectFile(str(path))
        dialog.accept()

    when_asked(choose)
    app.window.save.trigger()
    app.settle()


def ask_price(app):
    app.tab("Try it")
    fields = app.space.try_it.panel.form.fields
    app.enter(fields["area"].edit, "100")
    app.qtbot.keyClicks(fields["place"].choices, "c")
    app.settle()
    return app.space.try_it.panel.answer.each[0].value.text()


def test_drop_draw_train_ask_save_reopen(start_app, houses, tmp_path):
    app = start_app()
    app.drop_file(houses)
    assert app.document.end_names == ("houses", "price")

    app.tab("Network")
    editor = app.space.editor
    link = editor.scene.item(Link(source="dense1", target="dense2"))
    app.drop(
        editor.canvas.viewport(),
        layer_mime("dense"),
        editor.canvas.mapFromScene(link.box().center()),
    )
    order = [node.id for node in app.document.resolved.order]
    assert order == ["input", "dense1", "dense3", "dense2", "output"]

    app.train()
    errors = app.space.dock.plot.validation.yData
    assert errors[-1] < errors[0] / 100
    assert "Early stopping" in app.space.dock.verdict.text()
    answer = ask_price(app)
    assert float(answer) == pytest.approx(300, abs=5)

    save_as(app, tmp_path / "mine")
    assert not app.window.isWindowModified()
    assert app.window.close()

    houses.unlink()  # a model needs no data to answer
    again = start_app()
    assert again.window.file_controller.recent[0] == tmp_path / "mine.nnsim"
    again.drop_file(tmp_path / "mine.nnsim")
    assert ask_price(again) == answer
    row = {"area": 100, "place": "coast"}
    assert nnsim.load(tmp_path / "mine.nnsim").predict(row) == pytest.approx(float(answer), abs=0.5)


def damaged_project(path, project):
    project_file.save(project, path)
    path.write_bytes(path.read_bytes()[:-300])


def newer_project(path, project):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", '{"format": 999}')


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.csv", lambda path, _: path.write_bytes(b""), "empty"),
        ("a.csv", lambda path, _: path.write_bytes(bytes(range(256)) * 20), "binary"),
        ("a.nnsim", damaged_project, "damaged"),
        ("a.nnsim", newer_project, "newer"),
    ],
)
def test_a_bad_file_is_named_and_harms_nothing(app, houses, tmp_path, name, write, cause):
    app.drop_file(houses)
    app.train()
    before = app.project
    write(tmp_path / name, before)
    app.drop_file(tmp_path / name)
    assert cause in app.window.banner.text() and name in app.window.banner.text()
    assert app.project is before and app.document.prepared is not None


def test_a_target_with_one_value_is_refused_and_undone(app, tmp_path):
    path = tmp_path / "flat.csv"
    path.write_text("x,unit,y\n" + "".join(f"{n}.5,kg,{n * n}\n" for n in range(40)))
    app.drop_file(path)
    app.train()
    before = app.project
    app.document.edit_dataset("", before.dataset.with_targets(app.document.loaded.raw, ["unit"]))
    app.train()
    assert 'only one value, "kg"' in app.window.banner.text()
    app.window.undo.trigger()
    assert app.project is before


def test_a_cycle_is_refused_by_name(app, houses):
    app.drop_file(houses)
    graph = app.project.graph
    app.document.edit_graph("", graph.linked(Link(source="dense2", target="dense1")))
    assert app.train() is None
    assert "cycle (Dense → Dense → Dense)" in app.window.banner.text()
    assert app.space.editor.isVisible()


@pytest.mark.parametrize("choice", ["Cancel", "Discard"])
def test_leaving_unsaved_work_asks(app, houses, choice):
    app.drop_file(houses)
    app.train()
    when_asked(lambda box: box.button(getattr(QMessageBox.StandardButton, choice)).click())
    app.window.go_home.trigger()
    assert app.window.start_page.isVisible() == (choice == "Discard")
    assert len(app.project.runs) == (choice == "Cancel")


def test_notes_are_edited_saved_and_shown(start_app, houses, tmp_path):
    app = start_app()
    app.drop_file(houses)
    app.press(app.space.show_notes)
    app.qtbot.keyClicks(app.space.notes.text, "Try <b>this")
    assert app.document.undo_stack.count() == 1
    save_as(app, tmp_path / "lesson.nnsim")
    again = start_app()
    again.drop_file(tmp_path / "lesson.nnsim")
    assert again.space.notes.isVisible() and again.space.notes.text.toPlainText() == "Try <b>this"


def test_a_pasted_table_trains(app):
    QApplication.clipboard().setText("a\tb\tout\n0\t0\t0\n0\t1\t1\n1\t0\t1\n1\t1\t0\n")
    app.window.file_controller.paste_table()
    app.settle()
    assert app.train().figures["training"] == pytest.approx(
        {"examples": 4, "accuracy": 1, "error_rate": 0, "baseline_accuracy": 0.5, "auc": 1}
    )


def test_each_sample_opens_with_notes_and_no_file_to_overwrite(app):
    for title in (sample.card.title for sample in samples()):
        app.open_sample(title)
        assert app.space.notes.isVisible() and len(app.project.notes) > 100, title
        assert app.document.path is None and not app.window.banner.isVisible(), title
        app.window.go_home.trigger()
