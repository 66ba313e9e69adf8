"""Joins data and engine: models, runs, evaluation and the project file."""
