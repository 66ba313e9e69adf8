"""How far ahead to forecast, and how the error grows with it."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from nnsim.data.series.encoding import SeriesEncoding
from nnsim.gui.shell import theme
from nnsim.gui.widgets.basic import label
from nnsim.gui.widgets.boxes import hbox
from nnsim.gui.widgets.plots import Axis, Plot, pen
from nnsim.project.forecasting.backtest import Backtest
from nnsim.project.forecasting.forecaster import MAX_STEPS
from nnsim.tensors import Array


def usual_steps(encoding: SeriesEncoding) -> int:
    """The horizon that was learnt. A model of single steps is fed back for a season or so."""
    return encoding.ahead if encoding.ahead > 1 else max(encoding.season or 0, 12)


class StepsField(QWidget):
    """Such as "12 months ahead". Once the user has typed a number, no suggestion replaces it."""

    chosen = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.typed = False
        self.box, self._unit = QSpinBox(minimum=1, maximum=MAX_STEPS), label()
        self.box.setKeyboardTracking(False)
        self.box.setAccessibleName(name)
        self.box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        hbox(self.box, self._unit, on=self, margins=0)
        self.box.valueChanged.connect(self._choose)

    @property
    def value(self) -> int:
        return self.box.value()

    def suggest(self, steps: int, step_name: str) -> None:
        self._unit.setText(f"{step_name}s ahead")
        with QSignalBlocker(self.box):
            self.box.setValue(self.value if self.typed else steps)

    def forget(self) -> None:
        self.typed = False

    def _choose(self) -> None:
        self.typed = True
        self.chosen.emit()


class _StepAxis(Axis):
    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        levels = super().tickValues(low, high, size)
        return [(spacing, [tick for tick in ticks if not tick % 1]) for spacing, ticks in levels]


class HorizonPlot(Plot):
    def __init__(self) -> None:
        super().__init__(legend=True, bottom=_StepAxis("bottom"))
        self.put_legend_above()
        self.errors: dict[str, Array] = {}  # by step; the model's come first
        theme.on_change(self._draw)

    def show_backtest(self, tested: Backtest) -> None:
        naive = {name.capitalize(): tested.by_step(of) for of, name in tested.baselines().items()}
        self.errors = {"Forecast": tested.by_step()} | dict(reversed(naive.items()))
        self.name_axes(f"{tested.series.calendar.step_name}s ahead", "MAE")
        self._draw()
        highest = 1.1 * np.nan_to_num([*self.errors.values()]).max()  # clear of the legend
        self.plotItem.setRange(xRange=(1, max(tested.steps, 2)), yRange=(0, highest or 1))

    def _draw(self) -> None:
        if self.closed:
            return
        self.plotItem.clear()
        c = theme.colours()
        pens = pen(c.positive), pen(c.negative, 1.5, True), pen(c.muted, 1.5, True)
        for (name, errors), line in zip(self.errors.items(), pens, strict=False):
            steps = np.arange(1, len(errors) + 1)
            self.plotItem.plot(steps, errors, pen=line, name=name, connect="finite")
