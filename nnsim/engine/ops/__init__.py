"""The arithmetic that several layers share: matrix products, patches and recurrence."""
