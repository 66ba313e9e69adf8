import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument, QTextTable
from PySide6.QtWidgets import QWidget

from nnsim.engine.layers import LAYERS
from nnsim.gui.datasets import KINDS
from nnsim.gui.help import pages, shortcuts, topics
from nnsim.gui.help.typesetting import spans
from nnsim.gui.help.viewer import HelpViewer
from nnsim.gui.shell import style

Key = Qt.Key
PAGES = sorted(path.stem for path in pages.folder().glob("*.md"))


@pytest.fixture
def viewer(qtbot, qapp):
    style.apply(qapp, "light")
    qtbot.addWidget(parent := QWidget())
    yield HelpViewer(lambda: "# Keyboard shortcuts", parent)


def top_line(view):
    return view.cursorForPosition(QPoint(60, 22)).block().text()


def click_link(qtbot, view, href):
    span = next(span for span, look in spans(view.document()) if look.anchorHref() == href)
    span.setPosition(span.selectionStart() + 1)
    view.setTextCursor(span)
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center())


def test_every_address_that_the_app_or_a_page_names_is_there(viewer):
    named = {topics.START, topics.KEYS, *map(topics.of_layer, LAYERS)}
    named |= {topics.of_view(view, kind) for view in topics.VIEWS for kind in ("", *KINDS)}
    there, view = set(PAGES), viewer.view
    for page in PAGES:
        viewer.show_topic(page)
        assert viewer.list.currentItem().data(Qt.ItemDataRole.UserRole) == page
        assert view.horizontalScrollBar().maximum() < 10, page  # rounding, within the margin
        for _, look in spans(view.document()):
            there |= {f"{page}#{name}" for name in look.anchorNames()}
            if look.anchorHref() and (url := QUrl(look.anchorHref())).isRelative():
                target = url.path().removesuffix(".md") or page
                named.add(f"{target}#{url.fragment()}".removesuffix("#"))
            if look.isImageFormat():
                name = QUrl(look.toImageFormat().name())
                picture = view.document().resource(QTextDocument.ResourceType.ImageResource, name)
                assert 0 < picture.width() < view.viewport().width(), name
    assert named - there == set()
    assert all(topics.of_view("Data", kind) != topics.START for kind in KINDS)


def test_links_lead_to_their_heading_and_back_returns_to_the_place(viewer, qtbot, monkeypatch):
    filler = "\n\n".join(["Words."] * 80)
    texts = {
        "index": f"# First\n\n{filler}\n\n[on](tables.md#the-x-y) [out](https://example.org/)",
        "tables": f"# Tables\n\n{filler}\n\n## The `x` (y)\n\n| a |\n|---|\n| 1 |\n\n{filler}",
    }
    opened, view = [], viewer.view
    monkeypatch.setattr(pages, "read", texts.get)
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    viewer.show_topic("index")
    assert not viewer.back.isEnabled()
    click_link(qtbot, view, "https://example.org/")
    assert (opened, view.page) == ([QUrl("https://example.org/")], "index")
    place = view.verticalScrollBar().value()
    click_link(qtbot, view, "tables.md#the-x-y")
    assert (top_line(view), viewer.list.currentItem().text()) == ("The x (y)", "Tables")
    assert isinstance(view.document().rootFrame().childFrames()[0], QTextTable)
    viewer.back.trigger()
    assert (view.page, view.verticalScrollBar().value()) == ("index", place) and place > 0


def test_f1_follows_the_view_the_data_and_the_layer(app, qtbot):
    viewer = app.window.help.viewer

    def after_f1():
        with qtbot.waitActive(viewer):
            qtbot.keyClick(app.window.windowHandle(), Key.Key_F1)
        shown = viewer.view.page, top_line(viewer.view)
        qtbot.keyClick(viewer.windowHandle(), Key.Key_Escape)
        assert not viewer.isVisible()
        with qtbot.waitActive(app.window):
            app.window.activateWindow()
        return shown

    assert after_f1() == ("start", "A first model")
    app.open_sample("Sunspots by Elman network")
    assert set(app.space.views) < set(topics.VIEWS)
    for tab, page in (("Data", "series"), ("Neurons", "neurons"), ("Network", "network")):
        app.tab(tab)
        assert after_f1()[0] == page
    elman = next(node for node in app.project.graph.nodes if node.layer.kind == "elman")
    app.space.editor.scene.select([elman.id])
    assert after_f1() == ("reference", "Elman (elman)")
    app.space.dock.findChild(QWidget, "rate").setFocus()
    assert after_f1()[0] == "training"


def test_the_shortcuts_are_those_of_the_actions(app):
    app.window.save.setShortcut("Ctrl+Alt+9")
    viewer = app.window.help.viewer
    next(a for a in app.window.help.actions() if a.iconText() == shortcuts.TITLE).trigger()
    lines = viewer.view.toPlainText().splitlines()
    for command, keys in (("Save", "Ctrl+Alt+9"), ("Train", "F5"), ("Tidy up", "T")):
        assert lines.count(command) == 1 and lines[lines.index(command) + 1] == keys
    assert lines.index("In Network") < lines.index("Tidy up") < lines.index("In Neurons")
