"""How good a model is: metrics, cross-validation, and what went wrong in training."""
