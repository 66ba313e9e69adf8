"""The parts of `response.py`. Each measurement is a function that yields its figures."""
