"""The manual, shown in the app."""
