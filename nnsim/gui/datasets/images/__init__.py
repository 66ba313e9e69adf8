"""The panel for a dataset of images."""
