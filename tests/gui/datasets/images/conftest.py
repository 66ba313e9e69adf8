import pytest
from PySide6.QtCore import QSize, QUrl

from nnsim.gui.shell.qt_check import require_multimedia

require_multimedia()

from PySide6.QtMultimedia import (  # noqa: E402
    QMediaCaptureSession,
    QMediaFormat,
    QMediaRecorder,
    QVideoFrame,
    QVideoFrameInput,
)

from nnsim.gui.datasets.images import recorder  # noqa: E402
from nnsim.gui.pictures import frames  # noqa: E402
from nnsim.project import pretrained  # noqa: E402
from nnsim.project.create import Options, start  # noqa: E402
from nnsim.project.storage import project_file  # noqa: E402
from nnsim.project.training_session import TrainingSession  # noqa: E402
from tests.gui.waiting import wait  # noqa: E402
from tools.synthetic_camera import SyntheticCamera, exact, scene  # noqa: E402

SIZE = (96, 72)


@pytest.fixture(autouse=True)
def no_weights(monkeypatch, tmp_path):
    monkeypatch.setattr(pretrained, "_place", lambda: tmp_path / "weights" / pretrained.FILE)


@pytest.fixture(autouse=True)
def plugged(monkeypatch):
    """The cameras that the system has: never a real one."""
    cameras = []
    monkeypatch.setattr(frames, "cameras", lambda: list(cameras))
    return cameras


@pytest.fixture
def camera(plugged, monkeypatch):
    monkeypatch.setattr(recorder, "FRAMES_A_SECOND", 1000)
    plugged.append(SyntheticCamera(every_ms=4))
    plugged[0].hold_up("ball", SIZE)
    return plugged[0]


@pytest.fixture(scope="session")
def things(tmp_path_factory):
    """A folder of 40 balls and 40 boxes, and one broken file."""
    folder = tmp_path_factory.mktemp("pictures") / "things"
    for thing in ("ball", "box"):
        (folder / thing).mkdir(parents=True)
        for number in range(40):
            scene(thing, number, SIZE).save(folder / thing / f"{number:02}.png")
    (folder / "box" / "broken.png").write_bytes(b"not a picture")
    return folder


@pytest.fixture(scope="session")
def trained(things):
    project, prepared = start(things, Options(net="cnn", size=16, epochs=15))
    running = TrainingSession(project, prepared)
    for _ in running:
        pass
    path = things.parent / "things.nnsim"
    project_file.save(project.with_run(running.finish()), path)
    return path


@pytest.fixture
def trying(app, trained):
    app.drop_file(trained)
    return app.space.try_it.panel


@pytest.fixture
def video(qtbot, tmp_path):
    """A ball, then a box."""
    session, source, writer = QMediaCaptureSession(), QVideoFrameInput(), QMediaRecorder()
    session.setVideoFrameInput(source)
    session.setRecorder(writer)
    form = QMediaFormat(QMediaFormat.FileFormat.MPEG4)
    form.setVideoCodec(QMediaFormat.VideoCodec.MPEG4)
    writer.setMediaFormat(form)
    writer.setVideoResolution(QSize(*SIZE))
    writer.setVideoFrameRate(30)
    writer.setAutoStop(True)
    writer.setOutputLocation(QUrl.fromLocalFile(path := tmp_path / "clip.mp4"))
    writer.record()
    for number in range(30):
        frame = exact(scene("ball" if number < 15 else "box", number, SIZE))()
        frame.setStartTime(number * 33_333)
        frame.setEndTime((number + 1) * 33_333)
        wait(qtbot, lambda frame=frame: source.sendVideoFrame(frame))
    wait(qtbot, lambda: source.sendVideoFrame(QVideoFrame()))
    wait(qtbot, lambda: writer.recorderState() == QMediaRecorder.RecorderState.StoppedState)
    return path
