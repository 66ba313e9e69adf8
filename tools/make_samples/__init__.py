"""Writes the samples folder. Each topic is a module with `SAMPLES`: {name: function}."""
