"""Seeded random actions on the real window. Run `python -m tools.random_actions --help`."""
