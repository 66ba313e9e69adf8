"""The Data tab: one panel for each kind of dataset, and what the panels share."""
