"""The training dock, and the worker behind it."""
