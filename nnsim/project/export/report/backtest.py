"""A back-test as the report shows it. It holds averages, and no forecast or true value."""

from typing import NamedTuple

import numpy as np

from nnsim.data.targets import plain_number
from nnsim.project.export.privacy import may_be_people
from nnsim.project.export.report import charts
from nnsim.project.forecasting.backtest import MEASURES, Backtest, Of

_MOST_SERIES = 20


class Section(NamedTuple):
    scope: str
    headline: str
    sentences: list[str]
    figures: dict[str, list[str]]  # MAE, MASE and WAPE, by whose forecasts they are
    chart: charts.Chart | None
    series: list[tuple[str, list[str]]]  # the worst: those three, and the naive forecast's MAE
    naive: str  # the name of that forecast
    left_out: int  # series
    unnamed: bool  # their keys may name people


def backtest_section(tested: Backtest, examples: bool) -> Section:
    name, baselines = tested.series.names[0], tested.baselines()
    whose: dict[Of, str] = {"model": "Forecast"}
    whose |= {of: words.capitalize() for of, words in baselines.items()}
    figures = {title: _cells(*tested.figures(of).values()) for of, title in whose.items()}

    chart, steps = None, np.arange(tested.steps) + 1
    if tested.steps > 1:
        lines = {title: tested.by_step(of) for of, title in whose.items()}
        x = charts.Scale.over("Steps ahead", steps, charts.WIDE, whole=True)
        y = charts.Scale.over("Mean absolute error", np.concatenate([[0], *lines.values()]))
        chart = charts.Chart("Error by horizon", "", x, y).with_lines(steps, lines)

    naive = min(baselines, key=lambda of: tested.figures(of)["mae"])
    own = [tested.by_series("model", measure) for measure in MEASURES]
    each = np.column_stack([*own, tested.by_series(naive)])
    tried = [i for i in tested.worst().tolist() if not np.isnan(each[i, 0])] * (len(each) > 1)
    labels = zip(*tested.series.keys, strict=True)
    unnamed = not examples and any(map(may_be_people, tested.series.key_names, labels))
    series = [
        (f"Series {i + 1:,}" if unnamed else tested.series.label(i), _cells(*each[i]))
        for i in tried[:_MOST_SERIES]
    ]
    headline = f"{name}: mean absolute error {figures['Forecast'][0]}"
    sentences = [tested.standing()[1], *tested.remarks()]
    rest = series, baselines[naive], len(tried) - len(series), unnamed
    return Section(tested.scope(), headline, sentences, figures, chart, *rest)


def _cells(mae: float, mase: float, wape: float, *more: float) -> list[str]:
    texts = [plain_number(mae, 3), f"{mase:.2f}", f"{wape:.1%}"]
    texts += [plain_number(each, 3) for each in more]
    known = np.isfinite([mae, mase, wape, *more])
    return [text if given else "–" for text, given in zip(texts, known, strict=True)]
