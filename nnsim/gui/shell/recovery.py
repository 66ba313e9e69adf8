"""Offering back the work that an earlier window left unsaved."""

from datetime import datetime

from PySide6.QtCore import Signal

from nnsim.gui.shell.autosave_files import Draft
from nnsim.gui.widgets.basic import Banner, set_look


class RecoveryOffer(Banner):
    """One autosave at a time. Closing the message leaves them for the next start."""

    accepted = Signal(object)  # the `Draft`

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Unsaved work from earlier")
        self._drafts = Draft.abandoned()
        self.closed.connect(self.release)
        self._offer()

    def withdraw(self, draft: Draft) -> bool:
        """Whether it was still on offer."""
        offered = draft in self._drafts
        if offered:
            self._drafts.remove(draft)
            self._offer()
        return offered

    def release(self) -> None:
        while self._drafts:
            self._drafts.pop().release()

    def _offer(self) -> None:
        if not self._drafts:
            self.clear()
            return
        draft, more = self._drafts[0], len(self._drafts) - 1

        def decline() -> None:
            draft.delete()
            self.withdraw(draft)

        when = datetime.fromtimestamp(draft.written).astimezone()
        words = (
            f'nnsim ended before "{draft.origin.name}" was saved. '
            f"Your work was kept, as it stood at {when:%H:%M} on {when.day} {when:%B}."
        )
        choices = {"Recover": lambda: self.accepted.emit(draft), "Delete": decline}
        self.show_message(words + f" ({more} more to follow.)" * bool(more), "info", choices)
        set_look(self.buttons[0], "primary", True)
