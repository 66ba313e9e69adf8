import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from nnsim import files
from nnsim.errors import NnsimError


def test_replacing_writes_through_a_link_and_keeps_the_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with files.replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and real.read_bytes() == b"new"
    assert real.stat().st_mode & 0o777 == 0o600


def test_an_interrupted_write_leaves_no_trace(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


def test_a_place_that_cannot_be_written_is_a_plain_error(tmp_path):
    with pytest.raises(NnsimError, match="Cannot write"), files.replacing(tmp_path / "no" / "file"):
        pass


def test_the_wheel_holds_the_manual_resources_and_samples(tmp_path):
    root = files.PACKAGE.parent
    (wheel,) = WheelBuilder(str(root)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        inside = set(archive.namelist())
    for folder in ("docs", "resources", "samples"):
        paths = [p for p in (root / folder).rglob("*") if p.is_file() and p.suffix != ".pyc"]
        assert paths, folder
        assert {f"nnsim/{path.relative_to(root).as_posix()}" for path in paths} <= inside
