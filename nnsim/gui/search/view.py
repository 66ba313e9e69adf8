"""What Auto-design and Cross-validation have in common."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QProgressBar, QPushButton, QStackedWidget, QWidget

from nnsim.gui.document import Document
from nnsim.gui.results.model_view import EmptyReason
from nnsim.gui.search.background_task import BackgroundTask
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, EmptyState, Level, label
from nnsim.gui.widgets.boxes import add, hbox, vbox


class Headline(Card):
    """One large figure, with what it is of above and how it was measured below."""

    def __init__(self) -> None:
        super().__init__()
        self.heading, self.figure = ElidedLabel(role="heading"), ElidedLabel(role="figure")
        self.caption = label(role="muted", wrap=True)
        self.top = hbox((vbox(self.heading, self.figure, spacing=2), 1), spacing=8)
        self.body.setSpacing(2)
        add(self.body, self.top, self.caption)

    def show_figure(self, heading: str, figure: str, caption: str) -> None:
        self.heading.setText(heading)
        self.figure.setText(figure)
        self.caption.setText(caption)


class TaskView(QWidget):
    """A row of `controls` for the page to place, and below it `contents` or an empty state.

    It does no work while out of view.
    """

    def __init__(self, document: Document, task: BackgroundTask, icon: str) -> None:
        super().__init__()
        self.document, self._task = document, task
        task.setParent(self)
        self.controls, self.contents = QWidget(), QWidget()
        self.empty, self.notice = EmptyState(icon, "", ""), Banner(closable=False)
        self.progress, self.doing = QProgressBar(textVisible=False), ElidedLabel(role="muted")
        self.progress.setFixedWidth(140)
        self.progress.setAccessibleName("Progress")
        self._buttons: Sequence[QPushButton] = ()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.contents)
        self.column = vbox(self.notice, (self._pages, 1), on=self, margins=0, spacing=8)
        document.changed.connect(self.refresh)
        task.changed.connect(self.refresh)

    def set_controls(
        self, settings: Sequence[QWidget], buttons: Sequence[QPushButton], *last: QWidget
    ) -> None:
        """Of the `buttons` that show, the first is the one that the keyboard is led to."""
        self._buttons = buttons
        centred = ((widget, 0, Qt.AlignmentFlag.AlignVCenter) for widget in last)
        status = 8, self.progress, (self.doing, 1)
        hbox(*settings, *buttons, *status, *centred, on=self.controls, margins=0, spacing=8)

    def follow(self) -> EmptyReason | None:
        """Bring controls and contents up to date, or say why there are no contents."""
        raise NotImplementedError

    def tell(self, text: str, level: Level = "info") -> None:
        if text != self.notice.text():
            self.notice.show_message(text, level)

    def take_focus(self) -> None:
        usable = (each for each in self._buttons if each.isVisible() and each.isEnabled())
        next(usable, self).setFocus()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        focused = QApplication.focusWidget()
        absence, job = self.follow(), self._task.job
        if absence:
            self.empty.show_text(absence.title, absence.text)
        self._pages.setCurrentWidget(self.empty if absence else self.contents)
        self.progress.setVisible(job is not None)
        if job is not None:
            self.progress.setMaximum(0 if job.fraction is None else 1000)
            self.progress.setValue(round(1000 * (job.fraction or 0)))
        # Start and Stop share one place, and so the focus.
        if focused and focused in self._buttons and not focused.isVisible():
            self.take_focus()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
