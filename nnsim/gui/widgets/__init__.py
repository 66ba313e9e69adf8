"""Widgets that several views use: labels, forms, plots and small helpers."""
