"""Time series in the window."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:SeriesPanel",
    listing=f"{__name__}.listing:listing",
    try_it=f"{__name__}.try_it:TryForecast",
    results=f"{__name__}.backtest:BacktestPage",
    regression_plot=f"{__name__}.over_time:OverTime",
    help=dict.fromkeys(("Data", "Results", "Try it"), "series"),
)
