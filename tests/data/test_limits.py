"""Small files that stand for huge data are refused by what they state."""

import gzip
import struct
import sys
import zipfile

import pytest
import xlsxwriter

from nnsim.data import folders, readers
from nnsim.data.readers import read_table, workbook
from nnsim.data.text import sources
from nnsim.errors import NnsimError
from nnsim.progress import silent
from nnsim.project.create import dataset_at


def read(path, kind=None):
    return dataset_at(path, kind).read(silent)


def book(path, fill):
    with xlsxwriter.Workbook(path) as made:
        fill(made.add_worksheet())
    return path


def zipped(path, suffix, size):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a/1", "b/2"):
            archive.writestr(name + suffix, "a" * size)
    return path


def test_a_row_of_separators_alone(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n1,2\n" + "," * 2_000_000)
    with pytest.raises(NnsimError, match="2,000,001 columns"):
        read(path)


def test_a_long_run_of_spaces_is_an_empty_row(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n1,2\n" + " " * 2_000_000 + "\n3,4")
    assert read(path).column("b").numbers().tolist() == [2, 4]


def test_cells_are_counted_before_the_file_is_held(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("1;2;3\n" * 50)
    monkeypatch.setattr(readers, "MAX_CELLS", 149)
    monkeypatch.setattr("pathlib.Path.read_bytes", None)
    with pytest.raises(NnsimError, match="149 cells"):
        read_table(path)


@pytest.mark.parametrize("suffix", [".txt", ".png"])
def test_a_zip_that_packs_too_well(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(folders, "SMALL_UNPACKED", 10**6)
    with pytest.raises(NnsimError, match="200 times its size"):
        read(zipped(tmp_path / "a.zip", suffix, 10**6))


def test_texts_are_added_up_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 150)
    with pytest.raises(NnsimError, match="texts are larger"):
        read(zipped(tmp_path / "a.zip", ".txt", 100))


def test_a_zip_of_too_many_files_is_not_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    path = zipped(tmp_path / "a.zip", ".png", 1)
    monkeypatch.setattr(folders, "MAX_FILES", 1)
    monkeypatch.setattr(zipfile, "ZipFile", None)
    with pytest.raises(NnsimError, match="limit of 1 examples"):
        read(path)


@pytest.mark.parametrize(
    ("shape", "words"), [((5 * 10**6, 9, 9), "examples"), ((1, 20_000, 20_000), "pixels")]
)
def test_idx_is_refused_by_its_header(tmp_path, shape, words):
    path = tmp_path / "images-idx3-ubyte.gz"
    path.write_bytes(gzip.compress(b"\0\0\x08\x03" + struct.pack(">3I", *shape)))
    with pytest.raises(NnsimError, match=f"limit of .* {words}"):
        read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not enforce the cap.")
@pytest.mark.parametrize(
    "fill",
    [
        lambda sheet: (sheet.write("A1", 1), sheet.write("CA1000000", 1)),
        lambda sheet: sheet.write_column(0, 0, ["x" * 32_000] * 5000),
    ],
    ids=["a far cell", "one long text many times"],
)
def test_a_small_workbook_of_a_huge_sheet(tmp_path, monkeypatch, fill):
    monkeypatch.setattr(workbook, "BASE_MEMORY", 10**8)
    with pytest.raises(NnsimError, match="GB of memory"):
        read(book(tmp_path / "a.xlsx", fill))


def test_a_workbook_that_understates_its_size(tmp_path):
    path = book(tmp_path / "a.xlsx", lambda sheet: sheet.write_column(0, 0, range(99)))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"xl/worksheets/sheet1.xml") - 22, 10)
    path.write_bytes(data)
    with pytest.raises(NnsimError, match="damaged"):
        read(path)
