import csv
import io
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnsim.data import readers, table
from nnsim.data.readers import bulk, delimited, read_table, table_from_text
from nnsim.data.readers.records import Records
from nnsim.data.table import Reading
from nnsim.errors import Cancelled, NnsimError
from nnsim.progress import silent

PLAIN = "city,temp,sales\nZürich,20.5,1234.5\nParis,-3.25,300\nMálaga,7,12\n"
HEADER, BODY = PLAIN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, names=(), on_progress=silent, **choices):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(**choices), on_progress, names=names)

    return read


@pytest.fixture(params=["row by row", "in bulk"])
def both_roads(request, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(delimited, "SAMPLE_ROWS", 0)


def names_of(found):
    return [column.name for column in found.columns]


def cells_of(found):
    return [[column.cell(row) for column in found.columns] for row in range(len(found))]


SAME = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "runs of spaces": "  " + PLAIN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and a tab": PLAIN.replace(",", "\t", 1).replace(",", " "),
    "a commented header": "# " + PLAIN.replace(",", " "),
    "a space after each comma": PLAIN.replace(",", ", "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": PLAIN.replace("20.5", '"20,5"')
    .replace("1234.5", '"1.234,5"')
    .replace("-3.25", '"-3,25"'),
    "all quoted": '"' + PLAIN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no final newline": PLAIN.strip(),
    "empty rows": "\n" + PLAIN.replace("\n", "\n \n,,\n"),
    "empty columns": "," + PLAIN.replace(",", ",,").replace("\n", "\n,"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
}
WITH_EXTRAS = {
    "a title": "Sales, 2024\n\n" + PLAIN,
    "a padded title": "Sales,,\n,,\n" + PLAIN,
    "export details": "By,Ann,Sales\nRows,3,3\n\n" + PLAIN,
    "a long notice": "No warranty\n" * 12 + PLAIN,
    "group names": "Where,Measured,Counted\n" + PLAIN,
    "a hint for Excel": "sep=;\n" + PLAIN.replace(",", ";"),
    "units": f"{HEADER}\n,°C,EUR\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-\n{BODY}",
    "totals": PLAIN + "Total,24.25,1546.5\n",
    "a footnote": PLAIN + "\nSource: the shop\n",
}


@pytest.mark.usefixtures("both_roads")
@pytest.mark.parametrize("form", SAME | WITH_EXTRAS)
def test_one_table_saved_in_many_ways(read, form):
    found = read((SAME | WITH_EXTRAS)[form])
    assert names_of(found) == ["city", "temp", "sales"]
    assert found.column("city").categories()[1] == ("Zürich", "Paris", "Málaga")
    assert found.column("temp").numbers().tolist() == [20.5, -3.25, 7]
    assert found.fingerprint == table_from_text(PLAIN).fingerprint
    assert len(found.skipped) == (form in WITH_EXTRAS)
    again = read((SAME | WITH_EXTRAS)[form], **dict(found.understood))
    assert again.fingerprint == found.fingerprint


@pytest.mark.parametrize(
    ("last", "totals", "rows"),
    [
        ("Total,4,55", None, 4),  # a company
        ("Total,6,70", None, 3),
        ("Total,6.02,1", None, 3),
        ("Total,9,23.33", None, 3),
        ("Total,,70.5", None, 3),
        ("Grand total,4,70", None, 3),
        ("Total,6,70", False, 4),
        ("All of them,4,70", True, 3),
    ],
)
def test_a_row_called_total_is_left_out_only_if_it_sums_up(read, last, totals, rows):
    found = read(f"firm,size,staff\nBP,1,10\nEni,2,20\nShell,3,40\n{last}", totals=totals)
    assert (len(found), len(found.skipped)) == (rows, 4 - rows)


@pytest.mark.usefixtures("both_roads")
def test_a_row_is_numbered_as_a_spreadsheet_shows_it(read):
    found = read('text,x\n"two\nlines",1\n\nplain,2\n')
    assert [(found.line(row), found.sheet_row(row)) for row in (0, 1)] == [(2, 2), (5, 4)]


@pytest.mark.parametrize(("cell", "doubted"), [("where is my order {}x", False), ("ord{}", True)])
def test_a_word_above_sentences_is_surely_a_name(cell, doubted):
    rows = [f"{cell.format(i)},tag{i}" for i in range(9)]
    assert bool(table_from_text("\n".join(["message,tags", *rows])).doubts) == doubted


def test_another_cell_or_name_is_another_fingerprint():
    texts = [PLAIN, *(PLAIN.replace(old, "8") for old in ("7", "Paris", "city"))]
    assert len({table_from_text(text).fingerprint for text in texts}) == 4


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 3),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0", ["column 1", "column 2", "column 3"], 4),
        ("1,2\n3,4\n5,6\n9,12", ["column 1", "column 2"], 4),
        ("ham\tHi\nspam\tWin\nham\tBye", ["column 1", "column 2"], 3),
        ("A fine film.\tgood\nDull.\t0\nGreat.\t1\nBad.\t0", ["column 1", "column 2"], 4),
        ("colour,size\nred,big\nblue,big", ["colour", "size"], 2),
        ("size,size,\n1,2,3", ["size", "size (2)", "column 3"], 1),
        (",price\n0,1.5\n1,2.5", ["column 1", "price"], 2),
        ("0,1,2\n.5,.2,.1\n.3,.2,.1", ["0", "1", "2"], 2),
        ("land,2019,2020\nx,1,2\ny,3,4", ["land", "2019", "2020"], 2),
        ("x,y,target\n1,2,\n3,4,", ["x", "y", "target"], 2),
        ("name,age\nAl,unknown\nBo,3\nCy,4\nDi,5", ["name", "age"], 4),
        ("firm,land,size\nBP,UK,3\nEni,IT,2\nTotal,FR,4", ["firm", "land", "size"], 3),
        ("a,b\n1,1\n2,1\n3,1\n4,1\n5,1\n,5", ["a", "b"], 5),
        ("temp\n20,5\n\n3,25\n", ["temp"], 2),
        ("city\nNew York\nSan Diego", ["city"], 2),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00", ["when"], 2),
        ("text\nHello, world\nfine day\nYes, sir, no\nok then", ["text"], 4),
        ('"a;b",1\n"c;d",2', ["column 1", "column 2"], 2),
    ],
)
def test_header_and_rows_are_found(text, names, rows):
    found = table_from_text(text)
    assert (names_of(found), len(found)) == (names, rows)
    assert found.has_header == (found.understood.header_row != 0)


@pytest.mark.parametrize(
    ("text", "names", "cells"),
    [
        ("Y,X\nbig,red", ["x", "y"], [["big", "red"]]),
        ("red,big", ["x", "y"], [["red", "big"]]),
        ("1,,3,4", ["column 1", "column 2", "column 3"], [["1", "", "3", "4"]]),
        ("x,y\n?,", ["x", "y"], [["?", ""]]),
        ("x;y\n1,5;2", ["x", "y"], [["1,5", "2"]]),
        ("text\nHi, you", ["text"], [["Hi, you"]]),
        ("Good, really\nBad, sadly", ["text"], [["Good, really"], ["Bad, sadly"]]),
    ],
)
def test_expected_names_help_with_a_short_file(read, text, names, cells):
    assert cells_of(read(text, names)) == cells


def test_each_guess_can_be_overridden(read):
    assert len(read(PLAIN, header_row=0)) == 4
    assert names_of(read(PLAIN, header_row=2)) == ["Zürich", "20.5", "1234.5"]
    assert names_of(read(PLAIN, separator="none")) == [HEADER]
    assert cells_of(read("a,b\n1,Москва".encode("cp1251"), encoding="cp1251")) == [["1", "Москва"]]
    with pytest.raises(NnsimError, match="not utf-8 text"):
        read(PLAIN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(NnsimError, match="Line 9 is empty"):
        read(PLAIN, header_row=9)


def test_an_unsettled_decimal_mark_is_a_doubt(read):
    guessed, chosen = read("a\tb\n1,234\t2"), read("a\tb\n1,234\t2", decimal="comma")
    assert guessed.column("a").numbers()[0] == 1234
    assert "'1,234' was read as 1234" in guessed.doubts[0]
    assert (chosen.column("a").numbers()[0], chosen.doubts) == (1.234, ())


@pytest.mark.usefixtures("both_roads")
@pytest.mark.parametrize(
    ("separator", "texts"),
    [
        ("\t", ['"It opens', "plain", 'said "no', '"Again']),
        ("\t", ['"It opens', "plain", 'it closes"', "end"]),
        ("\t", ['"Happy day" she said', '"Whole"', "plain", "end"]),
        (",", ['5" nail', "screw", '3" pin', "end"]),
        (",", ['"never closed', "screw", "pin", "end"]),
    ],
)
def test_stray_quotes_are_text(separator, texts):
    rows = [[text, str(i % 2)] for i, text in enumerate(texts)]
    text = "\n".join(map(separator.join, [["text", "label"], *rows]))
    assert cells_of(table_from_text(text)) == rows


@pytest.mark.usefixtures("both_roads")
def test_lines_count_breaks_in_cells_and_empty_lines():
    found = table_from_text('a,b\n"x\ny\x85z",1\n\n"p ""q"", r",2\n')
    assert cells_of(found) == [["x\ny\x85z", "1"], ['p "q", r', "2"]]
    assert [found.line(0), found.line(1)] == [2, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "image/png"),
        (b"PK\x03\x04" + bytes(40), "not a workbook"),
        (random.Random(0).randbytes(3000), "binary"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("a,b\n1,2,3\n4,5,6", "Line 2 has 3 fields, but the header on line 1 has 2"),
        ("a,b\nx,y,z\np,q,r\nx,q,z", "Line 2 has 3 fields"),
        ("a,b,c\n1,2,3\n\n4,5\n6,7,8", "Line 4 has 2 fields"),
        ("a,b,c\n1,2,3\n4,5,6\n7", "Line 4 has 1 field,"),
        ("1 2 3\n4 5 6\n7 8\n1 2 3", "Line 3 has 2 fields, but other rows have 3"),
        ("a,b,\n1,x,\n2,y, z,\n3,x,", "Line 3 has 4 fields"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(NnsimError, match=f"data.csv.*{message}"):
        read(content)


def test_a_folder_or_a_missing_file_is_refused(tmp_path):
    with pytest.raises(NnsimError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(NnsimError, match="No such file"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("module", "limit"),
    [(table, "MAX_ROWS"), (table, "MAX_COLUMNS"), (table, "MAX_CELLS"), (readers, "MAX_BYTES")],
)
def test_limits(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(NnsimError, match="limit"):
        read(PLAIN)


def test_a_large_file_in_blocks(read, monkeypatch):
    monkeypatch.setattr(bulk, "BLOCK_BYTES", 20_000)
    rows = [[f"{i / 4:.2f}", str(i), f"{i % 7:03}", "ab"[i % 2], f"n{i}"] for i in range(5000)]
    rows[4001][1], rows[4002][0] = "oops", "NA"
    text = "x,y,code,kind,name\n" + "\n".join(map(",".join, rows))
    fractions = []
    found = read(text, on_progress=lambda doing, fraction: fractions.append(fraction))
    assert cells_of(found) == rows
    assert [c.type for c in found.columns] == ["number", "number", "category", "category", "text"]
    assert np.flatnonzero(np.isnan(found.column("x").numbers())).tolist() == [4002]
    assert "line 4003: 'oops'" in found.column("y").problem
    assert len({fraction for fraction in fractions if 0.2 < fraction < 1}) > 5

    def cancel(doing, fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(text, on_progress=cancel)


def test_cells_are_counted_across_blocks(monkeypatch):
    monkeypatch.setattr("nnsim.data.readers.records._BLOCK", 128)
    widths = [random.Random(seed).randint(1, 90) for seed in range(200)]
    for separator, mark in (("comma", ","), ("spaces", " \t ")):
        text = "\n".join(mark.join("7" * width) for width in widths)
        assert Records(text.encode(), separator, silent).widths.tolist() == widths


@given(
    rows=st.lists(
        st.tuples(
            st.floats(-1e9, 1e9).map(lambda value: round(value, 2) + 0.0),
            st.text("ab é,;|\t\"'\n", max_size=8).map("w{}z".format),
            st.integers(-999, 999),
        ),
        min_size=1,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t| "),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(".,"),
    threshold=st.sampled_from([0, 1000]),
)
def test_any_table_reads_back(rows, separator, quoting, newline, mark, threshold):
    file = io.StringIO()
    # Between spaces, a tab in a cell must be quoted too.
    quoting = csv.QUOTE_ALL if separator == " " else quoting
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerow(["size", "words", "count"])
    writer.writerows([repr(x).replace(".", mark), words, n] for x, words, n in rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "SAMPLE_ROWS", threshold)
        size, words, count = table_from_text(file.getvalue()).columns
    texts = map(words.cell, range(len(words)))
    assert list(zip(size.numbers(), texts, count.numbers(), strict=True)) == rows


@pytest.mark.parametrize("words", ["w\nz", "w\tz", "w,z"])
def test_quoted_names_with_spaces_between_settle_the_separator(words):
    table = table_from_text('"size" "words" "count"\n' + f'"0.5" "{words}" "0"\n' * 2)
    assert [column.cell(1) for column in table.columns] == ["0.5", words, "0"]


@given(st.lists(st.sampled_from([*',;\t "\n\n1a', "2.5", "Total", "\xa0", "kg"]), max_size=40))
def test_any_text_is_a_table_or_a_message(pieces):
    try:
        found = table_from_text("".join(pieces))
    except NnsimError as error:
        assert str(error).endswith(".")
    else:
        assert found.columns
        assert all(len(column.categories()[0]) == len(found) > 0 for column in found.columns)


def test_small_tables_need_no_pandas():
    code = (
        "import sys; from nnsim.data.readers import *; "
        "table_from_text('a,b\\n1,2').fingerprint; table_from_cells(['a'], [['1']]).fingerprint; "
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
