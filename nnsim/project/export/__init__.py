"""A model or a run for use elsewhere: ONNX, a report, CSV, or code that repeats it."""
