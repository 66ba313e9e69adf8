"""The settings of the selected column."""

from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnsim.data.tables.columns import ColumnSettings, Role
from nnsim.data.tables.summary import Summary, column_in_words
from nnsim.gui.datasets.tables.model import Shown
from nnsim.gui.widgets.basic import ElidedLabel, Segmented, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import hbox, vbox
from nnsim.gui.widgets.fields import TextField
from nnsim.gui.widgets.settings_form import SettingsForm

_ROLES: tuple[Role, ...] = get_args(Role)
_OF_LABELS, _OF_TARGETS = ("match_case", "keep_na"), ("empty_is_no_tags", "transform")
_OF_SCALING = ("scaling", "low", "high")
_OF_READING = ("type", "unit", "day_first", "first_year", "calendar", "separator")
_FIELDS = (*_OF_READING, *_OF_LABELS, *_OF_TARGETS, *_OF_SCALING)
_NAMES = {
    "bins": "standardise and bin",
    "standard": "standardise",
    "0..1": "0 to 1",
    "-1..1": "−1 to 1",
    "range": "my range",
}
_NAMES |= {"|": "bar", ";": "semicolon", ",": "comma", "/": "slash"}


class ColumnInspector(QWidget):
    edited = Signal(str, object)  # a column's name, and its changed fields
    renamed = Signal(str, str)
    scaling_shared = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._settings = ColumnSettings(name="")
        self._summary: Summary | None = None
        self.title = ElidedLabel(role="heading")
        self.name = TextField(None)
        self.name.setAccessibleName("Column name")
        self.role = Segmented([role.capitalize() for role in _ROLES])
        self.role.setAccessibleName("Role")
        self.role.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.role.setToolTip(plain_tooltip(ColumnSettings.model_fields["role"].description or ""))
        self.form = SettingsForm(only=_FIELDS, names=_NAMES)
        self.words = label(role="muted", wrap=True)
        self.share = button("Scale all like this")
        self.share.setToolTip(plain_tooltip("Give every number and date column this scaling."))
        self.restore = button("Not missing")
        self.restore.setToolTip(plain_tooltip("Stop treating these values as missing."))

        buttons = hbox(self.share, self.restore)
        vbox(
            self.title,
            self.name,
            self.role,
            self.form,
            self.words,
            buttons,
            on=self,
            spacing=6,
            margins=0,
        )

        self.name.entered.connect(self._rename)
        self.role.chosen.connect(self._choose_role)
        self.form.edited.connect(self._change)
        self.share.clicked.connect(lambda: self.scaling_shared.emit(self._settings.name))
        self.restore.clicked.connect(lambda: self.edited.emit(self._settings.name, {"missing": ()}))

    def show_column(self, shown: Shown, index: int, summary: Summary | None) -> None:
        settings = shown.dataset.columns[index]
        if settings.name != self._settings.name:
            self.name.show_value(settings.name)
        self._settings, self._summary = settings, summary
        self.title.setText(settings.name)
        self.title.setVisible(not shown.editable)
        self.name.setVisible(shown.editable)
        self.role.set_index(_ROLES.index(settings.role))
        scaled = settings.is_numeric and settings.role != "ignored"
        column, used = shown.table.columns[index], settings.role != "ignored"
        labelled = used and settings.type in ("category", "tags") and column.type != "number"
        self.form.leave_out(
            _OF_SCALING * (not scaled)
            + _OF_LABELS * (not labelled)
            + _OF_TARGETS * (settings.role != "target")
            + ("unit",) * (not settings.unit and column.type == "number")
            + ("first_year",) * (not column.has_short_years)
            + ("calendar",) * (settings.role != "input")
        )
        self.form.show_settings(settings)
        self.words.setText(column_in_words(settings, summary, shown.prepared))
        self.words.setVisible(bool(self.words.text()))
        self.share.setVisible(scaled and shown.dataset.scaled_like(settings.name) != shown.dataset)
        self.restore.setVisible(bool(settings.missing))

    def start_renaming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _rename(self, name: str) -> None:
        old = self._settings.name
        self.name.show_value(old)  # the new one is shown only if it is accepted
        if name != old:
            self.renamed.emit(old, name)

    def _choose_role(self, index: int) -> None:
        if _ROLES[index] != self._settings.role:
            self.edited.emit(self._settings.name, {"role": _ROLES[index]})

    def _change(self, after: ColumnSettings) -> None:
        before = self._settings
        fields = {name: value for name, value in after if value != getattr(before, name)}
        ends = self._summary.ends if self._summary else None
        unset = (after.low, after.high) == (0, 1)
        if fields.get("scaling") == "range" and unset and ends and ends[0] < ends[1]:
            fields |= {"low": ends[0], "high": ends[1]}
        self.edited.emit(before.name, fields)
