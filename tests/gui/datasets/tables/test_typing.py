import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from nnsim.data.tables.typed_table import typed_dataset

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
XOR = (("0", "0", "0"), ("0", "1", "1"), ("1", "0", "1"), ("1", "1", "0"))


@pytest.fixture
def sheet(tab):
    tab.open(typed_dataset(None))
    return tab


def press(tab, key, held=Qt.KeyboardModifier.NoModifier):
    tab.qtbot.keyClick(QApplication.focusWidget(), key, held)


def type_in(tab, text):
    for letter in text:
        press(tab, {"\t": Key.Key_Tab, "\n": Key.Key_Return}.get(letter, letter))


@pytest.mark.parametrize("end", ["\n", "\t"])
def test_xor_is_typed_without_a_pause(sheet, end):
    assert "Type one example" in sheet.notices
    type_in(sheet, "".join("\t".join(row) + end for row in XOR))
    assert sheet.dataset.typed.rows == XOR
    assert sheet.panel.grid.hasFocus()
    assert sheet.document.undo_stack.count() == 12
    assert sheet.panel.target.task.text() == "classification, 2 classes"
    assert "every row is used for training" in sheet.notices


def test_an_unfinished_table_says_what_to_do_next(sheet):
    type_in(sheet, "0\t0\t0\n")
    (notice,) = sheet.panel.notice_board.notices
    assert (notice.level, notice.text[:10]) == ("info", "Keep going")
    assert [column.role for column in sheet.dataset.columns] == ["input", "input", "target"]


def test_a_half_typed_cell_outlasts_the_loading_after_an_undo(sheet):
    type_in(sheet, "1\t2\t")
    sheet.document.undo_stack.undo()
    type_in(sheet, "34")
    sheet.settle()
    type_in(sheet, "5\n")
    assert sheet.dataset.typed.rows == (("1", "", "345"),)


def test_escape_gives_up_a_cell(sheet):
    type_in(sheet, "7")
    press(sheet, Key.Key_Escape)
    assert sheet.dataset.typed.rows == ()


def test_tab_leaves_the_table_at_its_end(sheet):
    type_in(sheet, "\t\t\t")
    assert not sheet.panel.grid.hasFocus()


def test_tab_skips_a_cell_while_typing_and_otherwise_leaves_the_table(sheet):
    type_in(sheet, "1\t\t3\n4\t5\t6\n")
    assert sheet.dataset.typed.rows == (("1", "", "3"), ("4", "5", "6"))
    sheet.panel.grid.go_to(0, 0)
    type_in(sheet, "\t")
    assert not sheet.panel.grid.hasFocus()


def test_pasting_brings_names_and_then_grows_the_table(sheet):
    QApplication.clipboard().setText("size\tprice\n1\t10\n2\t25\n")
    press(sheet, Key.Key_V, CONTROL)
    assert sheet.dataset.typed.names == ("size", "price")
    sheet.panel.grid.go_to(1, 1)
    QApplication.clipboard().setText("20\ta\n30\tb")
    press(sheet, Key.Key_V, CONTROL)
    assert sheet.dataset.typed.rows == (("1", "10", ""), ("2", "20", "a"), ("", "30", "b"))
    assert sheet.document.undo_stack.count() == 2


def test_a_block_is_cut(sheet):
    type_in(sheet, "1\t2\t3\n")
    press(sheet, Key.Key_Up)
    press(sheet, Key.Key_Right, SHIFT)
    press(sheet, Key.Key_X, CONTROL)
    assert QApplication.clipboard().text() == "1\t2"
    assert sheet.dataset.typed.rows == (("", "", "3"),)


def test_rows_and_columns_are_added_renamed_and_removed_by_keyboard(sheet):
    type_in(sheet, "1\t2\t3\n4\t5\t6\n")
    press(sheet, Key.Key_I, CONTROL | SHIFT)
    assert sheet.dataset.typed.names == ("x1", "x2", "x3", "y")
    press(sheet, Key.Key_F2, SHIFT)
    type_in(sheet, "bias\n9\t")
    assert sheet.dataset.typed.names == ("x1", "x2", "bias", "y")
    press(sheet, Key.Key_Delete, CONTROL | SHIFT)
    press(sheet, Key.Key_Down)
    press(sheet, Key.Key_Delete, CONTROL)
    press(sheet, Key.Key_Up)
    press(sheet, Key.Key_I, CONTROL)
    assert sheet.dataset.typed.rows == (("", "", ""), ("1", "2", "9"))


def test_a_name_that_is_taken_is_refused_in_place(sheet):
    sheet.enter(sheet.panel.inspector.name, "y")
    assert "already" in sheet.panel.refusal.text()
    assert sheet.panel.inspector.name.text() == "x1"


def test_a_table_from_a_file_is_not_edited(tab):
    tab.open_rows("a,y", [(1, 2), (3, 5)])
    tab.panel.grid.setFocus()
    type_in(tab, "9\n")
    press(tab, Key.Key_Delete, CONTROL)
    assert tab.document.undo_stack.count() == 0
