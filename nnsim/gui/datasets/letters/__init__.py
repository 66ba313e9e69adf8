"""The Data tab for letters."""
