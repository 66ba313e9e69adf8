"""The form for any `Settings`, made from its declaration."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, cast

from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from nnsim.errors import NnsimError
from nnsim.gui.widgets.basic import Fold, label, plain_tooltip
from nnsim.gui.widgets.boxes import vbox
from nnsim.gui.widgets.fields import Field, NumberField, field_for
from nnsim.settings import Settings

_LONG_TITLE = 108  # pixels; a longer one wraps, to leave the controls their room


class SettingsForm(QWidget):
    """A row for each titled field: all of them, or `only` some, less those in `hide`.

    `edited` carries the new, validated value. `fields` has the controls by field name.
    `names` gives the words for choices that are not to be shown as they are spelt.
    """

    edited = Signal(object)

    def __init__(
        self,
        only: Collection[str] | None = None,
        hide: Collection[str] = (),
        *,
        names: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self._only = only
        self._hidden = hide
        self._left_out: Collection[str] = ()
        self._names = names or {}
        self._settings: Settings | None = None
        self.fields: dict[str, Field] = {}
        self.error = label(role="error", wrap=True)
        self._common, self._more = _rows(), _rows()
        self.fold = Fold(_holder(self._more))
        parts = _holder(self._common), self.fold, self.error
        self._column = vbox(*parts, on=self, margins=0, spacing=6)
        self._column.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.fold.hide()
        self.error.hide()

    def show_settings(self, settings: Settings) -> None:
        """Show a value without emitting `edited`. The same value again leaves typing alone."""
        if settings == self._settings:
            return
        if type(settings) is not type(self._settings):
            self._build(type(settings))
        self._show(settings)

    def leave_out(self, names: Collection[str]) -> None:
        """Hide these rows, which do not apply just now, and bring back any left out before."""
        if names != self._left_out:
            self._left_out = names
            self.discard_typing()

    def discard_typing(self) -> None:
        """Put back the value last shown, in place of anything half typed or refused."""
        if self._settings is not None:
            self._show(self._settings)

    def _show(self, settings: Settings) -> None:
        self._settings = settings
        self._show_error("")
        any_more = False
        for name, field in self.fields.items():
            extra = _extra(type(settings).model_fields[name])
            when = extra.get("when")
            applies = when is None or getattr(settings, when[0]) == when[1]
            applies &= name not in self._left_out
            field.show_value(getattr(settings, name))
            (self._more if extra.get("more") else self._common).setRowVisible(field, applies)
            any_more |= bool(applies and extra.get("more"))
        self.fold.setVisible(any_more)
        # Qt would pass the new height up one layout at a time, and paint squashed rows meanwhile.
        for layout in (self._common, self._more, self._column):
            layout.activate()

    def _build(self, declaration: type[Settings]) -> None:
        self._clear()
        titles = []
        for name, info in declaration.model_fields.items():
            wanted = name not in self._hidden and (self._only is None or name in self._only)
            if not (info.title and wanted):
                continue
            title = label(info.title, "muted")
            names = {**self._names, **(_extra(info).get("names") or {})}
            field = field_for(info.annotation, _extra(info).get("unset"), names)
            self.fields[name] = field
            field.setObjectName(name)
            field.setAccessibleName(info.title)
            field.setAccessibleDescription(info.description or "")
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.installEventFilter(self)
            field.entered.connect(self._entered)
            if isinstance(field, NumberField):
                field.stepped.connect(self._stepped)
            for widget in (title, field):
                widget.setToolTip(plain_tooltip(info.description or ""))
            (self._more if _extra(info).get("more") else self._common).addRow(title, field)
            title.setMinimumHeight(field.sizeHint().height())
            titles.append(title)
        width = min(max((title.sizeHint().width() for title in titles), default=0), _LONG_TITLE)
        for title in titles:
            title.setWordWrap(title.sizeHint().width() > width)
            title.setFixedWidth(width)

    def _clear(self) -> None:
        for field in self.fields.values():
            # Losing the focus would enter half-typed text into the next value.
            field.blockSignals(True)
        self.fields = {}
        for rows in (self._common, self._more):
            while rows.rowCount():
                row = rows.takeRow(0)
                for item in (row.labelItem, row.fieldItem):
                    # Later, because this may be running inside the widget's own signal.
                    widget = cast(QWidget, item.widget())
                    widget.hide()
                    widget.deleteLater()

    def _entered(self, value: object) -> None:
        try:
            self._change(value)
        except NnsimError as error:
            self._show_error(str(error))

    def _stepped(self, value: object) -> None:
        # Stepping into a bound is no mistake: the value just stays.
        with suppress(NnsimError):
            self._change(value)

    def _change(self, value: object) -> None:
        before = self._settings
        assert before is not None
        after = before.changed(**{self.sender().objectName(): value})
        self._show(after)
        if after != before:
            self.edited.emit(after)

    def _show_error(self, message: str) -> None:
        self.error.setText(message)
        self.error.setVisible(bool(message))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        field = cast(QWidget, watched)
        scrolls_past = event.type() == QEvent.Type.Wheel and not field.hasFocus()
        if scrolls_past or _is_for_the_windows_undo(field, event):
            event.ignore()
            return True
        return False


def _is_for_the_windows_undo(field: QWidget, event: QEvent) -> bool:
    """A line edit claims Undo and Redo even when it has no typing to take back."""
    if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
        return False
    typing = isinstance(field, NumberField | QLineEdit) and field.isModified()
    keys = QKeySequence.StandardKey
    return not typing and (event.matches(keys.Undo) or event.matches(keys.Redo))


def _extra(info: FieldInfo) -> dict[str, Any]:
    return cast(dict[str, Any], info.json_schema_extra or {})


def _rows() -> QFormLayout:
    rows = QFormLayout()
    rows.setContentsMargins(0, 0, 0, 0)
    rows.setHorizontalSpacing(12)
    rows.setVerticalSpacing(6)
    rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return rows


def _holder(rows: QFormLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(rows)
    return widget
