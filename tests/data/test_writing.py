import io
import re
import zipfile
from datetime import date, datetime

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from nnsim.data.columns.cells import NumberCells
from nnsim.data.readers import read_table, table_from_cells, table_from_text
from nnsim.data.writing import Sheet, write_understood
from nnsim.errors import NnsimError


def written(table, extra=None, rows=None, clean=False):
    file = io.StringIO()
    if clean:
        write_understood(table, file)
    else:
        Sheet(table, extra or {}, rows).write(file)
    return file.getvalue().splitlines()


def test_cells_stay_as_they_were():
    table = table_from_text("code;price\n00123;1,50\n00456;NA")
    assert written(table, {"prediction": ["a", "b"]}) == [
        "code,price,prediction",
        '00123,"1,50",a',
        "00456,NA,b",
    ]


def test_chosen_rows_and_a_colliding_name():
    table = table_from_text("x,prediction\n1,a\n2,b\n3,c")
    lines = written(table, {"prediction": ["z", "y"]}, rows=np.array([2, 0]))
    assert lines == ["x,prediction (2),prediction", "3,c,z", "1,a,y"]


def test_formulas_are_harmless_and_numbers_stay():
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+2", "-3.5", "+2", "-1e3", "-"]
    table = table_from_cells(["=name"], [[cell] for cell in cells])
    safe = ["'" + cell for cell in cells[:6]] + cells[6:]
    assert written(table, {"-x": cells}) == ["'=name,'-x", *(f"{cell},{cell}" for cell in safe)]


@pytest.mark.parametrize("cell", ["+", "++", "+/-", "=", "@", "->", "@ann", "-5 °C", "+44 20 7946"])
def test_what_no_spreadsheet_would_run_is_written_as_it_is(cell):
    assert written(table_from_cells(["x"], [["1"]]), {"y": [cell]})[1] == f"1,{cell}"


@pytest.mark.parametrize("cell", ["-2+3+cmd|' /C calc'!A0", "+1-555-0100", "-2 +A1", "= A1", "=π"])
def test_what_a_spreadsheet_would_run_is_escaped(cell):
    assert written(table_from_cells(["x"], [["1"]]), {"y": [cell]})[1] == f"1,'{cell}"


def test_clean_is_the_table_as_understood():
    text = "day;share;ok\n25.03.2004;12%;Yes\n26.03.2004 06:30;1 234,5;yes \n;?;Yes\n?;2;NA"
    assert written(table_from_text(text), clean=True) == [
        "day,share,ok",
        "2004-03-25,0.12,Yes",
        "2004-03-26 06:30:00,1234.5,Yes",
        ",,Yes",
        ",2,",
    ]


def test_clean_has_numbers_without_their_unit():
    assert written(table_from_text("x,y\n1.5 km,a\n200 m,b\n3 km,c"), clean=True)[1:] == [
        "1.5,a",
        "0.2,b",
        "3,c",
    ]


def test_clean_leaves_a_column_with_a_problem_as_it_was():
    assert written(table_from_text("x\n1.0\n2\nlots\n4"), clean=True)[1:4] == ["1.0", "2", "lots"]


def sheet_rows(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("gap", "mark", "end"), [(";", ",", "\r\n"), ("\t", ".", "\n")])
def test_answers_are_saved_in_the_dialect_that_came_in(tmp_path, encoding, gap, mark, end):
    def saved(*rows):
        return "".join(gap.join(row) + end for row in rows).replace("~", mark).encode(encoding)

    own = [["code", "Größe"], ["00123", "-1~50"], ["1234567890123456789", "2~25"]]
    (source := tmp_path / "in.csv").write_bytes(saved(*own))
    added = {"version": ["1.2", "é"], "prediction": NumberCells(["-0.5", ""])}
    assert Sheet(read_table(source), added).save(out := tmp_path / "out.csv") == ""
    more = [list(added), ["1.2", "-0~5"], ["é", ""]]
    assert out.read_bytes() == saved(*(a + b for a, b in zip(own, more, strict=True)))


def test_an_answer_that_the_encoding_cannot_hold_is_not_lost(tmp_path):
    (source := tmp_path / "in.csv").write_bytes(
        ("city;n\r\n" + "Köln;1\r\n" * 3000).encode("cp1252")
    )
    added = {"prediction": ["no"] * 2999 + ["да"]}
    remark = Sheet(read_table(source), added).save(out := tmp_path / "out.csv")
    assert remark == 'It is in UTF-8, because cp1252 has no "д".'
    lines = "city;n;prediction\r\n" + "Köln;1;no\r\n" * 2999 + "Köln;1;да\r\n"
    assert out.read_bytes() == lines.encode("utf-8-sig")


def test_a_workbook_has_real_numbers_and_dates_but_keeps_codes(tmp_path):
    table = table_from_text(
        "code;card;day;share;either\n"
        "00123;1234567890123456789;25.03.2004;12%;01/02/2024\n"
        "456;1234567890123456780;2004-03-26 06:30;-1.234,50;03/04/2024\n"
    )
    added = {"class": ["1", "007"], "prediction": NumberCells(["-0.5", ""])}
    Sheet(table, added).save(out := tmp_path / "out.xlsx")
    first, second = date(2004, 3, 25), datetime(2004, 3, 26, 6, 30)
    assert sheet_rows(out)[1:] == [
        ["00123", "1234567890123456789", first, 0.12, "01/02/2024", 1, -0.5],
        ["456", "1234567890123456780", second, -1234.5, "03/04/2024", "007", ""],
    ]


def test_a_workbook_holds_no_formula_link_or_markup(tmp_path):
    cells = ["=1+1", "{=A1}", "+A1", "@SUM(A1)", "http://example.org", "<r><t>a</t></r>"]
    table = table_from_cells(["=name"], [[cell] for cell in cells])
    Sheet(table, {"=": cells}).save(out := tmp_path / "out.xlsx")
    assert sheet_rows(out) == [["=name", "="], *([cell, cell] for cell in cells)]
    with zipfile.ZipFile(out) as book:
        content = book.read("xl/worksheets/sheet1.xml")
    assert b"</f>" not in content
    assert b"hyperlink" not in content


@pytest.mark.parametrize(("name", "words"), [("a.xlsx", "32,767 letters"), ("a.ods", "Name it")])
def test_what_cannot_be_saved_whole_is_refused(tmp_path, name, words):
    (out := tmp_path / name).write_text("before")
    with pytest.raises(NnsimError, match=words):
        Sheet(table_from_cells(["text"], [["word " * 7000]])).save(out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize(("width", "corner"), [(3, "A2"), (40, "AJ2")])
def test_a_workbook_opens_with_the_answers_in_view_and_marked(tmp_path, width, corner):
    names = [f"column {place:03}" for place in range(width)]
    table = table_from_cells(names, [["1"] * width] * 2)
    Sheet(table, {"prediction": ["a", "b"], "confidence": ["1", "1"]}).save(tmp_path / "out.xlsx")
    assert sheet_rows(tmp_path / "out.xlsx")[0] == [*names, "prediction", "confidence"]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        content = book.read("xl/worksheets/sheet1.xml").decode()
    assert f'ySplit="1" topLeftCell="{corner}"' in content
    *given, first, second = re.findall(r'<c r="[A-Z]+1" s="(\d+)"', content)
    assert first == second and first not in given
