"""Qt's own controls, set up as the views of data need them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QWidget,
)

from nnsim.gui.widgets.basic import plain_tooltip
from nnsim.gui.widgets.boxes import hbox


def drop_down(name: str, tip: str = "", letters: int | None = None) -> QComboBox:
    """With `letters`, it asks for room for that many, however long its choices are."""
    box, policy = QComboBox(maxVisibleItems=20), QComboBox.SizeAdjustPolicy
    box.setAccessibleName(name)
    box.setToolTip(plain_tooltip(tip))
    box.setItemDelegate(QStyledItemDelegate(box))
    box.setMinimumContentsLength(letters or 0)
    fixed = policy.AdjustToMinimumContentsLengthWithIcon
    box.setSizeAdjustPolicy(policy.AdjustToContents if letters is None else fixed)
    return box


def scrolling(contents: QWidget) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(contents)
    return area


def cards_side_by_side(on: QWidget, *cards: tuple[QWidget, int]) -> None:
    """The stretch factors alone share out the width, so that no card jumps as its text changes."""
    for card, _ in cards:
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    hbox(*cards, on=on, spacing=8, margins=0)
