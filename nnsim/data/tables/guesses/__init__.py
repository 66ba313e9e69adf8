"""What nnsim guesses about a table: each column's role and type, the target and the split."""
