"""A model as an ONNX file, with its encoding inside. docs/onnx.md is the manual."""
