"""Texts with labels, as a bag of words or as a sequence of words."""
