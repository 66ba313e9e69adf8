import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnsim.gui.help import pages
from nnsim.gui.help.search import Query, Section
from nnsim.gui.help.viewer import HelpViewer
from nnsim.gui.shell import style

Key = Qt.Key
FILLER = "\n\n".join(["Words."] * 80)
MANUAL = {
    "index": "# Manual\n\n## Pages\n\n| P |\n|---|\n"
    "| [Training](training.md) |\n| [Glossary](glossary.md) |",
    "training": f"# Training\n\n```sh\n# no heading\n```\n\n## Notes\n\n{FILLER}\n\n"
    f"## Notes\n\n{FILLER}\n\nAdam 🙂 is an **optimiser**.\n\n{FILLER}\n\n## An optimiser\n\nOne.",
    "glossary": f"# Glossary\n\n{FILLER}\n\n### Optimiser or rule\n\nIt updates.\n\n{FILLER}",
}


@pytest.fixture
def viewer(qtbot, qapp, monkeypatch):
    monkeypatch.setattr(pages, "read", MANUAL.get)
    style.apply(qapp, "light")
    qtbot.addWidget(parent := QWidget())
    viewer = HelpViewer(lambda: "# Keyboard shortcuts", parent)
    with qtbot.waitActive(viewer):
        viewer.show_topic("index")
    yield viewer


def marks_in_view(view):
    assert len(view.extraSelections()) == len(view.matches)
    in_view = view.viewport().rect().contains
    return [each.selectedText() for each in view.matches if in_view(view.cursorRect(each))]


def search(qtbot, viewer, text):
    qtbot.keyClick(viewer.windowHandle(), Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(viewer.focusWidget(), text)


def test_the_keyboard_finds_a_word_and_shows_it(viewer, qtbot):
    def press(key):
        qtbot.keyClick(viewer.windowHandle(), key)

    search(qtbot, viewer, "optimizer")
    headings = [hit.heading for hit in viewer.results.hits]
    assert headings == ["Optimiser or rule", "An optimiser", "Notes"]
    press(Key.Key_Return)
    assert (viewer.view.page, marks_in_view(viewer.view)) == ("glossary", ["Optimiser"])
    assert viewer.view.hasFocus()
    search(qtbot, viewer, "adam optim")
    press(Key.Key_Down)
    assert (viewer.view.page, marks_in_view(viewer.view)) == ("training", ["Adam", "optimiser"])
    press(Key.Key_Escape)
    assert viewer.list.isVisible() and not viewer.view.extraSelections()
    press(Key.Key_Escape)
    assert not viewer.isVisible()


def test_a_click_opens_a_hit(viewer, qtbot):
    search(qtbot, viewer, "updates")
    at = viewer.results.visualItemRect(viewer.results.item(0)).center()
    qtbot.mouseClick(viewer.results.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert marks_in_view(viewer.view) == ["updates"]
    viewer.back.trigger()
    assert viewer.view.page == "index"


@pytest.mark.parametrize("text", ["zebra", "adam zebra", "(*[", "timiser"])
def test_it_says_when_nothing_is_found(viewer, qtbot, text):
    search(qtbot, viewer, text)
    qtbot.keyClick(viewer.search, Key.Key_Return)
    assert viewer.found.isVisible() and viewer.found.text().startswith("Nothing")
    assert viewer.view.page == "index" and not viewer.results.isVisible()


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("regularization", "Regularisation"),
        ("optimizers", "optimiser"),
        ("analyze", "analyse"),
        ("color", "colours"),
        ("centered", "centred"),
        ("labeled", "labelled"),
        ("grayscale", "greyscale"),
        ("learned", "learnt"),
        ("one hot", "one-hot"),
        ("rate", "`learning_rate`"),
        ("size", "size"),
    ],
)
def test_other_spellings_are_found(typed, written):
    assert Query(typed).hits([Section("page", 0, "", written)])


@pytest.mark.parametrize(
    ("typed", "written"), [("term", "train"), ("for", "four"), ("loss", "lose")]
)
def test_other_words_are_not(typed, written):
    assert not Query(typed).hits([Section("page", 0, "", written)])


def test_a_snippet_is_the_text_around_the_match():
    section = Section("page", 0, "Title", "before " * 40 + "a <i> loss " + "after " * 40)
    snippet = Query("loss").snippet(section)
    assert "&lt;i&gt; <b>loss</b>" in snippet and snippet[0] == snippet[-1] == "…"


def test_the_menu_leads_to_the_glossary_and_to_search(app, qtbot):
    menu, viewer = {a.iconText(): a for a in app.window.help.actions()}, app.window.help.viewer
    menu["Glossary"].trigger()
    assert viewer.view.page == "glossary"
    next(action for name, action in menu.items() if name.startswith("Search")).trigger()
    qtbot.keyClicks(viewer.focusWidget(), "learning rate")
    first = viewer.results.hits[0]
    assert (first.page, first.heading) == ("glossary", "Learning rate")
