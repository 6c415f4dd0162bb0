"""Turns a .tflite file into MLIR on tensors."""

# Importing these fills the table of lowerings.
from arena_compile.tflite import (  # noqa: F401
    lower_elementwise,
    lower_indexing,
    lower_layers,
    lower_movement,
    lower_quantized,
    lower_reductions,
    lower_resizing,
    lower_sequences,
    lower_softmax,
)
