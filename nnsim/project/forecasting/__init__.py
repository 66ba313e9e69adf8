"""Forecasts of time series, and the back-tests that say how good they are."""
