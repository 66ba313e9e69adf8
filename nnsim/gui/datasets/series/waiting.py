"""What stands in for a plot while its numbers are worked out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from nnsim.gui.jobs import Job, Jobs
from nnsim.gui.widgets.basic import button, label
from nnsim.gui.widgets.boxes import STRETCH, vbox


class Waiting(QWidget):
    """The progress of the job with this title, and a way to cancel it."""

    def __init__(self, jobs: Jobs, title: str) -> None:
        super().__init__()
        self._jobs, self._title = jobs, title
        self.doing, self.cancel = label(role="muted"), button("Cancel")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(240)
        self.bar.setAccessibleName("Progress")
        parts = ((w, 0, Qt.AlignmentFlag.AlignHCenter) for w in (self.doing, self.bar, self.cancel))
        vbox(STRETCH, *parts, STRETCH, on=self, spacing=10)
        self.cancel.clicked.connect(self._cancel)
        jobs.changed.connect(self._follow)
        self._follow()

    def _job(self) -> Job | None:
        return next((job for job in self._jobs.running if job.title == self._title), None)

    def _follow(self) -> None:
        job = self._job()
        for widget in (self.doing, self.bar, self.cancel):
            widget.setVisible(job is not None)
        if job is not None:
            self.doing.setText(f"{job.doing}…")
            self.bar.setMaximum(0 if job.fraction is None else 100)
            self.bar.setValue(round(100 * (job.fraction or 0)))

    def _cancel(self) -> None:
        if job := self._job():
            job.cancel()
