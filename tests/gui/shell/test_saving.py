"""Autosave, saving, data that moved or changed, and unexpected errors, in the window."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from nnsim.data.kinds import DATASETS
from nnsim.gui.shell import autosave, autosave_files
from nnsim.gui.training import worker
from nnsim.gui.training.loss_plot import Trace
from nnsim.project import memory_limits
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from tests.gui.test_story import save_as, when_asked

SAVED = Path(__file__).parents[2] / "project" / "saved"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and permissions")


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(autosave, "DELAY_MS", 1)
    monkeypatch.setattr(autosave, "RETRY_MS", 20)
    monkeypatch.setattr(autosave, "_WRITING_SHARE", 100)


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "saved")


def autosaves():
    return list(autosave_files.folder().glob("*.nnsim"))


def write_notes(app, text):
    app.document.edit("Edit the notes", app.project.with_notes(text))


def autosaved_notes(app, text):
    write_notes(app, text)
    app.wait(lambda: text in [project_file.load(path).notes for path in autosaves()])
    app.settle()


def press(app, banner, text):
    app.click(next(each for each in banner.buttons if each.text() == text))
    app.settle()


def answer(choice):
    when_asked(lambda box: box.button(getattr(QMessageBox.StandardButton, choice)).click())


WINDOW = """
import sys
from PySide6.QtCore import QTimer
from nnsim.cli import main
from nnsim.data.images.edits import keep
from nnsim.gui.shell import autosave
from nnsim.gui.shell import window
from nnsim.gui.training import worker
import numpy as np

autosave.DELAY_MS, worker.BEST_SECONDS = int(sys.argv.pop()), 0.1
show = window.MainWindow.show

def work(self):
    project = self.document.project
    frames = [keep(np.full((8, 8, 3), shade, np.uint8), exact=False) for shade in (9, 99)]
    project = project.with_dataset(project.dataset.with_pictures("camera", frames))
    self.document.edit("", project.with_training(project.training.changed(epochs=10**6)))
    self.workspace.control.train.trigger()
    self.workspace.control.points_arrived.connect(
        lambda points: points[-1].epoch > 2 and print("training", flush=True)
    )

def shown(self):
    show(self)
    self.document.opened.connect(lambda: QTimer.singleShot(0, lambda: work(self)))

window.MainWindow.show = shown
main()
"""


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGHUP"])
def test_recordings_and_a_running_training_outlive_the_process(start_app, saved, qtbot, name):
    path, delay = saved / "images.nnsim", "10" if name == "SIGKILL" else "1000000"
    before = path.read_bytes()
    with subprocess.Popen([sys.executable, "-c", WINDOW, path, delay], stdout=-1) as process:
        try:
            assert process.stdout.readline() == b"training\n"
            if name == "SIGKILL":
                qtbot.waitUntil(
                    lambda: any(len(project_file.load(p).runs) == 2 for p in autosaves()),
                    timeout=120_000,
                )
                assert not autosave_files.Draft.abandoned()
            process.send_signal(getattr(signal, name))
            process.communicate(timeout=120)
        finally:
            process.kill()
    (left,) = autosaves()
    assert (left.stat().st_mode & 0o077, left.parent.stat().st_mode & 0o077) == (0, 0)

    app = start_app()
    assert '"images"' in app.window.recovery.text() and path.read_bytes() == before
    press(app, app.window.recovery, "Recover")
    assert app.document.path == path and app.window.isWindowModified()
    assert [each.label for each in app.project.dataset.kept][-2:] == ["camera"] * 2
    assert app.project.current_run.number == 2 and app.project.model is not None
    assert app.project.learnt_from(app.document.prepared) and autosaves() == [left]
    app.window.save.trigger()
    app.settle()
    assert len(project_file.load(path).runs) == 2 and not list(autosave_files.folder().iterdir())


def test_live_work_is_not_offered_and_declined_work_is_deleted(start_app, saved):
    first = start_app()
    first.drop_file(saved / "table.nnsim")
    assert not autosaves()
    autosaved_notes(first, "mine")
    assert not start_app().window.recovery.isVisible()
    first.window.abandon()
    third = start_app()
    third.drop_file(saved / "text.nnsim")
    assert third.window.recovery.isVisible() and not start_app().window.recovery.isVisible()
    press(third, third.window.recovery, "Delete")
    assert not list(autosave_files.folder().iterdir()) and not third.window.recovery.isVisible()


def test_recovered_work_does_not_take_the_place_of_a_later_save(start_app, saved):
    first = start_app()
    first.drop_file(saved / "table.nnsim")
    write_notes(first, "earlier")
    first.window.abandon()
    second = start_app()
    second.drop_file(saved / "table.nnsim")
    write_notes(second, "later")
    second.window.save.trigger()
    press(second, second.window.recovery, "Recover")
    assert (second.project.notes, second.document.path) == ("earlier", None)
    assert project_file.load(saved / "table.nnsim").notes == "later"


def test_an_autosave_goes_with_undo_and_with_discard(app, saved):
    app.drop_file(saved / "table.nnsim")
    autosaved_notes(app, "one")
    app.window.undo.trigger()
    assert not autosaves()
    autosaved_notes(app, "two")
    answer("Discard")
    assert app.window.close() and not list(autosave_files.folder().iterdir())


def test_a_failed_autosave_is_told_and_tried_again(app, saved):
    autosave_files.folder().parent.mkdir(parents=True, exist_ok=True)
    autosave_files.folder().touch()
    app.drop_file(saved / "table.nnsim")
    write_notes(app, "mine")
    app.wait(lambda: "Autosave failed" in app.window.autosave_trouble.text())
    autosave_files.folder().unlink()
    app.wait(lambda: autosaves() and not app.window.autosave_trouble.isVisible())


def test_copies_for_the_autosave_leave_a_run_as_it_would_be(
    app, shop_csv, monkeypatch, same_weights
):
    app.drop_file(shop_csv)
    app.document.edit("", app.project.with_training(app.project.training.changed(most_epochs=12)))
    plain = app.train()
    monkeypatch.setattr(worker, "BEST_SECONDS", 0)
    monkeypatch.setattr(worker, "_LOOKING_SHARE", 1e9)
    assert same_weights(app.train().checkpoint.model.weights, plain.checkpoint.model.weights)
    assert not app.document.unfinished
    app.wait(lambda: [len(project_file.load(path).runs) for path in autosaves()] == [2])


def test_an_edit_during_a_slow_save_stays_unsaved(app, saved, monkeypatch):
    app.drop_file(path := saved / "table.nnsim")
    go, save = Event(), project_file.save
    monkeypatch.setattr(project_file, "save", lambda *a, **k: go.wait(60) and save(*a, **k))
    write_notes(app, "saved")
    app.window.save.trigger()
    write_notes(app, "not yet")
    go.set()
    app.settle()
    assert project_file.load(path).notes == "saved" and app.window.isWindowModified()
    answer("Save")
    assert app.window.close() and project_file.load(path).notes == "not yet"


def test_a_failed_save_keeps_the_window_open(app, saved):
    app.drop_file(saved / "table.nnsim")
    write_notes(app, "mine")
    shutil.rmtree(saved)
    answer("Save")
    assert not app.window.close() and "Cannot write" in app.window.banner.text()


def test_save_as_spares_the_data(app, shop_csv, monkeypatch):
    before = shop_csv.read_bytes()
    app.drop_file(shop_csv)
    monkeypatch.setattr("nnsim.gui.shell.file_controller.choose_output", lambda *_: shop_csv)
    app.window.save_as.trigger()
    app.settle()
    assert "overwrite the input" in app.window.banner.text() and shop_csv.read_bytes() == before
    monkeypatch.undo()
    save_as(app, shop_csv.with_suffix(".nnsim"))
    assert app.document.path.name == "shop.nnsim"


@pytest.mark.parametrize("kind", DATASETS)
def test_moved_data_is_found_and_changed_data_is_told(app, saved, kind, monkeypatch):
    path, notice = saved / f"{kind}.nnsim", app.window.source_notice
    data = project_file.load(path).dataset.path
    moved = data.rename(saved.parent / data.name)
    app.drop_file(path)
    assert f"{data.name} is no longer" in notice.text() and app.project.model is not None
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    press(app, notice, "Find the data…")
    assert not notice.isVisible() and app.project.learnt_from(app.document.prepared)
    assert app.project.sources == [moved, moved]
    app.window.save.trigger()
    app.settle()

    if kind == "images":
        with zipfile.ZipFile(moved, "a") as archive:
            first = archive.namelist()[0]
            archive.writestr(first.replace(".png", "b.png"), archive.read(first))
    else:
        moved.write_text("\n".join(moved.read_text().splitlines()[:-1]) + "\n")
    app.drop_file(path)
    assert f"{data.name} has changed" in notice.text() and app.project.model is not None


def test_an_error_in_training_keeps_the_best_weights_and_can_be_copied(
    app, shop_csv, monkeypatch, caplog
):
    app.drop_file(shop_csv)
    app.document.edit("", app.project.with_training(app.project.training.changed(epochs=5)))
    with monkeypatch.context() as broken:
        broken.setattr(worker, "BEST_SECONDS", 0)
        broken.setattr(TrainingSession, "finish", lambda *_: json.loads("<b>"))
        assert app.train().number == 1
    assert "JSONDecodeError" in app.window.banner.text() and "Traceback" in caplog.text
    press(app, app.window.banner, "Copy details")
    assert "worker.py" in QApplication.clipboard().text()
    assert app.train().epochs == 5 and not app.window.banner.isVisible()


def test_an_error_in_painting_is_told_once(app, monkeypatch, caplog):
    monkeypatch.setattr(sys, "excepthook", app.window.error_handler.catch)
    monkeypatch.setattr("nnsim.gui.shell.crash_handling.QUIET_SECONDS", 0)
    told = []
    app.window.error_handler.caught.connect(told.append)
    with monkeypatch.context() as broken:
        broken.setattr("nnsim.gui.shell.start_page.QRectF", None)
        for _ in range(3):
            app.window.update()
            QApplication.processEvents()
    assert len(told) == len(caplog.records) == 1 and "TypeError" in app.window.banner.text()


def test_memory_is_estimated_and_a_run_that_cannot_fit_is_refused(app, shop_csv, monkeypatch):
    app.drop_file(shop_csv)
    assert "will need about 1 MB" in app.window.status.text.text()
    monkeypatch.setattr(memory_limits, "free_bytes", lambda: 1000)
    assert app.train() is None and "is free. Use " in app.window.banner.text()


def test_a_pause_is_autosaved_and_leaves_the_window_idle(app, shop_csv):
    app.drop_file(shop_csv)
    app.press(app.control.step)
    app.wait(lambda: [len(project_file.load(path).runs) for path in autosaves()] == [1])
    app.wait(lambda: not any(timer.isActive() for timer in app.control.findChildren(QTimer)))
    app.press(app.control.stop)
    app.settle()
    assert app.control.worker is None and len(app.project.runs) == 1


def test_a_curve_of_a_million_points_stays_small_and_keeps_its_peaks():
    errors, trace = np.random.default_rng(0).uniform(1, 2, 10**6), Trace()
    errors[[1234, 765_432]] = 9, 0.1
    for epochs in np.array_split(np.arange(10**6), 900):
        trace.extend(epochs, errors[epochs])
        assert len(trace.epochs) <= 800
    assert {0, 1234, 765_432, 10**6 - 1} <= set(trace.epochs)
    assert np.diff(trace.epochs).min() > 0 and np.diff(trace.epochs).max() < 20_000
