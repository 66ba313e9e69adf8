"""The panel for texts with labels."""
