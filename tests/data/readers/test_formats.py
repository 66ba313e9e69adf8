"""Workbooks, ARFF and tables in memory."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from nnsim.data.readers import (
    read_table,
    table_from_cells,
    table_from_memory,
    table_from_text,
    workbook,
)
from nnsim.data.table import Reading
from nnsim.errors import NnsimError

SAME = table_from_text("when,share,code\n2024-01-15,12%,007\n2024-01-16,1.234,042\n")
NAMES = ["when", "share", "code"]


def write_xlsx(path, sheets):
    """`sheets` maps names to {reference: value}. A whole number is formatted as a date."""

    def cell(reference, value):
        if isinstance(value, str):
            inner = f'<c r="{reference}" t="inlineStr"><is><t>{value}</t></is></c>'
        else:
            inner = f'<c r="{reference}" s="{int(isinstance(value, int))}"><v>{value}</v></c>'
        return f"<row>{inner}</row>"

    listed = links = ""
    with zipfile.ZipFile(path, "w") as archive:
        for i, (name, cells) in enumerate(sheets.items(), 1):
            rows = "".join(cell(*item) for item in cells.items())
            content = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            archive.writestr(f"xl/worksheets/sheet{i}.xml", content)
            listed += f'<sheet name="{name}" sheetId="{i}" r:id="r{i}"/>'
            links += link(f"r{i}", "worksheet", f"worksheets/sheet{i}.xml")
        archive.writestr("xl/workbook.xml", f"<workbook><sheets>{listed}</sheets></workbook>")
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        root = link("r0", "officeDocument", "xl/workbook.xml")
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        styles = '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
        archive.writestr("xl/styles.xml", styles)
    return path


def link(name, kind, target):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return f'<Relationship Id="{name}" Type="{kinds}/{kind}" Target="{target}"/>'


@pytest.fixture
def book(tmp_path):
    data = {"B2": "Report", "B4": "when", "C4": "share", "E4": "code"}
    data |= {"B5": 45306, "C5": 0.12, "E5": "007", "B7": 45307, "C7": 1.234, "E7": "042"}
    sheets = {"Empty": {}, "Notes": {"A1": "note", "A2": "none"}, "Data": data}
    return write_xlsx(tmp_path / "book.xlsx", sheets)


def test_the_sheet_with_data_is_read(book):
    found = read_table(book)
    assert found.fingerprint == SAME.fingerprint
    assert found.sheets == ("Empty", "Notes", "Data")
    assert found.understood == Reading(sheet="Data", header_row=4, decimal="point")
    assert (found.line(1), found.columns[0].cell(0)) == (7, "2024-01-15")
    assert found.skipped == ("Line 2 was left out above the table: 'Report'.",)
    assert read_table(book, Reading(decimal="comma")).fingerprint == SAME.fingerprint


def test_another_sheet_can_be_chosen(book):
    assert read_table(book, Reading(sheet="Notes")).columns[0].name == "note"
    with pytest.raises(NnsimError, match="is empty"):
        read_table(book, Reading(sheet="Empty"))
    with pytest.raises(NnsimError, match=r"no sheet 'Other'.*'Notes', 'Data'"):
        read_table(book, Reading(sheet="Other"))


def test_workbooks_past_the_limits(book, tmp_path, monkeypatch):
    vast = write_xlsx(tmp_path / "vast.xlsx", {"Data": {"A1": "a", "XFD1048576": "b"}})
    with pytest.raises(NnsimError, match="GB of memory"):
        read_table(vast)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(NnsimError, match="limit"):
        read_table(book)


def test_ods(tmp_path):
    def row(*cells):
        tags = "".join(f"<table:table-cell office:value-type={cell}/>" for cell in cells)
        return f"<table:table-row>{tags}</table:table-row>"

    text, date, number = (
        f'"{kind}" office:{key}="{{}}"'.format
        for kind, key in (("string", "string-value"), ("date", "date-value"), ("float", "value"))
    )
    rows = row(*map(text, NAMES))
    rows += row(date("2024-01-15"), number(0.12), text("007"))
    rows += row(date("2024-01-16"), number(1.234), text("042"))
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert read_table(tmp_path / "book.ods").fingerprint == SAME.fingerprint


ARFF = """% A comment
@RELATION the weather
@attribute 'air temp' integer
@attribute sky {'light rain',sun}
@attribute class {0,1}
@attribute day date "yyyy-MM-dd"
@data
1.50,'light rain',0,2024-01-15
% Another
?,sun,1,?
"""


def test_arff_declares_types_and_keeps_cells():
    found = table_from_text(ARFF)
    assert [column.type for column in found.columns] == ["number", "category", "category", "date"]
    assert [column.cell(0) for column in found.columns] == ["1.50", "light rain", "0", "2024-01-15"]
    np.testing.assert_equal(found.column("air temp").numbers(), [1.5, np.nan])
    assert found.line(1) == 10


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1.50,'light rain',0,", "1.50\t'light rain'\t0\t"),
        ("?,sun,1,?", "?  sun 1 ?"),
        ("?,sun,1,?", "?,\tsun,\t1,\t? % it's 100% sure"),
        ("@attribute class {0,1}", "@attribute\tclass\t{ 0\t1 }\t% what is learnt"),
        ("@data", "@DATA % follows"),
        ("?,sun,1,?", "?,sun,1,?, {1}"),
        ("\"yyyy-MM-dd\"\n@data\n1.50,'light rain',0,2024-01-15", "DATED dd/MM/yy 15/01/24"),
        ("\"yyyy-MM-dd\"\n@data\n1.50,'light rain',0,2024-01-15", "DATED \"yyyy'd'DDD\" 2024d015"),
    ],
)
def test_arff_as_weka_allows_it(old, new):
    if new.startswith("DATED"):
        new = "{1}\n@data\n1.50,'light rain',0,{2}".format(*new.split())
    assert old in ARFF
    found = table_from_text(ARFF.replace(old, new))
    assert found.fingerprint == table_from_text(ARFF).fingerprint
    assert not found.skipped


@pytest.mark.parametrize(("pattern", "day"), [("dd/MM/yyyy", "02-01"), ("MM/dd/yyyy", "01-02")])
def test_an_arff_date_is_read_as_declared(pattern, day):
    found = table_from_text(
        f'@relation r\n@attribute d date "{pattern} HH:mm"\n@data\n"01/02/2024 09:30"'
    )
    assert found.column("d").cell(0) == f"2024-{day} 09:30:00"


@pytest.mark.parametrize("rows", ["2,'5%',{3}\n0,y", "{0 2,1 '5%'},{0.5}\n{1 y}"])
def test_arff_row_weights_are_no_column_and_are_reported(rows):
    found = table_from_text("@relation r\n@attribute a real\n@attribute b {'5%',y}\n@data\n" + rows)
    assert found.column("a").numbers().tolist() == [2, 0]
    assert found.column("b").categories()[1] == ("5%", "y")
    assert "weights" in found.skipped[0]


@pytest.mark.parametrize(
    ("name", "words"), [("iris.keras", "network"), ("a.docx", "document"), ("a.npz", "this format")]
)
def test_a_file_that_is_no_table_is_called_what_it_is(tmp_path, name, words):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("config.json", "{}")
    with pytest.raises(NnsimError, match=words):
        read_table(tmp_path / name)
    (tmp_path / name).write_text("a,b\n1,2\n")
    assert len(read_table(tmp_path / name)) == 1


def test_sparse_arff():
    found = table_from_text(
        "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n{0 2}\n{1 y}"
    )
    assert found.column("a").numbers().tolist() == [2, 0]
    assert found.column("b").categories()[1] == ("x", "y")


@pytest.mark.parametrize("row", ["1,snow,0,?", "1,sun"])
def test_a_bad_arff_row_is_named(row):
    with pytest.raises(NnsimError, match="Line 11"):
        table_from_text(ARFF + row)


LISTS = {"when": ["2024-01-15", "2024-01-16"], "share": [0.12, 1.234], "code": ["007", "042"]}
FRAME = pd.DataFrame(LISTS).astype({"when": "datetime64[s]", "code": "category"})


@pytest.mark.parametrize("data", [LISTS, FRAME, FRAME.to_dict("records")])
def test_tables_in_memory(data):
    assert table_from_memory(data).fingerprint == SAME.fingerprint


def test_a_dict_of_values_is_one_row():
    found = table_from_memory({"a": 1.0, "b": None, "c": "red", "d": np.float32(0.5)})
    assert [column.cell(0) for column in found.columns] == ["1", "", "red", "0.5"]


def test_missing_values_of_pandas():
    frame = pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": ["x", None], "c": [pd.NaT] * 2})
    assert [c.categories()[0][1] for c in table_from_memory(frame).columns] == [-1, -1, -1]


def test_arrays_have_no_header():
    array = np.arange(1200.0).reshape(400, 3)
    for data in (array, array.tolist(), pd.DataFrame(array)):
        found = table_from_memory(data)
        assert not found.has_header
        np.testing.assert_equal(found.column("column 2").numbers(), array[:, 1])
    assert array.flags.writeable
    assert table_from_memory(np.array([2, 1, 2])).columns[0].categories()[1] == ("1", "2")
    assert "line 2: 'inf'" in table_from_memory(np.array([1, np.inf, 2])).columns[0].problem


@pytest.mark.parametrize("data", [{"a": [1], "b": [1, 2]}, [[1, 2], [3]], np.ones((2, 2, 2)), 7])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(NnsimError):
        table_from_memory(data)


def test_typed_cells_keep_empty_rows_and_columns():
    found = table_from_cells(["a", ""], [["", ""], ["1", ""]])
    assert (len(found), [column.name for column in found.columns]) == (2, ["a", "column 2"])
    assert len(table_from_cells(["a"], []).columns[0].numbers()) == 0
    with pytest.raises(NnsimError, match="Row 1 has 1 cells"):
        table_from_cells(["a", "b"], [["1"]])
