"""Using a model beyond plain answers: forecasts, generated text, live video, novelty."""
