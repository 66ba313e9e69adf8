"""The Results tab: how good the model is, and where it goes wrong."""
