import zipfile

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from nnsim.data.readers import table_from_memory
from nnsim.data.tables.dataset import TableDataset
from nnsim.gui.document import Loaded, load
from nnsim.progress import silent
from nnsim.project.create import new_project

HEADER = "name,weight,origin,price"
CARS = [
    (f"car {i}", 2000 + i * 37 % 900, ("eu", "us", "jp")[i % 3], i * 13 % 47 + 0.5)
    for i in range(90)
]


@pytest.fixture
def cars(tab):
    tab.open_rows(HEADER, CARS)
    return tab


def pick(tab, column):
    header = tab.panel.grid.column_header
    point = QPoint(header.sectionViewportPosition(column) + 30, 10)
    tab.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=point)
    tab.settle()


def test_a_model_alone_has_no_panel(tab):
    assert tab.view.currentWidget() is tab.view.no_data
    assert not tab.view.panels


def test_loading_shows_until_the_table_is_there(cars):
    cars.document.open(cars.document.project)
    assert cars.view.currentWidget() is cars.view.loading
    cars.settle()
    assert cars.view.currentWidget() is cars.panel


def test_a_hidden_tab_does_nothing_and_catches_up(tab):
    tab.view.hide()
    tab.open_rows(HEADER, CARS)
    assert not tab.view.panels
    tab.view.show()
    assert tab.panel.model.rowCount() == 90


def test_another_target_is_one_undo_step(cars):
    target = cars.panel.target
    assert (target.choice.currentText(), target.task.text()) == ("price", "regression")
    cars.choose(target.choice, "origin")
    assert target.task.text() == "classification, 3 classes"
    assert cars.dataset.column("price").role == "input"
    cars.document.undo_stack.undo()
    cars.settle()
    assert (target.choice.currentText(), target.task.text()) == ("price", "regression")


def test_the_role_gives_several_targets(cars):
    pick(cars, 2)
    assert "3 network inputs" in cars.panel.inspector.words.text()
    assert not cars.panel.inspector.form.fields["scaling"].isVisible()
    cars.click("Target")
    assert cars.panel.target.task.text() == "classification and regression, 2 targets"


def test_a_guess_to_ignore_has_its_reason_and_can_be_changed(cars):
    assert "like a name" in cars.panel.inspector.words.text()
    cars.click("Input")
    assert cars.panel.model.headerData(0, Qt.Orientation.Horizontal) == "name, input, category"


def test_a_range_shows_in_the_selected_row_and_can_be_shared(cars):
    pick(cars, 1)
    fields = cars.panel.inspector.form.fields
    cars.choose(fields["scaling"], "my range")
    cars.enter(fields["low"], "100")
    cars.enter(fields["high"], "5000")
    weight = cars.panel.strip.cells[0]
    assert (weight.raw, weight.numbers[0][1]) == ("2000", pytest.approx(0.388, abs=5e-4))
    cars.click("Scale all like this")
    assert cars.dataset.column("price").high == 5000
    assert cars.document.undo_stack.count() == 4


def test_the_split_shows_and_changes(cars):
    def parts():
        return [cars.panel.model.headerData(row, Qt.Orientation.Vertical) for row in range(90)]

    before = parts()
    assert sum("test" in part for part in before) == cars.panel.split.bar.counts["test"] > 0
    cars.click("New split")
    assert parts() != before
    cars.enter(cars.panel.split.form.fields["test"], "0")
    assert cars.panel.split.bar.counts["test"] == 0


@pytest.mark.parametrize(
    ("cells", "notice", "mend", "field", "value"),
    [
        (["big", *range(5, 94)], "big", 'Treat "big" as missing', "missing", ("big",)),
        ([-999, -999, *range(88)], "-999", 'Treat "-999" as missing', "missing", ("-999",)),
        ([f"0{i % 9 + 1}/02/2020" for i in range(90)], "month", "Day first", "day_first", True),
        ([car[3] * 2 for car in CARS], "away", "Ignore the column", "role", "ignored"),
    ],
)
def test_one_click_mends(tab, cells, notice, mend, field, value):
    tab.open_rows(f"odd,{HEADER}", [(cell, *car) for cell, car in zip(cells, CARS, strict=True)])
    assert notice in tab.notices
    tab.click(mend)
    assert getattr(tab.dataset.column("odd"), field) == value
    assert tab.document.prepared
    assert all(each.text.startswith("Left out") for each in tab.panel.notice_board.notices)


def test_notices_take_turns_where_room_is_short(tab):
    tab.open_rows(f"Our cars\n\n{HEADER}", CARS[:10])
    banner = tab.panel.notice_board.banners[0]
    assert "every row is used for training" in banner.text()
    tab.click("Next (1 of 3)")
    assert 'Left out "name"' in banner.text()
    tab.click("Next (2 of 3)")
    assert "Our cars" in banner.text()


def test_an_empty_cell_says_missing(tab):
    tab.open_rows(HEADER, [("car", "", "eu", 3), *CARS])
    cell = tab.panel.model.index(0, 1)
    assert cell.data() == "missing"
    assert cell.data(Qt.ItemDataRole.FontRole).italic()


def test_what_was_understood_can_be_overridden(cars):
    fields = cars.panel.reading.form.fields
    assert fields["separator"].currentText() == "comma"
    cars.enter(fields["header_row"], "0")
    assert cars.dataset.reading.model_dump(exclude_none=True) == {"header_row": 0}
    assert cars.panel.model.rowCount() == 91
    cars.document.undo_stack.undo()
    cars.settle()
    assert cars.panel.model.rowCount() == 90


def test_another_sheet_can_be_chosen(tab):
    def sheet(name, column):
        rows = [(column, "y"), *((f"{i}.5", f"{i * i}") for i in range(5))]
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        lines = (f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows)
        return f'<table:table table:name="{name}">{"".join(lines)}</table:table>'

    with zipfile.ZipFile(path := tab.path.with_suffix(".ods"), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<doc>{sheet('One', 'a')}{sheet('Two', 'b')}</doc>")
    tab.open(TableDataset(name="book", path=path))
    tab.choose(tab.panel.reading.sheet, "Sheet: Two")
    assert [column.name for column in tab.dataset.columns] == ["b", "y"]


def test_a_reading_that_fails_can_be_taken_back_in_place(cars):
    cars.choose(cars.panel.reading.form.fields["encoding"], "utf-32")
    assert "utf-32" in cars.view.unreadable.text.text()
    cars.panel.remedy.toggle.click()
    cars.click("Guess all again")
    assert cars.view.currentWidget() is cars.panel


@pytest.mark.parametrize("button", ["Try again", "Find the file…"])
def test_a_file_that_went_away(cars, monkeypatch, button):
    moved = cars.path.rename(cars.path.with_name("moved.csv"))
    cars.document.open(cars.document.project)
    cars.settle()
    assert "data.csv" in cars.view.unreadable.text.text()
    if button == "Try again":
        moved.rename(cars.path)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    cars.click(button)
    assert cars.view.currentWidget() is cars.panel
    assert cars.dataset.path.exists()


def test_a_file_whose_columns_changed_still_shows(cars):
    cars.path.write_text(cars.path.read_text().replace("price", "cost"))
    cars.document.open(cars.document.project)
    cars.settle()
    assert '"price" is no longer' in cars.notices
    cars.choose(cars.panel.target.choice, "cost")
    assert cars.document.prepared


@pytest.mark.parametrize("shape", [(200_000, 3), (100, 1000)])
def test_only_the_cells_in_sight_are_looked_at(tab, monkeypatch, shape):
    table = table_from_memory(np.random.default_rng(0).random(shape))
    dataset = TableDataset(name="big")
    loaded = load(dataset, silent, Loaded(dataset, table), guess=True)
    looked_at = set()
    column = type(table.columns[0])
    monkeypatch.setattr(column, "cell", lambda self, row: looked_at.add((self, row)) or "1")
    tab.document.open(new_project(loaded.dataset, loaded.prepared), loaded=loaded)
    pick(tab, 1)
    tab.view.grab()
    tab.settle()
    assert sum(tab.panel.summaries.of(tab.panel.model.shown, 1).bars) == shape[0]
    assert 0 < len(looked_at) < 1500
