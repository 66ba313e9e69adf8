"""What nnsim guesses about a series: its keys, its time and what absent rows mean."""
