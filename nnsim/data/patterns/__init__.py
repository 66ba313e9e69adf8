"""Words and drawings for a memory to store."""
