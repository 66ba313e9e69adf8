from typing import Annotated, Literal

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import QApplication

from nnsim.engine.layers.dense import Dense
from nnsim.gui.widgets.settings_form import SettingsForm
from nnsim.gui.widgets.tab_order import move_focus
from nnsim.settings import Settings, setting


class Example(Settings):
    kind: str = "untitled, so not shown"
    units: Annotated[int, setting("Units", "How many.", ge=1)] = 1
    rate: Annotated[float, setting("Rate", "How fast.", gt=0)] = 0.01
    curve: Annotated[Literal["relu"] | Literal["sigmoid"], setting("Curve", "Which.")] = "relu"
    slope: Annotated[float, setting("Slope", "How steep.", when=("curve", "sigmoid"))] = 1.0
    epochs: Annotated[int | None, setting("Epochs", "How long.", unset="auto", ge=1)] = 5
    bias: Annotated[bool, setting("Bias", "Whether.", more=True)] = True
    name: Annotated[str | None, setting("Name", "What.", more=True)] = None


class Other(Settings):
    size: Annotated[int, setting("Size", "How big.")] = 3


@pytest.fixture
def form(qtbot):
    form = SettingsForm()
    qtbot.addWidget(form)
    form.heard = []
    form.edited.connect(form.heard.append)
    form.show_settings(Example())
    with qtbot.waitActive(form):
        form.show()
    return form


def enter(qtbot, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClick(field, Qt.Key.Key_Delete)
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def visible(form):
    return [name for name, field in form.fields.items() if field.isVisible()]


def test_rows_follow_the_declaration(form):
    assert visible(form) == ["units", "rate", "curve", "epochs"]
    form.show_settings(Example(curve="sigmoid"))
    form.fold.toggle.click()
    assert visible(form) == ["units", "rate", "curve", "slope", "epochs", "bias", "name"]
    form.show_settings(Other())
    assert visible(form) == ["size"]
    assert form.fold.isHidden()
    assert form.heard == []


def test_fields_can_be_left_out(qtbot):
    form = SettingsForm(only=("units", "rate"), hide=("units",))
    qtbot.addWidget(form)
    form.show_settings(Example())
    assert list(form.fields) == ["rate"]


def test_choices_can_be_given_names(qtbot):
    form = SettingsForm(names={"relu": "ReLU"})
    qtbot.addWidget(form)
    form.show_settings(Example())
    assert form.fields["curve"].currentText() == "ReLU"


@pytest.mark.parametrize(
    ("typed", "shown"), [("1e-5", "0.00001"), ("0.00030", "0.0003"), ("20", "20"), ("1e-12",) * 2]
)
def test_rates_are_easy_to_type_and_read(qtbot, form, typed, shown):
    enter(qtbot, form.fields["rate"], typed)
    assert form.heard == [Example(rate=float(typed))]
    assert form.fields["rate"].text() == shown


def test_every_kind_of_control_edits(qtbot, form):
    enter(qtbot, form.fields["epochs"], "")
    qtbot.keyClick(form.fields["curve"], Qt.Key.Key_Down)
    form.fold.toggle.click()
    form.fields["bias"].click()
    enter(qtbot, form.fields["name"], "x")
    assert form.heard[3:] == [Example(epochs=None, curve="sigmoid", bias=False, name="x")]


@pytest.mark.parametrize("typed", ["0", "many", "", "1.5"])
def test_a_bad_entry_is_explained_in_place(qtbot, form, typed):
    enter(qtbot, form.fields["units"], typed)
    assert form.error.isVisible()
    assert form.error.text().startswith("Units cannot be")
    assert form.heard == []
    enter(qtbot, form.fields["units"], "2")
    assert form.error.isHidden()


def test_arrows_step_the_leading_digit_and_stop_at_bounds(qtbot, form):
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Up):
        qtbot.keyClick(form.fields["rate"], key)
    qtbot.keyClick(form.fields["units"], Qt.Key.Key_Down)
    assert [value.rate for value in form.heard] == [0.009, 0.01, 0.02]
    assert form.error.isHidden()


def test_the_wheel_passes_over_unfocused_controls(form):
    form.fields["units"].setFocus()
    for name in ("rate", "curve"):
        held = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        turn = (QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120))
        wheel = QWheelEvent(*turn, *held, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(form.fields[name], wheel)
    assert form.heard == []


def test_undo_reaches_the_window_once_a_value_is_entered(qtbot, form):
    undone = []
    QShortcut(QKeySequence.StandardKey.Undo, form).activated.connect(lambda: undone.append(1))
    units = form.fields["units"]
    units.setFocus()
    qtbot.keyClicks(units, "7")
    qtbot.keyClick(units, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (undone, units.text()) == ([], "1")
    enter(qtbot, units, "8")
    qtbot.keyClick(units, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert undone == [1]


def test_tab_goes_down_the_rows(qtbot, form):
    form.fold.toggle.click()
    form.fields["curve"].setFocus()
    for expected in (form.fields["epochs"], form.fold.toggle, form.fields["bias"]):
        move_focus(form, forward=True)
        assert form.focusWidget() is expected


def test_a_choice_shows_its_name_and_keeps_its_value(qtbot, form):
    form.show_settings(Dense(first_weights="zeros"))
    field = form.fields["first_weights"]
    with qtbot.waitSignal(form.edited) as edited:
        field.activated.emit(field.findText("He or Xavier"))
    assert (field.currentText(), edited.args[0].first_weights) == ("He or Xavier", "suited")
    assert field.findText("suited") == -1
