"""Turns a custom op into a call of a C function, which the user supplies."""

from arena_compile.interface import CustomOp, name_function
from arena_compile.tflite.builder import Builder, join, tensor_type
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import require
from arena_compile.tflite.state import memref_type


class CustomOps:
    """Each op of the file gets its own function, since it has its own shapes and options, and maybe its own state."""

    def __init__(self, model_name: str):
        self.stem = f"{model_name}_custom"
        self.functions: dict[tuple[int, int], CustomOp] = {}  # By subgraph and index.
        self.declarations: list[str] = []

    def lower(self, b: Builder, op: Op, position: tuple[int, int]) -> list[Tensor]:
        for tensor in op.tensors:
            require(not tensor.flaw, str(tensor.flaw))
            require(tensor.size, "a tensor is empty")
        types = join(map(memref_type, op.tensors))
        if position not in self.functions:
            code = (op.custom_code or "").encode(errors="surrogateescape")
            name = name_function(self.stem, code, [other.function for other in self.functions.values()])
            self.functions[position] = CustomOp(name, code, op.custom_options, [x and x.describe() for x in op.inputs],
                                                [tensor.describe() for tensor in op.outputs])
            self.declarations.append(f"func.func private @{name}({types}) attributes {{arena.borrows}}")
        inputs = [x.buffer or b.emit(f"bufferization.to_buffer {b.name(x)} read_only : {tensor_type(x)} to "
                                     f"{memref_type(x)}") for x in op.inputs if x]
        outputs = [b.emit(f"memref.alloc() : {memref_type(tensor)}") for tensor in op.outputs]
        b.lines.append(f"func.call @{self.functions[position].function}({join(inputs + outputs)}) : ({types}) -> ()")
        return [b.define(y.type, y.shape, f"bufferization.to_tensor {buffer} restrict writable : {memref_type(y)} to")
                for y, buffer in zip(op.outputs, outputs)]
