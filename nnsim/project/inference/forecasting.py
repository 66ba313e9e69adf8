"""The names that the window still imports from here."""

from nnsim.project.forecasting.forecast import Forecast
from nnsim.project.forecasting.forecaster import MAX_STEPS, NO_BETTER, Forecaster

__all__ = ["MAX_STEPS", "NO_BETTER", "Forecast", "Forecaster"]
