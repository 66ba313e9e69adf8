"""The decision plane: what the network answers, drawn under the examples."""
