"""The window, when another program changes its project or its data."""

import subprocess
import sys
from shutil import which

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QMessageBox

import nnsim
from nnsim.project.storage import project_file
from tests.gui.shell.test_saving import press, state, write_notes  # noqa: F401
from tests.gui.test_story import save_as, when_asked
from tests.gui.training.test_dock import set_epochs


@pytest.fixture
def path(app, shop_csv):
    """Of a project that is open and edited, and that has gained a run on disk since."""
    path = shop_csv.with_suffix(".nnsim")
    nnsim.train(shop_csv, epochs=2).save(path)
    app.drop_file(path)
    nnsim.train(path, seed=1).save(path)
    write_notes(app, "Mine")
    return path


def choose(text):
    when_asked(lambda box: next(b for b in box.buttons() if text in b.text()).click())


def contents(path):
    project = project_file.load(path)
    return len(project.runs), project.notes


def test_save_offers_to_keep_both(app, path):
    choose("Cancel")
    app.window.save.trigger()
    app.settle()
    assert app.window.isWindowModified()
    choose("Keep both")
    app.window.save.trigger()
    app.settle()
    mine = path.with_name("shop-2.nnsim")
    assert (contents(path), contents(mine)) == ((2, ""), (1, "Mine"))
    assert app.document.path == mine and mine.name in app.window.banner.text()
    write_notes(app, "Again")
    mine.touch()
    app.window.save.trigger()  # with no question
    app.settle()
    assert contents(mine) == (1, "Again") and len(list(path.parent.glob("*.nnsim"))) == 2


def test_replace_replaces(app, path):
    choose("Replace")
    app.window.save.trigger()
    app.settle()
    assert contents(path) == (1, "Mine") and list(path.parent.glob("*.nnsim")) == [path]


@pytest.mark.parametrize("choice", ["Keep both", "Cancel"])
def test_saving_on_close_asks_too(app, path, choice):
    def save(box):
        box.button(QMessageBox.StandardButton.Save).click()
        choose(choice)

    when_asked(save)
    kept = choice == "Keep both"
    assert app.window.close() == kept == path.with_name("shop-2.nnsim").exists()
    assert contents(path) == (2, "")


def test_an_autosave_written_after_the_change_does_not_undo_it(app, path, start_app, monkeypatch):
    app.window.abandon()
    later = start_app()
    press(later, later.window.recovery, "Recover")
    assert later.project.notes == "Mine" and later.document.path is None
    monkeypatch.setattr(
        "nnsim.gui.shell.file_controller.choose_output", lambda *_: path
    )  # and says to replace it
    later.window.save.trigger()
    later.settle()
    assert contents(path.with_name("shop.backup.nnsim")) == (2, "")


def shorten(path):
    path.write_text("\n".join(path.read_text().splitlines()[:101]) + "\n")


def examples(run):
    return sum(part["examples"] for part in run.figures.values())


def test_training_reads_a_changed_file_again(app, shop_csv):
    app.drop_file(shop_csv)
    set_epochs(app, 2)
    app.train()
    shop_csv.touch()
    assert examples(app.train()) == 200 and not app.window.banner.text()
    shorten(shop_csv)
    assert examples(app.train()) == 100 and "read again" in app.window.banner.text()
    assert not app.window.source_notice.isVisible()
    rows = app.space.dock.runs.list
    assert "other examples" in rows.item(1).text() and "best" not in rows.item(1).text()
    assert app.train().number == 4 and not app.window.banner.text()


def test_nothing_is_learnt_from_data_that_is_gone_or_has_lost_its_target(app, shop_csv):
    app.drop_file(shop_csv)
    set_epochs(app, 2)
    app.train()
    shorten(shop_csv)
    app.press(app.control.go_on)
    app.settle()
    assert [run.epochs for run in app.project.runs] == [2]
    assert "has changed since run 1" in app.window.source_notice.text()
    lines = [line.rpartition(",")[0] for line in shop_csv.read_text().splitlines()]
    shop_csv.write_text("\n".join(lines))
    app.train()
    assert len(app.project.runs) == 1 and "check the Data tab" in app.window.banner.text()
    shop_csv.unlink()
    app.train()
    assert len(app.project.runs) == 1 and "Cannot train" in app.window.banner.text()


def test_folds_and_auto_design_read_it_again(app, shop_csv):
    app.drop_file(shop_csv)
    set_epochs(app, 2)
    whole = shop_csv.read_text()
    shorten(shop_csv)
    app.space.cross_validate.trigger()
    app.settle()
    validating, design = app.space.search.folds.validating, app.space.search.design
    assert sum(len(fold.rows) for fold in validating.evaluations) == 100 and not validating.outdated
    shop_csv.write_text(whole)
    app.space.auto_design.trigger()
    app.click(design.start)
    app.wait(lambda: design.control.running)
    design.control.stop()
    app.settle()
    assert examples(design.control.run) == 200 and validating.outdated
    shorten(shop_csv)
    design.go_on.click()
    app.settle()
    assert design.control.outdated and len(app.project.runs) == 1


def test_a_folder_is_read_again_unless_only_a_project_came(app, tmp_path):
    rng, folder = np.random.default_rng(0), tmp_path / "pictures"

    def add(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 255, (8, 8), np.uint8)).save(folder / name)

    for number in range(8):
        add(f"{'ab'[number % 2]}/{number}.png")
    app.drop_file(folder)
    set_epochs(app, 1)
    first = app.train()
    save_as(app, folder / "mine.nnsim")
    assert app.train().checkpoint.fingerprint == first.checkpoint.fingerprint
    assert not app.window.banner.text()
    add("a/0.png")
    assert app.train().checkpoint.fingerprint != first.checkpoint.fingerprint
    add("b/new.png")
    assert examples(app.train()) == 9 and "read again" in app.window.banner.text()


TYPING = """
import subprocess, sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog
from nnsim.gui.shell.window import MainWindow

app, folder = QApplication([]), sys.argv[1]
window = MainWindow(QSettings(f"{folder}/nnsim.ini", QSettings.Format.IniFormat))
window.show()

def type_path():
    dialog = app.activeModalWidget()
    keys = 'xdotool windowfocus $0 sleep .2 type --delay 30 "$1"; xdotool sleep .3 key Return'
    typist = subprocess.Popen(["sh", "-c", keys, str(dialog.winId()), f"{folder}/{name}"])
    timer = QTimer(dialog, interval=500)  # a dialog that stays open is given up
    give_up = lambda: QTimer.singleShot(2000, dialog, dialog.reject)
    timer.timeout.connect(lambda: typist.poll() is None or give_up())
    timer.start()

asks = {"shop.csv": QFileDialog.getOpenFileName, "inner": QFileDialog.getExistingDirectory}
for name, ask in asks.items():
    QTimer.singleShot(300, type_path)
    chosen = ask(window, "Open", folder)
    print(chosen if name == "inner" else chosen[0])
"""


@pytest.mark.skipif(not (which("xvfb-run") and which("xdotool")), reason="needs real keys")
def test_a_full_path_typed_in_its_own_folder_is_taken(tmp_path):
    # Whether Qt goes wrong depends on the names on the way. With these it does.
    (inner := tmp_path / "d" / "inner").mkdir(parents=True)
    (shop_csv := inner.with_name("shop.csv")).touch()
    (tmp_path / "data.csv").touch()
    command = ["xvfb-run", "-a", "env", "QT_QPA_PLATFORM=xcb", sys.executable, "-c", TYPING]
    chosen = subprocess.check_output([*command, shop_csv.parent], text=True, timeout=120)
    assert chosen.splitlines() == [str(shop_csv), str(inner)]
