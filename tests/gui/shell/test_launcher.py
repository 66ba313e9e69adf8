import os
import plistlib
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from nnsim.errors import NnsimError
from nnsim.gui.shell import launcher

posix = pytest.mark.skipif(os.name != "posix", reason="it runs a shell script")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "_folder", lambda _: tmp_path / "my home")
    return tmp_path / "my home"


@pytest.fixture
def python(tmp_path):
    """Stands in for Python, at an awkward path, and prints its arguments."""
    path = tmp_path / 'my é "$HOME" `x` it\'s a\\b' / "python"
    path.parent.mkdir()
    path.write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    path.chmod(0o755)
    return str(path)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_menu_item_adds_the_entry_says_where_and_takes_it_back(app, home):
    window, entry = app.window, launcher.entry()
    assert window.launcher.iconText() == "Add to the launcher"
    window.launcher.trigger()
    app.settle()
    assert all((home / name).read_bytes() == content for name, content in entry.files.items())
    assert str(home) in window.banner.text()
    assert window.launcher.iconText() == "Remove from the launcher"
    app.click(window.banner.buttons[0])
    app.settle()
    assert not any((home / name).exists() for name in entry.files)
    assert window.launcher.iconText() == "Add to the launcher"


@needs("desktop-file-validate")
def test_the_desktop_entry_is_valid(home, python):
    launcher.entry("linux", python).add()
    assert output_of("desktop-file-validate", home / "applications/nnsim.desktop") == []


@needs("gio")
def test_the_desktop_starts_nnsim_on_a_file(home, python, tmp_path):
    launcher.entry("linux", python).add()
    (project := tmp_path / "my cars.nnsim").touch()
    started = output_of("gio", "launch", home / "applications/nnsim.desktop", project)
    assert started == ["-P", "-m", "nnsim", str(project)]


@needs("update-mime-database")
def test_the_file_type_comes_and_goes_and_other_entries_stay(home):
    (other := home / "applications/other.desktop").parent.mkdir(parents=True)
    other.touch()
    entry = launcher.entry("linux")
    entry.add()
    assert "application/x-nnsim:*.nnsim" in (home / "mime/globs").read_text()
    entry.remove()
    assert "nnsim" not in (home / "mime/globs").read_text() and other.exists()


@posix
def test_the_macos_application_has_a_starter_and_an_icon(home, python):
    entry, inside = launcher.entry("darwin", python), home / "nnsim.app/Contents"
    entry.add()
    about = plistlib.loads((inside / "Info.plist").read_bytes())
    assert output_of(inside / "MacOS" / about["CFBundleExecutable"]) == ["-P", "-m", "nnsim"]
    with Image.open(inside / "Resources" / f"{about['CFBundleIconFile']}.icns") as icon:
        assert icon.size == (512, 512)
    entry.remove()
    assert list(home.iterdir()) == []


def test_the_start_menu_runs_python_without_a_console(home):
    launcher.entry("win32", r"C:\100% my é\python.exe").add()
    last = (home / "nnsim.cmd").read_text(encoding="utf-8").splitlines()[-1]
    assert last == r'@start "" "C:\100%% my é\pythonw.exe" -P -m nnsim %*'


def test_an_entry_for_an_install_that_moved_can_be_added_again():
    launcher.entry(sys.platform, "/gone/python").add()
    assert not launcher.entry().is_there()
    launcher.entry().add()
    assert launcher.entry().is_there()


def test_a_folder_that_cannot_be_written_is_a_plain_error(home):
    home.touch()
    with pytest.raises(NnsimError, match="Cannot write"):
        launcher.entry().add()
    assert not launcher.entry().is_there()
