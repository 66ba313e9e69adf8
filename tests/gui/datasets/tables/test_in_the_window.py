from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_an_empty_typed_table_gets_the_lesson_network(app):
    app.window.file_controller.type_table()
    app.settle()
    assert app.project.training.rule.kind == "backprop"


def test_shared_keys_go_to_the_view_that_shows(app):
    QApplication.clipboard().setText("a\tb\ty\n1\t2\t3\n4\t5\t6\n7\t8\t9")
    app.window.file_controller.paste_table()
    app.settle()
    editor, grid = app.space.editor, app.space.data.panels["table"].grid
    editor.scene.select(["dense1"])
    graph = app.project.graph
    grid.setFocus()
    for keys, cell in (((Key.Key_X, CTRL), ""), ((Key.Key_V, CTRL), "1"), ((Key.Key_Delete,), "")):
        app.qtbot.keyClick(grid, *keys)
        assert app.project.dataset.typed.rows[0][0] == cell and app.project.graph is graph
    app.qtbot.keyClicks(grid, "-")  # the editor's key for zooming out
    assert QApplication.focusWidget().text() == "-"
    app.qtbot.keyClick(QApplication.focusWidget(), Key.Key_Escape)
    dataset = app.project.dataset
    app.tab("Network")
    editor.canvas.setFocus()
    app.qtbot.keyClick(editor.canvas, Key.Key_Delete)
    assert len(app.project.graph.nodes) == 2 and app.project.dataset is dataset


def test_label_smoothing_is_explained_and_can_be_turned_off(app):
    rows = "\n".join(f"{n}\t{'yes' if n % 2 else 'no'}" for n in range(0, 900, 7))
    QApplication.clipboard().setText(f"x\tclass\n{rows}")
    app.window.file_controller.paste_table()
    app.settle()
    panel = app.space.data.panels["table"]
    assert "0.95 and 0.05" in panel.smoothing.words.text()
    panel.smoothing.toggle.click()
    app.enter(panel.smoothing.form.fields["softening"], "0")
    app.settle()
    assert panel.strip.cells[-1].numbers[0][1] == 0


def test_the_palette_dims_what_a_table_cannot_take(app, shop_csv):
    app.drop_file(shop_csv)
    layers = app.space.editor.layers.list
    tips = {layers.item(row).text(): layers.item(row).toolTip() for row in range(layers.count())}
    assert "does not suit" in tips["Convolution"] and "does not suit" not in tips["Dense"]
    assert list(tips).index("Images") > list(tips).index("Dropout")


def test_train_takes_the_cell_that_is_still_being_typed(app):
    app.window.file_controller.type_table()
    app.settle()
    for key in "0\t0\t0\t0\t1\t1\t1\t0\t1\t1\t1\t0":
        app.qtbot.keyClick(app.window.focusWidget(), Key.Key_Tab if key == "\t" else key)
        app.settle()
    app.train()
    assert app.project.current_run.figures["training"]["examples"] == 4
