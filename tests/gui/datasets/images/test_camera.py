import csv
import json
import os
import signal
import subprocess
import sys
from threading import Event

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtMultimedia import QtVideo
from PySide6.QtTest import QTest

from nnsim.errors import NnsimError
from nnsim.gui import watch_command
from nnsim.gui.datasets.images import recorder
from nnsim.gui.latest_job import JobStream
from nnsim.gui.pictures import frames, screen
from nnsim.gui.pictures.convert import to_picture
from nnsim.gui.shell import autosave, autosave_files
from nnsim.project.storage import project_file
from tools.synthetic_camera import SyntheticCamera, exact, scene

LEFT, SIZE = Qt.MouseButton.LeftButton, (96, 72)


def nnsim(*arguments):
    command = [sys.executable, "-m", "nnsim", *map(str, arguments)]
    screenless = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run(command, capture_output=True, text=True, env=screenless, timeout=120)


def start_recording(app):
    app.window.file_controller.start_with_camera()
    app.settle()
    panel = app.space.data.panels["images"]
    assert panel.side.recorder.screen_.source is None
    app.click(panel.notice.buttons[0])
    app.wait(panel.side.recorder.hold.isEnabled)
    return panel, panel.side.recorder


def wait_for_frames(app, camera, count):
    goal = camera.sent + count
    app.wait(lambda: camera.sent >= goal)


def test_record_two_classes_train_and_recognise_them_by_every_road(app, camera, tmp_path):
    panel, recording = start_recording(app)
    assert recording.screen_.sign == "Camera on"
    for row, thing in enumerate(("ball", "box")):
        panel.classes.setCurrentRow(row)
        panel.rename.trigger()
        app.enter(panel.classes.focusWidget(), thing)
        app.wait(lambda thing=thing: thing in panel.classes.counts)
        camera.hold_up(thing, SIZE)
        wait_for_frames(app, camera, 3)
        steps = app.document.undo_stack.count()
        app.qtbot.mousePress(recording.hold, LEFT)
        app.wait(lambda: len(recording.frames) >= 40)
        app.qtbot.mouseRelease(recording.hold, LEFT)
        assert panel.classes.counts[thing] >= 40
        assert app.document.undo_stack.count() == steps + 1

    app.press(app.control.train)
    offer = app.space.weights
    app.wait(offer.isVisible)
    assert "47 MB" in offer.text() and "Hugging Face" in offer.text()
    app.click(offer.buttons[-1])
    app.wait(lambda: app.project.model)
    trying = app.space.try_it.panel
    for thing in ("ball", "box"):
        camera.hold_up(thing, SIZE)
        app.wait(
            lambda thing=thing: (
                trying.prediction and trying.prediction.frame.facts()["prediction"] == thing
            )
        )
        assert trying.answer.each[0].value.text() == thing
    assert camera.sessions == 1  # the recorder's is off

    picture, answers = scene("ball", 999, SIZE), []
    picture.save(file := tmp_path / "new.png")
    camera.frames = [exact(picture)]
    trying.answered.connect(lambda: answers.append(trying.prediction.frame))
    app.wait(lambda: len(answers) > 12)
    as_frame = answers[-1]
    trying.take(file)
    app.wait(lambda: trying.prediction and not trying.prediction.live)
    np.testing.assert_array_equal(trying.prediction.frame.pixels, as_frame.pixels)
    app.wait(lambda: camera.sessions == 0)
    project_file.save(app.project.model_alone(), model := tmp_path / "model.nnsim")
    (row,) = csv.DictReader(nnsim("predict", model, file).stdout.splitlines())
    for facts in (as_frame.facts(), trying.prediction.frame.facts()):
        assert facts["prediction"] == row["prediction"] == "ball"
        assert facts["confidence"] == pytest.approx(float(row["confidence"]), abs=2e-4)


def test_a_countdown_records_what_is_in_the_crop_box(app, camera, monkeypatch):
    monkeypatch.setattr(recorder, "SECOND_MS", 30)
    panel, recording = start_recording(app)
    view, area = recording.screen_, recording.screen_.area().toRect()
    app.qtbot.mousePress(view, LEFT, pos=area.topLeft())
    app.qtbot.mouseMove(view, end := area.topLeft() + QPoint(area.width() // 2, area.height()))
    app.qtbot.mouseRelease(view, LEFT, pos=end)
    assert app.project.dataset.box == pytest.approx((0, 0, 0.5, 1), abs=0.004)
    app.click(panel.nothing)
    app.click(recording.timed)
    assert view.sign == "Recording in 3…"
    app.wait(lambda: app.project.dataset.kept)
    kept = app.project.dataset.kept[0]
    assert (kept.label, kept.picture.reduced().shape) == ("nothing", (72, 48, 3))


def test_unplugging_keeps_the_recording_and_plugging_in_resumes(app, camera, plugged):
    panel, recording = start_recording(app)
    app.qtbot.mousePress(recording.hold, LEFT)
    app.wait(lambda: len(recording.frames) >= 3)
    plugged[:] = [other := SyntheticCamera("Other")]
    view = recording.screen_
    view.source.follow_cameras()
    assert (view.words, view.sign, other.sessions) == (frames.UNPLUGGED, "", 0)
    assert panel.classes.counts["Class 1"] >= 3
    plugged.append(camera)
    view.source.follow_cameras()
    app.wait(recording.hold.isEnabled)
    assert view.devices.currentText() == camera.name
    app.space.show_tab("Network")
    app.wait(lambda: camera.sessions == 0)


@pytest.mark.parametrize("fault", ["none", "silent", "library"])
def test_a_camera_fault_is_told_and_files_still_work(
    app, trying, plugged, things, monkeypatch, fault
):
    def lacking():
        raise NnsimError("Install libpulse0.")

    monkeypatch.setattr(frames, "SILENCE_MS", 20)
    plugged += [SyntheticCamera()] * (fault != "none")
    if fault == "library":
        monkeypatch.setattr(screen, "require_multimedia", lacking)
    words = {"none": frames.NO_CAMERA, "silent": frames.NO_FRAMES, "library": "Install libpulse0."}
    app.click(trying.sources.choice.buttons[0])
    app.wait(lambda: trying.sources.camera.words == words[fault])
    assert trying.sources.camera.sign == ""
    trying.take(things / "box" / "00.png")
    app.wait(lambda: trying.prediction)
    assert trying.answer.each[0].value.text() == "box"


@pytest.mark.parametrize("mirrored", [False, True])
def test_frames_come_upright_whatever_their_row_padding(qapp, mirrored):
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
    frame = exact(Image.fromarray(pixels))()
    frame.setRotation(QtVideo.Rotation.Clockwise90)
    frame.setMirrored(mirrored)
    turned = np.rot90(pixels, -1)
    found = np.asarray(to_picture(frames.upright(frame)))[..., :3]
    np.testing.assert_array_equal(found, turned[:, ::-1] if mirrored else turned)


def test_slow_work_skips_to_the_newest_request(app):
    stream, began, go, done = JobStream(app.document.jobs, app.window), Event(), Event(), []
    stream.offer(lambda: (began.set(), go.wait()))
    began.wait()
    for number in range(100):
        stream.offer(lambda number=number: done.append(number))
    go.set()
    app.settle()
    assert done == [99]


def test_a_video_is_answered_in_the_window_and_by_watch(app, trying, trained, video):
    trying.take(video)
    for thing in ("ball", "box"):
        app.wait(
            lambda thing=thing: (
                trying.prediction and trying.prediction.frame.facts()["prediction"] == thing
            )
        )
    trying.reset()
    done = nnsim("watch", trained, video)
    assert done.returncode == 0, done.stderr
    answers = [json.loads(line)["prediction"] for line in done.stdout.splitlines()]
    assert (answers[0], answers[-1]) == ("ball", "box")


def test_watch_ends_cleanly_on_ctrl_c(qapp, trained, camera, capsys):
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: camera.sent > 5 and (timer.stop(), signal.raise_signal(2)))
    timer.start()
    assert watch_command.run(trained, 0, None) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["prediction"] == "ball"


def test_watch_names_what_is_wrong(qapp, trained, plugged, tmp_path):
    (broken := tmp_path / "broken.mp4").write_text("no video")
    for video, words in ((None, "No camera"), (broken, "broken.mp4 cannot be played")):
        with pytest.raises(NnsimError, match=words):
            watch_command.run(trained, None, video)
    plugged.append(SyntheticCamera("Front"))
    with pytest.raises(NnsimError, match=r"no camera 1.*0 \(Front\)"):
        watch_command.run(trained, 1, None)


def test_a_recording_under_way_is_autosaved(app, camera, monkeypatch, tmp_path):
    monkeypatch.setattr(autosave, "DELAY_MS", 10)
    monkeypatch.setattr(recorder, "MOST_FRAMES", 10**6)
    monkeypatch.setattr(autosave_files, "folder", lambda: tmp_path)
    panel, recording = start_recording(app)
    panel.classes.setCurrentRow(1)
    app.qtbot.mousePress(recording.hold, LEFT)
    app.wait(lambda: len(recording.frames) >= 5)
    camera.frames = []

    def kept():
        datasets = [project_file.load(path).dataset for path in tmp_path.glob("*.nnsim")]
        return [label for each in datasets for label in each.album(each.read()).labels]

    app.wait(lambda: kept() == ["Class 2"] * len(recording.frames))
    assert panel.classes.counts["Class 2"] == 0
    app.qtbot.mouseRelease(recording.hold, LEFT)
    assert not app.document.unfinished


def test_a_held_space_bar_makes_one_recording_however_it_repeats(app, camera):
    panel, recording = start_recording(app)
    steps = app.document.undo_stack.count()
    app.qtbot.keyPress(recording.hold, Qt.Key.Key_Space)
    for count in (3, 6):
        app.wait(lambda count=count: len(recording.frames) >= count)
        QTest.keyRelease(recording.hold, Qt.Key.Key_Space)
        QTest.keyPress(recording.hold, Qt.Key.Key_Space)
    app.qtbot.keyRelease(recording.hold, Qt.Key.Key_Space)
    app.wait(lambda: recording.frames is None)
    assert panel.classes.counts["Class 1"] >= 6 and not recording.hold.isDown()
    assert app.document.undo_stack.count() == steps + 1
    assert "Python" not in app.document.loaded.problem
    recording.hold.setFocus()
    QTest.keyClick(recording.hold, Qt.Key.Key_Down)
    assert panel.classes.chosen == "Class 2"
