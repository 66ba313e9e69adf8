import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QLabel, QMenu, QPushButton, QWidget

from nnsim.gui.shell.template_menu import use_template
from nnsim.gui.widgets.basic import button, label, plain_tooltip
from tools.random_actions.files import AMPERSAND, BOLD, NAMES, PICTURE, write_data
from tools.random_actions.markup import misshown
from tools.random_actions.watch import fenced

KINDS = {
    "classes": "table",
    "plane": "table",
    "numbers": "table",
    "series": "series",
    "text": "text",
    "letters": "letters",
    "images": "images",
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("names"))


def look_around(app):
    """In every view, also with a row chosen in each list, and with a neuron or a layer chosen."""
    found = set()
    for index in range(app.space.tabs.count()):
        app.tab(app.space.tabs.tabText(index))
        for canvas in (app.space.neurons.diagram, app.space.editor.canvas):
            for _ in range(2 * canvas.isVisible()):
                app.qtbot.keyClick(canvas, Qt.Key.Key_Right)
        for view in app.window.findChildren(QAbstractItemView):
            if view.isVisible() and view.model():
                view.setCurrentIndex(view.model().index(0, 0))
        app.settle()
        found.update(misshown(app.window, hover=True))
    return found


@pytest.mark.parametrize("name", KINDS)
def test_names_show_as_they_are_in_every_view(app, data, name, tmp_path):
    with fenced(tmp_path):
        app.drop_file(data[name])
        assert app.project.dataset.kind == KINDS[name]
        if name == "images":
            use_template(app.document, "cnn")
            app.settle()
        training = app.project.training.changed(epochs=1)
        app.document.edit(f"Change {BOLD} and {AMPERSAND}", app.project.with_training(training))
        found = set(misshown(app.window))
        app.document.edit("Edit the notes", app.project.with_notes(" ".join(NAMES)))
        assert app.train()
        assert found | look_around(app) == set()
    assert app.space.notes.text.toPlainText() == " ".join(NAMES)
    assert AMPERSAND in app.window.windowTitle()


def test_each_way_of_spoiling_a_name_is_noticed(qtbot):
    def faults(*widgets):
        qtbot.addWidget(holder := QWidget())
        for widget in widgets:
            widget.setParent(holder)
        return len(list(misshown(holder)))

    assert faults(label(BOLD), button(AMPERSAND), QWidget(toolTip=plain_tooltip(PICTURE))) == 0
    menu = QMenu()
    menu.addAction(AMPERSAND)
    for widget in (
        QLabel(BOLD),
        QPushButton(AMPERSAND),
        QWidget(toolTip=PICTURE),
        label(plain_tooltip(BOLD)),
        pg.PlotWidget(title=BOLD),
        menu,
    ):
        assert faults(widget) == 1, widget
