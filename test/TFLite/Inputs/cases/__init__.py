"""Makes random models of one op, over its types, options, ranks and quantization."""

from cases import elementwise, layers, movement, reductions, sequences
from cases.case import MAKERS, Case

__all__ = ["MAKERS", "Case", "elementwise", "layers", "movement", "reductions", "sequences"]
