"""The panel for tables."""
