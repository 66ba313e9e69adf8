import pytest
from PySide6.QtCore import QSize

from nnsim.data.kinds import DATASETS
from tests.gui.looking_over import clipped, nameless, unreached
from tools.random_actions.watch import fenced

SAMPLES = {
    "table": "Penguins",
    "series": "Sunspots by window",
    "images": "Pictures as numbers",
    "text": "Spam filter",
    "letters": "Pronunciation",
    "patterns": "Pattern memory",
}
ROOM = QSize(1280, 650)  # of a 1280x720 screen, less a title bar and a task bar


def faults(window, *checks):
    assert window.isActiveWindow()  # a widget shown before it has a parent would take that away
    least = window.minimumSizeHint()
    assert least.boundedTo(ROOM) == least and window.size() == QSize(1280, 720)
    return {fault for check in (nameless, clipped, *checks) for fault in check(window)}


def test_there_is_a_sample_of_every_kind():
    assert set(SAMPLES) == set(DATASETS)


def test_the_start_page_and_help(app):
    assert faults(app.window, unreached) == set()
    viewer = app.window.help.viewer
    viewer.show_topic("index")
    assert [*nameless(viewer), *clipped(viewer)] == []


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_tab_fits_and_its_controls_have_names_and_show_the_focus(app, kind, tmp_path):
    found, tabs = set(), ["Data", "Network", "Neurons", "Results", "Try it", "Auto-design"]
    with fenced(tmp_path):
        app.open_sample(SAMPLES[kind])
        assert app.project.dataset.kind == kind
        for trained in (False, True):
            if trained:
                training = app.project.training.changed(epochs=1)
                app.document.edit("Train briefly", app.project.with_training(training))
                assert app.train()
            for tab in tabs:
                app.space.show_tab(tab)
                app.settle()
                found |= faults(app.window, *[unreached] * trained)
    assert found == set()
