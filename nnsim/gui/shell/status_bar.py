"""The status bar: how training is going, and any other job's progress with a way to cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from nnsim.gui.jobs import Job, Jobs
from nnsim.gui.widgets.basic import ElidedLabel, button

_QUIET_MS = 200  # a job that is over sooner never shows


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self.text, self._doing = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self._bar.setAccessibleName("Progress")
        self.cancel = button("Cancel")
        self.cancel.setProperty("role", "small")
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(26)
        self.addWidget(self.text, 1)
        self.compiling = ElidedLabel("Preparing the engine, just this once…", "muted")
        self.compiling.hide()
        for widget in (self.compiling, self._doing, self._bar, self.cancel):
            self.addPermanentWidget(widget)
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._delay.timeout.connect(self._show)
        self.cancel.clicked.connect(self._cancel)
        jobs.changed.connect(self._follow)
        self._show()

    def _job(self) -> Job | None:
        return next((job for job in self._jobs.running if job.title and not job.cancelled), None)

    def _follow(self) -> None:
        self.compiling.setVisible(any(job.doing == "Compiling" for job in self._jobs.running))
        if self._job() is None or not self._bar.isHidden():
            self._show()
        elif not self._delay.isActive():
            self._delay.start()

    def _show(self) -> None:
        job = self._job()
        for widget in (self._doing, self._bar, self.cancel):
            widget.setVisible(job is not None)
        if job is not None:
            self._doing.setText(job.title + f" · {job.doing}" * (job.doing != job.title))
            self._bar.setMaximum(0 if job.fraction is None else 100)
            self._bar.setValue(round(100 * (job.fraction or 0)))

    def _cancel(self) -> None:
        if job := self._job():
            job.cancel()
            self._show()
