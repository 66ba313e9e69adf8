"""Pictures as a dataset."""
