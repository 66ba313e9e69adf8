"""From cells to a typed column: numbers, units, dates, tags and labels."""
