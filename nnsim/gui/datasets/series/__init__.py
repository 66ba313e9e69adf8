"""The Data tab for a time series."""
