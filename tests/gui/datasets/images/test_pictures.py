import csv
from threading import Event

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtWidgets import QApplication, QFileDialog

from nnsim.errors import NnsimError
from nnsim.gui.pictures.convert import to_picture, to_qimage
from nnsim.gui.shell import export_menu
from nnsim.project import pretrained
from nnsim.project.storage import project_file
from tools.synthetic_camera import scene

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def drop(app, widget, *paths):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
    app.drop(widget, mime, widget.rect().center())
    app.settle()


def stroke(app, pad):
    app.qtbot.mousePress(pad, LEFT, pos=pad.rect().center() - QPoint(0, 60))
    app.qtbot.mouseMove(pad, pad.rect().center() + QPoint(0, 60))
    app.qtbot.mouseRelease(pad, LEFT)
    app.settle()


def test_the_panel_shows_what_the_network_gets(app, things):
    app.drop_file(things)
    panel = app.space.data.panels["images"]
    look = panel.side.downsampling
    assert panel.classes.counts == {"ball": 40, "box": 40}
    assert "broken.png" in panel.side.skipped.item(0).text()
    app.enter(look.side.fields["size"], "12")
    app.click(look.colour.buttons[0])
    app.click(look.fit.buttons[2])
    panel.classes.setCurrentRow(1)
    app.settle()
    assert look.inputs.text() == "12 × 12 = 144 inputs"
    assert app.document.undo_stack.count() == 3
    shown = np.asarray(to_picture(look.pixels.image))[..., :1]
    np.testing.assert_array_equal(shown, app.document.prepared.encoded.examples.pixels[40])

    app.click(panel.side.choice.buttons[1])
    app.settle()
    views = panel.side.augmentation.views
    assert views[0].image != views[1].image
    panel.side.augmentation.form.fields["augment"].click()
    app.settle()
    assert views[0].image == views[1].image


def test_classes_and_pictures_are_edited_a_step_at_a_time(app, things, tmp_path):
    app.drop_file(things)
    panel, history = app.space.data.panels["images"], []

    def step(counts):
        app.settle()
        assert panel.classes.counts == counts
        history.append(counts)

    step({"ball": 40, "box": 40})
    app.click(panel.buttons[panel.add_class])
    step({"ball": 40, "box": 40, "Class 3": 0})
    app.enter(panel.classes.focusWidget(), "cone")
    step({"ball": 40, "box": 40, "cone": 0})
    scene("cone", 0).save(cone := tmp_path / "cone.jpg")
    drop(app, panel, cone, things / "box" / "broken.png")
    step({"ball": 40, "box": 40, "cone": 1})
    assert "broken.png" in panel.refusal.text()
    app.click(panel.buttons[panel.draw])
    stroke(app, panel.side.drawer.pad)
    app.click(panel.side.drawer.add)
    step({"ball": 40, "box": 40, "cone": 2})
    panel.classes.setCurrentRow(0)
    panel.thumbnails.setFocus()
    panel.thumbnails.setCurrentIndex(panel.thumbnails.model().index(3))
    app.qtbot.keyClick(panel.thumbnails, Key.Key_Delete)
    step({"ball": 39, "box": 40, "cone": 2})
    assert not any(each.name.endswith("ball/03.png") for each in app.document.prepared.raw.items)
    app.click(panel.buttons[panel.remove_class])
    step({"box": 40, "cone": 2})
    panel.rename.trigger()
    app.enter(panel.classes.focusWidget(), "Cone")
    app.settle()
    assert "already" in panel.refusal.text()
    for counts in reversed(history[:-1]):
        app.window.undo.trigger()
        app.settle()
        assert panel.classes.counts == counts
    assert len(list(things.glob("*/*.png"))) == 81


def test_a_picture_is_pasted_explained_and_corrected(app, trying):
    QApplication.clipboard().setImage(to_qimage(scene("box", 77, (96, 72))))
    app.click(trying.sources.paste_button)
    app.settle()
    assert trying.answer.each[0].value.text() == "box" and trying.prediction.frame.heat is None
    trying.heat.click()
    app.settle()
    assert trying.prediction.frame.heat.ndim == 2
    app.click(trying.correction.buttons["ball"])
    app.settle()
    assert [each.label for each in app.project.dataset.kept] == ["ball"]
    assert trying.isVisible() and trying.answer.each[0].value.text() == "box"


def test_noise_is_unfamiliar_and_a_broken_file_leaves_no_answer(app, trying, things, tmp_path):
    noise = np.random.default_rng(0).integers(0, 2, (16, 16, 3), np.uint8) * 255
    Image.fromarray(noise).save(tmp_path / "noise.png")
    drop(app, app.space.try_it, tmp_path / "noise.png")
    assert "I have not seen anything like this" in trying.answer.banner.text()
    drop(app, app.space.try_it, things / "box" / "broken.png")
    assert "broken.png" in trying.sources.file.words
    assert not trying.answer.each[0].isVisible() and not trying.correction.isEnabled()


def test_a_folder_is_answered_and_saved(app, trying, things, tmp_path, monkeypatch):
    out = tmp_path / "answers.csv"
    monkeypatch.setattr("nnsim.gui.try_it.batch.choose_output", lambda *_: out)
    drop(app, app.space.try_it, things)
    app.click(app.space.try_it.batch.save_button)
    app.settle()
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [row["prediction"] for row in rows] == ["ball"] * 40 + ["box"] * 40


def test_results_list_thumbnails_and_nodes_show_their_maps(app, trying):
    app.tab("Results")
    results, editor = app.space.results, app.space.editor
    first = results.worst.list.model().index(0, 0)
    assert not first.data(Qt.ItemDataRole.DecorationRole).isNull() and results.importance.isHidden()
    app.tab("Network")
    assert editor.layers.list.item(0).text() == "Images"
    conv = next(node.id for node in app.project.graph.nodes if node.layer.kind == "conv")
    editor.scene.select([conv])
    app.settle()
    activity = editor.inspector.activity
    of_a_ball = activity.picture.sample
    assert activity.isVisible() and np.isfinite(of_a_ball).sum() == 16 * 16 * 16
    app.tab("Data")
    app.space.data.panels["images"].classes.setCurrentRow(1)
    app.tab("Network")
    assert activity.caption.text() == "16 maps of example 41"
    assert not np.array_equal(activity.picture.sample, of_a_ball, equal_nan=True)


def test_a_long_template_is_folded_into_lines(app, things):
    app.drop_file(things)
    next(a for a in app.space.templates.actions() if "convolutional" in a.text()).trigger()
    places = [node.position for node in app.project.graph.nodes]
    assert len(places) > 8 and len({x for x, _ in places}) == 5
    assert places == sorted(set(places), key=lambda place: place[::-1])


def test_export_leaves_the_examples_out_and_the_project_alone(app, trying, trained, monkeypatch):
    before, out = trained.read_bytes(), trained.with_name("exported.nnsim")
    for path, words in ((trained, "overwrite"), (out, "Saved the model alone")):
        monkeypatch.setattr(export_menu, "choose_output", lambda *_, path=path: path)
        app.window.exports.model.trigger()
        app.settle()
        assert words in app.window.banner.text()
    assert trained.read_bytes() == before
    assert project_file.load(out).dataset is None and project_file.load(out).model


def test_weights_are_fetched_only_on_consent(app, things, tmp_path, monkeypatch):
    calls, offline = [], Event()

    def fetch(on_progress):
        calls.append("fetch")
        while not offline.wait(0.01):
            on_progress("Fetching", 0.5)
        raise NnsimError("Are you offline?")

    monkeypatch.setattr(pretrained, "fetch", fetch)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    app.drop_file(things)
    next(a for a in app.space.templates.actions() if a.text() == "Pretrained features").trigger()
    app.settle()
    assert app.train() is None and not calls
    offer = app.space.weights
    offer.buttons[0].click()
    app.wait(lambda: "24 of 47 MB" in offer.text())
    offer.buttons[0].click()
    app.wait(lambda: "fetched once" in offer.text())
    offline.set()
    for choice, words in ((0, "offline"), (1, "no model.safetensors")):
        offer.buttons[choice].click()
        app.settle()
        assert words in offer.text() and offer.buttons[2].text() == "Use a small network instead"


def test_the_digit_sample_opens_on_the_pad_and_reads_a_one(app):
    next(c for c in app.window.start_page.cards if c.sample.folder.name == "digits").click()
    app.settle()
    trying = app.space.try_it.panel
    assert trying.sources.pad.isVisible() and trying.sources.camera.source is None
    stroke(app, trying.sources.pad)
    assert trying.answer.each[0].value.text() == "1" and trying.prediction.frame.pixels[0, 0] == 0
    trying.ink.click()
    app.settle()
    assert trying.prediction.frame.pixels[0, 0] == 255 and not app.project.model.encoding.ink
    app.click(trying.correction.buttons["7"])
    app.settle()
    assert "would forget" in trying.notice.text() and not trying.notice.buttons


def test_a_dropped_table_of_labels_shows_its_guesses_and_they_can_be_changed(app, tmp_path):
    rows = ["file,label,side,patient"]
    for number in range(40):
        values = np.random.default_rng(number).integers(900, 1000 + number % 2 * 100, (8, 8))
        Image.fromarray(values.astype(np.uint16)).save(tmp_path / f"{number}.png")
        rows.append(f"{number}.png,{'ab'[number % 2]},{'LR'[number > 9]},P{number // 4}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    app.drop_file(tmp_path / "labels.csv")
    panel = app.space.data.panels["images"]
    assert panel.classes.counts == {"a": 20, "b": 20}
    assert panel.side.split.by.currentData() == "patient"
    assert np.asarray(to_picture(panel.side.downsampling.original.image))[..., 0].max() > 100

    app.qtbot.keyClick(panel.labels, Key.Key_Down)
    app.settle()
    assert panel.classes.counts == {"L": 10, "R": 30}
    assert app.document.prepared.encoding.classes == ("L", "R")
