"""The Try it tab: the model's answers for new examples."""
