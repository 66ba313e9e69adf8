"""The back-test of a series, as `train`, `search` and `evaluate` print it."""

from math import isnan

import numpy as np

from nnsim.data.targets import plain_number
from nnsim.project.forecasting.backtest import Backtest, Of

_MOST_STEPS, _MOST_SERIES = 5, 3  # that are listed


def print_backtest(tested: Backtest | None) -> None:
    """It ends with a heading for the figures that follow it."""
    if tested is None:
        return
    lines = [
        f"{name.capitalize()}: {_figures(tested, of)}" for of, name in tested.baselines().items()
    ]
    if tested.steps > 1:
        errors = tested.by_step().tolist()
        steps = np.unique(np.linspace(0, tested.steps - 1, _MOST_STEPS).round().astype(int))
        listed = (f"{plain_number(errors[s], 3)} at {s + 1}" for s in steps if not isnan(errors[s]))
        lines.append(f"MAE by steps ahead: {', '.join(listed)}")
    if len(tested.series.panel) > 1:
        errors, worst = tested.by_series(measure="mase"), tested.worst()[:_MOST_SERIES].tolist()
        listed = (
            f"{tested.series.label(i)} ({errors[i]:.2f})" for i in worst if not isnan(errors[i])
        )
        if named := "; ".join(listed):
            lines.append(f"Worst by MASE: {named}")
    print(f"{'Back-test':10}  {tested.scope()}: {_figures(tested, 'model')}")
    for line in (*lines, tested.standing()[1], *tested.remarks()):
        print(f"{'':10}  {line}")
    print("One step ahead:")


def _figures(tested: Backtest, of: Of) -> str:
    mae, mase, wape = tested.figures(of).values()
    shown = {f"MAE {plain_number(mae, 3)}": mae, f"MASE {mase:.2f}": mase, f"WAPE {wape:.1%}": wape}
    return ", ".join(text for text, value in shown.items() if not isnan(value))
