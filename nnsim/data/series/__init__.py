"""Time series: from the rows of a table to windows, and from outputs back to values."""
