"""Turns a .tflite file into MLIR on tensors."""
