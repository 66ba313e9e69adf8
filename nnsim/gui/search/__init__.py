"""Auto-design and cross-validation in the window."""
