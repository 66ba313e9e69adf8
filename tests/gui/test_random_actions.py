import logging
import warnings

import pytest
from PySide6.QtCore import QTimer, qWarning
from PySide6.QtWidgets import QLineEdit

from tools.random_actions.driver import Driver
from tools.random_actions.user import takes_address
from tools.random_actions.watch import watching


def test_random_actions_raise_nothing_and_leave_nothing_running(qapp, tmp_path):
    report = Driver(0, tmp_path).run(200)
    assert report.faults == {}
    assert len(report.places) > 40 and len(report.actions) > 10


@pytest.mark.parametrize(
    "fault",
    [
        lambda: {}["planted"],
        lambda: qWarning("planted"),
        lambda: warnings.warn("planted", stacklevel=1),
        lambda: logging.getLogger("nnsim").error("planted"),
    ],
)
def test_a_fault_in_a_slot_is_noticed(qtbot, fault):
    found = []
    with watching(found.append):
        QTimer.singleShot(0, fault)
        qtbot.waitUntil(lambda: bool(found))
    assert "planted" in found[0].splitlines()[-1]


def test_a_field_for_an_address_is_left_alone(qapp):
    field = QLineEdit(accessibleName="Rate")
    assert not takes_address(field)
    field.setAccessibleName("Cluster address")
    assert takes_address(field)
