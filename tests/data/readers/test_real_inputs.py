"""Files as people bring them, from the path to the report and the answer."""

from pathlib import Path

import pytest
import xlsxwriter

from nnsim.data.readers import bulk, read_table, table_from_text
from nnsim.data.table import Reading, label_key
from nnsim.errors import Cancelled, NnsimError
from nnsim.project.create import Options, dataset_at, load_data

TEXTS = [
    f"{label}\tThe {thing} was {word} and we said so, as we always do."
    for thing in ("food", "room", "view", "staff", "bed", "bar", "pool", "lift")
    for label, word in (("good", "fine"), ("bad", "awful"), ("good", "nice"), ("bad", "poor"))
]


@pytest.fixture
def report(tmp_path):
    def report(text, name="data.txt"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        dataset, raw = load_data(dataset_at(path, None), Options(), guess_kind=True)
        return dataset.describe(raw)

    return report


@pytest.mark.parametrize("other", ["ｉｔ＇ｓ　１", "it’s 1", "it's\u200b 1"])
def test_lookalike_labels_are_one(other):
    assert label_key(other) == label_key("It's 1")
    assert label_key("m²") != label_key("m2")


@pytest.mark.parametrize(
    "lines",
    [
        ["Reviews\t", *TEXTS],
        ["Reviews", *TEXTS],
        ["label\ttext", *TEXTS],
        [TEXTS[0] + "\tRemarks", *(line + "\tchecked" for line in TEXTS[1:])],
        [TEXTS[0].replace("good", "ｇｏｏｄ"), *TEXTS[1:]],
    ],
)
def test_labelled_lines_with_something_added(report, lines):
    found = report("\n".join(lines))
    assert (found["kind"], found["classes"]) == ("text", {"bad": 16, "good": 16})


def test_a_series_with_a_spreadsheets_serial_dates(report):
    found = report(
        "Details,Values\nday,sales\n" + "".join(f"{45000 + i},{i % 9}.5\n" for i in range(40))
    )
    assert found["kind"] == "series"
    assert [(c["name"], c["type"]) for c in found["columns"]] == [
        ("day", "date"),
        ("sales", "number"),
    ]


def test_the_newest_row_first_is_put_in_time_order(tmp_path):
    rows = (f"2021-03-{day:02},{day}.5\n" for day in range(30, 0, -1))
    (path := tmp_path / "a.csv").write_text("day,sales\n" + "".join(rows))
    dataset, raw = load_data(dataset_at(path, None), Options(), guess_kind=True)
    assert dataset.prepare(raw).raw.values[:, 0].tolist() == [day + 0.5 for day in range(1, 31)]


def test_a_notice_above_words_is_skipped(report):
    words = "cat\tk@t\nship\tS-Ip\nplant\tpl@nt\ndog\tdcg\nbridge\tbrI-J-\n"
    found = report("Free for use in class.\nAsk before copying.\n\n" + words, "words.data")
    assert (found["kind"], found["examples"]) == ("letters", 5)
    assert "notice" in found["skipped"][0]


def test_punctuation_alone(report):
    with pytest.raises(NnsimError, match="no words or numbers"):
        report("!!! ... ???")


def test_a_first_row_like_the_others_is_a_doubt_with_a_way_out():
    text = "cat,Katze\ndog,Hund\ncow,Kuh\nhen,Huhn"
    (doubt,) = table_from_text(text).doubts
    assert doubt.startswith("Line 1 was taken for the column names")
    assert len(table_from_text(text, *doubt.choices.values())) == 4
    assert not table_from_text("pet,size\ncat,small\ndog,big\ncat,big\ndog,big\ncat,big").doubts


@pytest.mark.parametrize("gap", [",", " ", ", "])
@pytest.mark.parametrize("code", ["00123", '"00123"', "1234567890123456789"])
def test_one_code_in_a_large_file_is_found(gap, code):
    rows = [f"{i}.5{gap}{i + 10000}{gap}{i}" for i in range(5000)]
    rows[1234] = f"0.5{gap}{code}{gap}0"
    table = table_from_text("\n".join([gap.join("abc"), *rows]))
    assert [column.type for column in table.columns] == ["number", "text", "number"]
    assert table.column("b").cell(1234) == code.strip('"')


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Größe"),
        ("cp1252", "naïve"),
        ("cp1251", "Москва"),
        ("cp1250", "Příliš žluťoučký"),
    ],
)
def test_code_pages_are_told_apart(tmp_path, encoding, words):
    (path := tmp_path / "a.csv").write_bytes(("name;n\n" + f"{words};1\n" * 20).encode(encoding))
    assert read_table(path).column("name").cell(0) == words


@pytest.mark.parametrize(
    ("encoding", "word", "choice"),
    [
        ("cp1250", "Plzeň", "Central European"),
        ("gb18030", "北京", "Chinese"),
        ("cp932", "東京", "Japanese"),
    ],
)
def test_a_weak_guess_at_the_encoding_is_a_doubt_with_the_right_choice(
    tmp_path, encoding, word, choice
):
    rows = [f"{i},Paris,yes" for i in range(200)] + [f"200,{word},no"]
    (path := tmp_path / "a.csv").write_bytes("\n".join(["n,city,label", *rows]).encode(encoding))
    table = read_table(path)
    (doubt,) = table.doubts
    assert f"gives '{table.column('city').cell(200)}'" in doubt
    table = read_table(path, doubt.choices[choice])
    assert table.column("city").cell(200) == word and not table.doubts


def test_xls():
    table = read_table(Path(__file__).with_name("two-sheets.xls"))
    same = table_from_text("when,share,code\n2024-01-15,12%,007\n2024-01-16,-1.5,042\n")
    assert (table.sheets, table.understood.sheet) == (("Notes", "Data"), "Data")
    assert table.fingerprint == same.fingerprint


def test_numbers_kept_as_text_in_a_workbook_and_its_errors(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("C3", ["price", "472.325", "1.200", "3.000"])
        sheet.write_column("D3", ["size", 1.5, 2.125])
        sheet.write_formula("D6", "=NA()", None, "#N/A")
    table = read_table(path)
    assert (table.column("size").cell(2), table.line(2)) == ("#N/A", 6)
    (doubt,) = table.doubts
    assert list(doubt.choices.values()) == [Reading(decimal="comma")]
    price, size = read_table(path, *doubt.choices.values()).columns
    assert price.numbers().tolist() == [472325, 1200, 3000]
    assert size.numbers()[:2].tolist() == [1.5, 2.125]


def test_a_large_file_reports_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "BLOCK_BYTES", 2000)
    (path := tmp_path / "a.csv").write_text("a,b\n" + "1.5,x\n" * 20_000)
    seen = []

    def watch(doing, fraction):
        seen.append(fraction)
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, on_progress=watch)
    assert seen == sorted(seen)
    assert len(seen) > 20
    assert seen[-1] < 0.55
