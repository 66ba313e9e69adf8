"""Any table, written in any dialect, reads back equal and is saved again as it came."""

import csv
import io
import random
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from nnsim.data.columns import dates
from nnsim.data.readers import delimited, read_table
from nnsim.data.writing import Sheet

LABELS = ["Köln", "São Paulo", "None", 'a "big" one', "x, y; z", "two\nlines", "café|bar", "it's"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
EPOCH = date(1970, 1, 1)


def made_up(rng, mark):
    """By name: each column's type, cells and values. The first cells settle mark and order."""
    count, form = rng.randint(3, 40), rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"])
    sizes = [-20.5] + [rng.choice([round(rng.uniform(-1e5, 1e5), 2), None]) for _ in range(count)]
    days = [date(2004, 3, 25)] + [EPOCH + timedelta(rng.randrange(30_000)) for _ in range(count)]
    codes = ["007"] + [f"{rng.randrange(999):03}" for _ in range(count)]
    labels = [rng.choice(LABELS) for _ in sizes]
    counts = [rng.randint(-99, 999) for _ in sizes]
    blank = rng.choice(["?", "NA", "#N/A", "NaN"])
    spelt = [blank if size is None else repr(size).replace(".", mark) for size in sizes]
    columns = {
        "Größe": ("number", spelt, sizes),
        "count": ("number", list(map(str, counts)), counts),
        "sold": ("date", [day.strftime(form) for day in days], [(d - EPOCH).days for d in days]),
        "code": ("words", codes, codes),
        "place name": ("words", labels, labels),
    }
    names = ["Größe", *rng.sample(list(columns)[1:], rng.randint(1, 4))]
    return {name: columns[name] for name in rng.sample(names, len(names))}


def check(table, columns):
    assert [column.name for column in table.columns] == list(columns)
    for column, (kind, _, values) in zip(table.columns, columns.values(), strict=True):
        if kind == "words":
            assert column.type in ("category", "text")
            assert list(map(column.cell, range(len(table)))) == values
        else:
            assert column.type == kind
            found = column.numbers() if kind == "number" else column.days()
            np.testing.assert_array_equal(found, np.array(values, float))


@pytest.mark.parametrize("seed", range(4))
def test_any_table_in_any_dialect(seed, tmp_path, monkeypatch, tables=50):
    rng, source, out = random.Random(seed), tmp_path / "in.csv", tmp_path / "out.csv"
    for _ in range(tables):
        gap, mark, end = rng.choice(",;\t| "), rng.choice(".,"), rng.choice(["\n", "\r\n", "\r"])
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        columns, encoding = made_up(rng, mark), rng.choice(ENCODINGS)
        rows = [list(columns), *zip(*(cells for _, cells, _ in columns.values()), strict=True)]
        file = io.StringIO()
        csv.writer(file, delimiter=gap, quoting=quoting).writerows(rows)
        source.write_bytes(file.getvalue().replace("\r\n", end).encode(encoding))
        monkeypatch.setattr(delimited, "SAMPLE_ROWS", rng.choice([0, 1000]))
        check(table := read_table(source), columns)
        Sheet(table).save(out)
        check(read_table(out), columns)
        if gap != " " and quoting == csv.QUOTE_MINIMAL:
            assert out.read_bytes() == source.read_bytes()
    Sheet(table).save(book := tmp_path / "out.xlsx")
    check(read_table(book), columns)


@pytest.mark.parametrize("day_first", [True, False])
def test_dates_parsed_at_once_equal_those_parsed_alone(day_first):
    rng = random.Random(0)
    for form in ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"):
        moments = (datetime(1900, 1, 1) + timedelta(rng.uniform(0, 7e4)) for _ in range(300))
        cells = [moment.strftime(form) for moment in moments]
        cells += [cell.replace("1", "3") for cell in cells] + ["", "soon", "2024-02-30", "２０２４"]
        at_once = dates.parse_alike(cells, day_first)
        alone = np.array([dates.parse_date(cell, day_first) for cell in cells], float)
        np.testing.assert_array_equal(at_once, alone * np.nan if "%p" in form else alone)
