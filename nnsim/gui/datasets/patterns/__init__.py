"""The Data tab for what a memory is to store."""
