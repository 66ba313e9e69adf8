from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.gui.shell import export_menu, theme
from nnsim.gui.shell.figure_export import SHARPNESS, figures_in
from nnsim.project.storage.backups import FileVersion


@pytest.fixture
def shop(app, shop_csv, tmp_path):
    shop_csv.write_text(shop_csv.read_text().replace("Large", "<b>x</b>"))
    model = nnsim.train(shop_csv, target="grade", net="dense:3:tanh", epochs=30)
    model.save(path := tmp_path / "shop.nnsim")
    app.drop_file(path)
    return app


@pytest.fixture
def choose(monkeypatch, tmp_path):
    def name(file):
        monkeypatch.setattr(export_menu, "choose_output", lambda *_: tmp_path / file)
        return tmp_path / file

    return name


def named(app, words):
    return next(figure for figure in figures_in(app.window) if words in figure.name)


def texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [each.text.strip() for each in found if each.text]


def right_click(widget):
    at = widget.rect().center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    QApplication.sendEvent(widget, event)
    return QApplication.activePopupWidget()


def test_the_menu_offers_what_there_is(app, shop_csv):
    menu = app.window.exports
    assert not menu.menuAction().isEnabled()
    app.drop_file(shop_csv)
    assert menu.python.isEnabled() and not (menu.report.isEnabled() or menu.history.isEnabled())


def test_files_are_written_and_inputs_kept(shop, choose, shop_csv):
    menu, data = shop.window.exports, shop_csv.read_bytes()
    for action, name, words in [
        (menu.report, "r.html", "none of your rows"),
        (menu.full_report, "f.html", "share it with care"),
        (menu.weights, "w.csv", "Saved the weights"),
        (menu.history, "shop.csv", "overwrite"),
        (menu.model, "shop.nnsim", "overwrite"),
        (menu.model, "shop.html", "must end in .nnsim"),
    ]:
        path = choose(name)
        action.trigger()
        shop.settle()
        assert words in shop.window.banner.text()
        assert path.exists() == (name != "shop.html")
    assert shop_csv.read_bytes() == data and nnsim.load(choose("shop.nnsim")).project.dataset


def test_copied_python_gives_the_weights_that_the_window_trained(app, shop_csv, same_weights):
    app.drop_file(shop_csv)
    app.train()
    app.window.exports.python.trigger()
    app.settle()
    assert app.window.banner.text().startswith("Copied Python that trains")
    exec(QGuiApplication.clipboard().text(), names := {})
    assert same_weights(names["model"].weights, app.project.weights)


def test_code_that_needs_a_copy_of_the_project_asks_where_it_goes(app, choose, monkeypatch):
    QGuiApplication.clipboard().setText("a\tb\n0\tno\n1\tyes")
    app.window.file_controller.paste_table()
    app.settle()
    own = choose("own.nnsim")
    app.document.file = FileVersion.of(own)
    app.window.file_controller.save()
    app.settle()
    saved, clipboard = own.read_bytes(), QGuiApplication.clipboard()

    def copy():
        clipboard.setText("before")
        app.window.exports.command.trigger()
        app.settle()
        return app.window.banner.text()

    assert "overwrite" in copy() and own.read_bytes() == saved
    monkeypatch.setattr(export_menu, "choose_output", lambda *_: None)
    assert "Nothing is copied" in copy() and clipboard.text() == "before"
    path = choose("copy.nnsim")
    assert f"saved to {path}" in copy() and str(path) in clipboard.text()
    assert sorted(path.parent.rglob("*.nnsim")) == [path, own]


@pytest.mark.parametrize(
    ("tab", "name", "words"),
    [
        ("Network", "Network", "Dense"),
        ("Network", "against Epoch", "Validation"),
        ("Neurons", "Neurons", "Dense"),
        ("Results", "Confusion matrix", "<b>x</b>"),
        ("Results", "Feature importance", "colour"),
    ],
)
def test_a_figure_is_saved_by_a_right_click(shop, choose, tab, name, words):
    shop.tab(tab)
    shop.wait(lambda: any(name in figure.name for figure in figures_in(shop.window)))
    widget = named(shop, name).widget
    for file in ("f.svg", "f.png"):
        choose(file)
        menu = right_click(widget.viewport() if hasattr(widget, "viewport") else widget)
        wanted = f"Save as &{file[2:].upper()}…"
        menu.setActiveAction(next(each for each in menu.actions() if each.text() == wanted))
        shop.qtbot.keyClick(menu, Qt.Key.Key_Return)
        shop.settle()
    svg = choose("f.svg").read_bytes()
    assert words in texts(svg)
    picture = Image.open(BytesIO(choose("f.png").read_bytes()))
    width = int(ElementTree.fromstring(svg).get("viewBox").split()[2])
    assert picture.width == width * SHARPNESS and len(picture.getcolors(2**24)) > 20


def test_a_curve_is_as_thick_as_in_the_window_and_reached_by_keys(shop, choose):
    path, menu = choose("errors.png"), shop.window.exports
    menu.popup(shop.window.mapToGlobal(shop.window.rect().center()))
    number = [each.name for each in figures_in(shop.window)].index(named(shop, "Epoch").name) + 1
    for key in ("f", str(number), "p"):
        shop.qtbot.keyClick(QApplication.activePopupWidget(), key)
    shop.settle()
    pixels = np.array(Image.open(BytesIO(path.read_bytes())).convert("RGB"))
    ink = (pixels == list(bytes.fromhex(theme.colours().negative[1:]))).all(axis=2)
    assert 2 * SHARPNESS - 2 <= np.median(ink.sum(axis=0)) <= 2 * SHARPNESS + 2


def test_the_network_is_whole_wherever_the_view_is(shop):
    shop.tab("Network")
    shop.space.editor.canvas.pan(QPoint(5000, 0))
    shop.space.editor.scene.show_weights({}, QRectF(-1e4, -1e4, 2e4, 2e4))
    words = texts(named(shop, "Network").svg())
    assert {"Input", "Dense", "Output"} <= set(words) and "not trained yet" not in words


def test_a_matrix_that_scrolls_is_saved_whole(app, tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("\n".join(["x,kind", *(f"{n},k{n % 40}" for n in range(400))]))
    nnsim.train(path, target="kind", net="dense:3", epochs=1).save(saved := tmp_path / "m.nnsim")
    app.drop_file(saved)
    app.tab("Results")
    app.wait(lambda: any("Confusion" in figure.name for figure in figures_in(app.window)))
    figure = named(app, "Confusion")
    figure.widget.setCurrentIndex(figure.widget.model().index(1, 2))
    (bar := figure.widget.verticalScrollBar()).setValue(5)
    before = figure.widget.geometry()
    cells = [text for text in texts(figure.svg()) if text.isdigit()]
    assert figure.widget.cell == (1, 2)
    assert len(cells) == 40 * 40 and bar.value() == 5 and figure.widget.geometry() == before
