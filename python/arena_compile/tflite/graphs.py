"""Reads and writes .tflite files, as plain graphs of ops and tensors."""

import collections
import math
import struct
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from arena_compile.interface import Value, quote
from arena_compile.tools import Error

OP_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
TYPE_NAMES = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}
NUMERIC_TYPES = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
                 "float16", "float32", "float64")
LARGEST_TENSOR = 1 << 28  # Elements.


class Unsupported(Exception):
    """Why an op cannot be compiled."""


# What lowering raises for an op that is refused, or whose tensors and options make no sense.
MISFITS = (Unsupported, ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, Unsupported) else "its tensors and options do not fit together"


@dataclass(eq=False)
class Tensor:
    type: str
    shape: tuple[int, ...]
    scales: Any = ()  # One for the tensor, or one for each index along `axis`. Empty unless quantized.
    zero_points: Any = ()
    axis: int = 0
    data: Any = None  # The array of a constant.
    flaw: str | None = None  # Why no op can use this tensor.
    is_variable: bool = False  # It keeps its value from call to call.
    is_dynamic: bool = False  # The file leaves its shape open, and `shape` is only a default.
    name: bytes = b""
    buffer: str = ""  # The memref of a variable, once the importer has given it one.

    @property
    def scale(self) -> Any:
        if len(self.scales) != 1 or not 0 < self.scales[0] < np.inf:
            raise Unsupported(f"an {self.type} tensor needs one positive scale")
        return np.float32(self.scales[0])

    @property
    def zero_point(self) -> int:
        return int(self.zero_points[0]) if len(self.zero_points) else 0

    @property
    def is_quantized(self) -> bool:
        return len(self.scales) > 0 and not self.is_float

    @property
    def is_float(self) -> bool:
        return self.type.startswith("float")

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * int(np.dtype(self.type).itemsize)

    def describe(self, key: bytes | None = None) -> Value:
        scales, zero_points = (self.scales, self.zero_points) if self.is_quantized else ((), ())
        return Value(self.name, self.type, self.shape, tuple(map(float, scales)), tuple(map(int, zero_points)), key,
                     self.is_variable)


def have_one_encoding(*tensors: Tensor) -> bool:
    return len({(x.type, tuple(x.scales), tuple(x.zero_points)) for x in tensors}) == 1


@dataclass(eq=False)
class Op:
    name: str
    inputs: list[Any]  # None stands for an optional tensor that is left out.
    outputs: list[Tensor]
    options: Any = None  # One of the schema's option classes.
    version: int = 1
    custom_code: str | None = None
    custom_options: bytes = b""
    intermediates: list[Tensor] = field(default_factory=list)  # They only carry scales.
    is_in_place: bool = False  # It changes a resource, whose handle has replaced its first input.

    @property
    def tensors(self) -> list[Tensor]:
        return [tensor for tensor in self.inputs + self.outputs if tensor]

    @property
    def title(self) -> str:
        if self.name == "CUSTOM":
            return f"custom op {quote((self.custom_code or '').encode(errors='surrogateescape'))}"
        return self.name


def get_resource_key(handle: Op) -> tuple[bytes, bytes]:
    return handle.options.container or b"", handle.options.sharedName or b""


@dataclass
class Keys:
    """What a signature calls itself, and the inputs and outputs of its graph."""

    key: bytes | None
    inputs: dict[Tensor, bytes] = field(default_factory=dict)
    outputs: dict[Tensor, bytes] = field(default_factory=dict)


@dataclass
class Graph:
    ops: list[Op]
    inputs: list[Tensor]
    outputs: list[Tensor]
    signatures: list[Keys] = field(default_factory=list)

    @staticmethod
    def around(ops: list[Op]) -> "Graph":
        """The graph that takes what these ops need, and gives all that they compute."""
        outputs = [tensor for op in ops for tensor in op.outputs]
        needed = dict.fromkeys(tensor for op in ops for tensor in op.inputs if tensor and tensor.data is None)
        return Graph(ops, [tensor for tensor in needed if tensor not in outputs and not tensor.is_variable], outputs)


def find_producers(graph: Graph) -> dict[Tensor, Op]:
    """Of the tensors that get their value once."""
    counts = collections.Counter(tensor for op in graph.ops for tensor in op.outputs)
    return {y: op for op in graph.ops for y in op.outputs if counts[y] == 1 and not y.is_variable}


def list_signatures(model: list[Graph]) -> list[tuple[int, Keys]]:
    """Each with the number of its graph. The first graph is the one that TFLite Micro runs, so it always has one."""
    found = [(number, keys) for number, graph in enumerate(model) for keys in graph.signatures]
    return found if model[0].signatures else [(0, Keys(None)), *found]


def densify(values: Any, sparsity: Any, shape: tuple[int, ...]) -> Any:
    """Walks the levels of the format, and keeps the index along each for every element that is stored."""
    indices: list[Any] = []
    for level in sparsity.dimMetadata:
        count = len(indices[0]) if indices else 1
        if level.format == schema.DimensionType.DENSE:
            if not 0 < count * level.denseSize <= math.prod(shape):
                raise ValueError("a sparse tensor has too many elements")
            lengths, own = np.full(count, level.denseSize), np.tile(np.arange(level.denseSize), count)
        else:
            lengths, own = np.diff(level.arraySegments.values.astype(int)), level.arrayIndices.values.astype(int)
            if lengths.sum() != len(own):
                raise ValueError("the segments of a sparse tensor do not cover its indices")
        indices = [*(np.repeat(outer, lengths) for outer in indices), own]
    order = list(sparsity.traversalOrder)
    along = [indices[order.index(axis)] for axis in range(len(shape))]
    for block, axis in enumerate([] if sparsity.blockMap is None else sparsity.blockMap, len(shape)):
        along[axis] = along[axis] * sparsity.dimMetadata[order.index(block)].denseSize + indices[order.index(block)]
    dense = np.zeros(shape, values.dtype)
    dense[tuple(along)] = values[: len(along[0])]
    return dense


def read_tensor(tensor: Any, model: Any, file: bytes, marks_ranks: bool) -> Tensor:
    """A dynamic dimension gets the size that the file has as its default, as in TFLite Micro."""
    shape = () if tensor.shape is None else tuple(map(int, tensor.shape))
    result = Tensor(TYPE_NAMES.get(tensor.type, "unknown"), shape, is_variable=bool(tensor.isVariable),
                    name=tensor.name or b"")
    lacks_rank = marks_ranks and not (tensor.hasRank or shape)
    lacks_length = tensor.shapeSignature is not None and -1 in tensor.shapeSignature
    result.is_dynamic = (lacks_rank or lacks_length) and not result.is_variable
    quantization, buffer = tensor.quantization, model.buffers[tensor.buffer]
    if quantization and quantization.scale is not None and quantization.zeroPoint is not None:
        result.scales, result.zero_points = quantization.scale, quantization.zeroPoint
        result.axis = quantization.quantizedDimension if len(shape) > 1 else 0
    raw = file[buffer.offset : buffer.offset + buffer.size] if buffer.data is None else bytes(buffer.data)
    if buffer.data is None and buffer.offset + buffer.size > len(file):
        raise ValueError("the file ends before its weights")
    if result.type == "int4" and raw:
        packed = np.frombuffer(raw, np.int8)
        result.type, raw = "int8", (np.stack([packed << 4, packed], 1) >> 4).tobytes()

    if result.type not in NUMERIC_TYPES:
        result.flaw = f"{result.type} tensors are not supported"
    elif quantization and quantization.details:
        result.flaw = "only affine quantization is supported"
    elif min(shape, default=0) < 0:
        result.flaw = "a tensor has no static shape"
    elif math.prod(filter(None, shape)) > LARGEST_TENSOR:
        result.flaw = f"a tensor has over {LARGEST_TENSOR} elements"
    elif not np.isfinite(result.scales).all():
        result.flaw = "a scale is not finite"
    elif tensor.sparsity:
        result.data = densify(np.frombuffer(raw, result.type), tensor.sparsity, shape)
    elif (raw and not result.is_variable) or 0 in shape:
        result.data = np.frombuffer(raw, result.type, result.size).reshape(shape)
    return result


def read_graph(number: int, model: Any, file: bytes) -> Graph:
    graph = model.subgraphs[number]
    marks_ranks = any(tensor.hasRank for tensor in graph.tensors or [])  # Old files do not.
    tensors = [read_tensor(tensor, model, file, marks_ranks) for tensor in graph.tensors or []]

    def look_up(indices: Any) -> list[Any]:
        return [] if indices is None else [tensors[index] if index >= 0 else None for index in indices]

    def look_up_all(indices: Any) -> list[Tensor]:
        if None in (found := look_up(indices)):
            raise ValueError("only an op's input is optional")
        return found

    def name_ports(ports: Any) -> dict[Tensor, bytes]:
        return {tensors[port.tensorIndex]: port.name or b"" for port in ports or []}

    ops = []
    for op in graph.operators or []:
        code = model.operatorCodes[op.opcodeIndex]
        builtin = max(code.builtinCode, code.deprecatedBuiltinCode)
        ops.append(Op(OP_NAMES.get(builtin, f"builtin {builtin}"), look_up(op.inputs), look_up_all(op.outputs),
                      op.builtinOptions or op.builtinOptions2, code.version,
                      None if code.customCode is None else code.customCode.decode(errors="surrogateescape"),
                      b"" if op.customOptions is None else bytes(op.customOptions), look_up(op.intermediates)))
    signatures = [Keys(signature.signatureKey or b"", name_ports(signature.inputs), name_ports(signature.outputs))
                  for signature in model.signatureDefs or [] if signature.subgraphIndex == number]
    inputs = look_up_all(graph.inputs)
    for tensor in inputs:
        tensor.data, tensor.is_variable = None, False
    return Graph(ops, inputs, look_up_all(graph.outputs), signatures)


def read(file: bytes) -> list[Graph]:
    """The first graph is the model. The others are for its control flow, or are other signatures."""
    if file[4:8] != b"TFL3":
        raise Error("the file is not a TFLite model")
    try:
        model = schema.ModelT.InitFromPackedBuf(file, 0)
        return [read_graph(number, model, file) for number in range(max(len(model.subgraphs), 1))]
    except (struct.error, *MISFITS):
        raise Error("the file is damaged") from None


def make(table: str, **fields: Any) -> Any:
    """One of the schema's tables, such as Conv2DOptions."""
    return getattr(schema, f"{table}T")(**fields)


def write_tensor(tensor: Tensor, name: str, model: Any) -> Any:
    written = make("Tensor", name=tensor.name or name, shape=list(tensor.shape), hasRank=True,
                   isVariable=tensor.is_variable, type=getattr(schema.TensorType, tensor.type.upper()))
    if tensor.is_dynamic:
        written.hasRank = bool(tensor.shape)
        written.shapeSignature = [-1 if size == 1 else size for size in tensor.shape]
    if tensor.is_quantized:
        written.quantization = make("QuantizationParameters", scale=tensor.scales, zeroPoint=tensor.zero_points,
                                    quantizedDimension=tensor.axis)
    if tensor.data is not None:
        written.buffer = len(model.buffers)
        model.buffers.append(make("Buffer", data=np.frombuffer(tensor.data.tobytes(), np.uint8)))
    return written


def write_graph(graph: Graph, name: str, model: Any) -> Any:
    numbers: dict[Tensor, int] = {}

    def number(tensors: list[Any]) -> list[int]:
        return [numbers.setdefault(tensor, len(numbers)) if tensor else -1 for tensor in tensors]

    written = make("SubGraph", name=name, inputs=number(graph.inputs), outputs=number(graph.outputs), operators=[])
    for op in graph.ops:
        kind = getattr(schema.BuiltinOptions, type(op.options).__name__[:-1]) if op.options else 0
        written.operators.append(make("Operator", opcodeIndex=len(model.operatorCodes), inputs=number(op.inputs),
                                      outputs=number(op.outputs), builtinOptionsType=kind, builtinOptions=op.options,
                                      intermediates=number(op.intermediates) or None,
                                      customOptions=list(op.custom_options) or None))
        code = getattr(schema.BuiltinOperator, op.name)
        model.operatorCodes.append(make("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127),
                                        version=op.version, customCode=op.custom_code))
    for keys in graph.signatures:
        inputs, outputs = ([make("TensorMap", name=key, tensorIndex=numbers[tensor]) for tensor, key in ports.items()]
                           for ports in (keys.inputs, keys.outputs))
        model.signatureDefs.append(make("SignatureDef", signatureKey=keys.key, inputs=inputs, outputs=outputs,
                                        subgraphIndex=len(model.subgraphs)))
    written.tensors = [write_tensor(tensor, f"t{index}", model) for tensor, index in numbers.items()]
    return written


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def write(graphs: list[Graph]) -> bytes:
    model = make("Model", version=3, operatorCodes=[], buffers=[make("Buffer")], subgraphs=[], signatureDefs=[])
    for index, graph in enumerate(graphs):
        model.subgraphs.append(write_graph(graph, f"graph{index}" if index else "main", model))
    return pack(model)
