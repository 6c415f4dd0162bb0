//===- TosaKernels.cpp - The TOSA ops that MLIR lowers wrongly ------------===//
//
// MLIR's `resize` divides negative positions towards zero. Its decomposition of
// `transpose_conv2d` pads with the wrong values, and rearranges the weights at
// run time. Here each element of the result gathers its inputs, as in TOSA's
// specification.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Tosa.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

SmallVector<int64_t> arena::getTosaIntegers(Operation *op, StringRef name,
                                            unsigned operand) {
  if (auto array = op->getAttrOfType<DenseI64ArrayAttr>(name))
    return llvm::to_vector(array.asArrayRef());
  DenseIntElementsAttr values;
  if (operand >= op->getNumOperands() ||
      !matchPattern(op->getOperand(operand), m_Constant(&values)))
    return {};
  return llvm::map_to_vector(
      values, [](const APInt &value) { return value.getSExtValue(); });
}

namespace {
/// Emits scalar arithmetic on indices, integers and floats alike.
struct ScalarBuilder {
  template <typename OpTy, typename... Args>
  Value make(Args &&...args) {
    return create<OpTy>(builder, loc, std::forward<Args>(args)...);
  }

  template <typename IntOp, typename FloatOp>
  Value apply(Value x, Value y) {
    return isa<FloatType>(x.getType()) ? make<FloatOp>(x, y)
                                       : make<IntOp>(x, y);
  }

  Value add(Value x, Value y) {
    return apply<arith::AddIOp, arith::AddFOp>(x, y);
  }
  Value sub(Value x, Value y) {
    return apply<arith::SubIOp, arith::SubFOp>(x, y);
  }
  Value mul(Value x, Value y) {
    return apply<arith::MulIOp, arith::MulFOp>(x, y);
  }
  Value index(int64_t value) { return make<arith::ConstantIndexOp>(value); }

  Value number(int64_t value, Type type) {
    return convert(make<arith::ConstantOp>(builder.getI64IntegerAttr(value)),
                   type);
  }

  Value convert(Value value, Type type) {
    if (value.getType().isIndex())
      value = make<arith::IndexCastOp>(builder.getI32Type(), value);
    return convertScalarToDtype(builder, loc, value, type,
                                /*isUnsignedCast=*/false);
  }

  Value load(Value tensor, ArrayRef<Value> indices, Type type) {
    return convert(make<tensor::ExtractOp>(tensor, indices), type);
  }

  OpBuilder &builder;
  Location loc;
};

/// The two rows, or columns, between which a resized pixel lies.
struct Neighbours {
  std::array<Value, 2> indices;
  /// From the first one, where `unit` is the distance to the second.
  Value distance;
  int64_t unit;
};
} // namespace

/// Replaces `op`, which maps a batch of images to another, with a loop over the
/// result. Only the batch may be dynamic.
static void replaceWithLoop(
    Operation *op,
    function_ref<Value(ScalarBuilder &, ArrayRef<Value>, Type)> getElement) {
  OpBuilder builder(op);
  ScalarBuilder outside{builder, op->getLoc()};
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<Value> batch;
  if (type.isDynamicDim(0))
    batch.push_back(outside.make<tensor::DimOp>(op->getOperand(0), 0));
  Value empty = outside.make<tensor::EmptyOp>(type, batch);
  auto body = [&](OpBuilder &nested, Location loc, ValueRange) {
    ScalarBuilder inside{nested, loc};
    SmallVector<Value> position;
    for (int64_t dim : llvm::seq(type.getRank()))
      position.push_back(inside.make<linalg::IndexOp>(dim));
    create<linalg::YieldOp>(
        nested, loc, getElement(inside, position, type.getElementType()));
  };
  op->replaceAllUsesWith(create<linalg::GenericOp>(
      builder, op->getLoc(), TypeRange(type), ValueRange(), ValueRange(empty),
      ArrayRef{builder.getMultiDimIdentityMap(type.getRank())},
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      body));
  op->erase();
}

static int64_t getOperandSize(Operation *op, unsigned operand, unsigned dim) {
  return cast<ShapedType>(op->getOperand(operand).getType()).getDimSize(dim);
}

//===----------------------------------------------------------------------===//
// tosa.resize
//===----------------------------------------------------------------------===//

/// `axis` is 0 for rows and 1 for columns.
static Neighbours findNeighbours(ScalarBuilder &b, Operation *resize,
                                 unsigned axis, Value position) {
  SmallVector<int64_t> scale = getTosaIntegers(resize, "scale", 1);
  int64_t offset = getTosaIntegers(resize, "offset", 2)[axis];
  int64_t unit = scale[2 * size_t(axis)], step = scale[2 * size_t(axis) + 1];
  Value source = b.add(b.mul(position, b.index(step)), b.index(offset));
  // Before the first pixel, both neighbours are that pixel.
  source = b.make<arith::MaxSIOp>(source, b.index(0));
  Value before = b.make<arith::DivUIOp>(source, b.index(unit));
  Value last = b.index(getOperandSize(resize, 0, axis + 1) - 1);
  return {{b.make<arith::MinSIOp>(before, last),
           b.make<arith::MinSIOp>(b.add(before, b.index(1)), last)},
          b.make<arith::RemUIOp>(source, b.index(unit)),
          unit};
}

static Value getNearest(ScalarBuilder &b, const Neighbours &pair) {
  Value isPastMiddle = b.make<arith::CmpIOp>(
      arith::CmpIPredicate::uge, pair.distance, b.index((pair.unit + 1) / 2));
  return b.make<arith::SelectOp>(isPastMiddle, pair.indices[1],
                                 pair.indices[0]);
}

/// Float weights add up to 1, and integer weights to the unit.
static std::array<Value, 2> getWeights(ScalarBuilder &b, const Neighbours &pair,
                                       Type type) {
  Value second = b.convert(pair.distance, type);
  Value total = b.number(pair.unit, type);
  if (isa<FloatType>(type)) {
    second = b.make<arith::DivFOp>(second, total);
    total = b.number(1, type);
  }
  return {b.sub(total, second), second};
}

void arena::lowerTosaResize(Operation *op) {
  // The mode is a string or an enumerator, by release.
  std::string mode;
  llvm::raw_string_ostream(mode) << op->getAttr("mode");
  Value image = op->getOperand(0);
  replaceWithLoop(op, [&](ScalarBuilder &b, ArrayRef<Value> at, Type type) {
    Neighbours rows = findNeighbours(b, op, 0, at[1]);
    Neighbours columns = findNeighbours(b, op, 1, at[2]);
    if (!StringRef(mode).contains("BILINEAR"))
      return b.load(image,
                    {at[0], getNearest(b, rows), getNearest(b, columns), at[3]},
                    type);
    std::array<Value, 2> heights = getWeights(b, rows, type);
    std::array<Value, 2> widths = getWeights(b, columns, type);
    Value sum = b.number(0, type);
    for (auto [row, height] : llvm::zip(rows.indices, heights)) {
      for (auto [column, width] : llvm::zip(columns.indices, widths)) {
        Value pixel = b.load(image, {at[0], row, column, at[3]}, type);
        sum = b.add(sum, b.mul(b.mul(pixel, height), width));
      }
    }
    return sum;
  });
}

//===----------------------------------------------------------------------===//
// tosa.transpose_conv2d
//===----------------------------------------------------------------------===//

using Summand = function_ref<Value(Value index, Value sum)>;

static Value sumOver(ScalarBuilder &b, Value begin, Value end, Value sum,
                     Summand addTerm) {
  auto loop = create<scf::ForOp>(b.builder, b.loc, begin, end, b.index(1),
                                 ValueRange(sum));
  OpBuilder::InsertionGuard guard(b.builder);
  b.builder.setInsertionPointToStart(loop.getBody());
  create<scf::YieldOp>(
      b.builder, b.loc,
      addTerm(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

/// Sums over the input rows, or columns, whose kernels cover `position`. Input
/// `i` and tap `t` land on `i * stride + pad + t`.
static Value
sumOverTaps(ScalarBuilder &b, Operation *conv, unsigned axis, Value position,
            Value sum,
            function_ref<Value(Value input, Value tap, Value sum)> addTerm) {
  int64_t stride = conv->getAttrOfType<DenseI64ArrayAttr>("stride")[axis];
  int64_t pad =
      conv->getAttrOfType<DenseI64ArrayAttr>("out_pad")[2 * size_t(axis)];
  Value reach = b.sub(position, b.index(pad));
  // The number of inputs whose tap `tap` lands at or before `position`.
  auto countInputs = [&](int64_t tap) {
    Value span = b.add(reach, b.index(stride - tap));
    Value count = b.make<arith::DivUIOp>(
        b.make<arith::MaxSIOp>(span, b.index(0)), b.index(stride));
    return b.make<arith::MinSIOp>(count,
                                  b.index(getOperandSize(conv, 0, axis + 1)));
  };
  Value begin = countInputs(getOperandSize(conv, 1, axis + 1));
  return sumOver(b, begin, countInputs(0), sum, [&](Value input, Value sum) {
    return addTerm(input, b.sub(reach, b.mul(input, b.index(stride))), sum);
  });
}

/// Loads an element of the input or of the weights, less its zero point.
static Value loadCentred(ScalarBuilder &b, Operation *conv, unsigned operand,
                         ArrayRef<Value> indices, Type type) {
  Value element = b.load(conv->getOperand(operand), indices, type);
  // Zero points were an attribute before they followed the bias.
  if (auto points = conv->getAttrOfType<tosa::ConvOpQuantizationAttr>(
          "quantization_info"))
    return b.sub(
        element,
        b.number(operand ? points.getWeightZp() : points.getInputZp(), type));
  if (conv->getNumOperands() <= 3 + operand)
    return element;
  return b.sub(element,
               b.load(conv->getOperand(3 + operand), b.index(0), type));
}

void arena::lowerTosaTransposeConv(Operation *op) {
  replaceWithLoop(op, [&](ScalarBuilder &b, ArrayRef<Value> at, Type result) {
    auto accumulator = op->getAttrOfType<TypeAttr>("acc_type");
    Type type = accumulator ? accumulator.getValue() : result;
    Value depth = b.index(getOperandSize(op, 0, 3));
    auto addRow = [&](Value y, Value tapY, Value sum) {
      auto addPixel = [&](Value x, Value tapX, Value sum) {
        return sumOver(b, b.index(0), depth, sum, [&](Value c, Value sum) {
          Value input = loadCentred(b, op, 0, {at[0], y, x, c}, type);
          Value weight = loadCentred(b, op, 1, {at[3], tapY, tapX, c}, type);
          return b.add(sum, b.mul(input, weight));
        });
      };
      return sumOverTaps(b, op, 1, at[2], sum, addPixel);
    };
    Value sum = sumOverTaps(b, op, 0, at[1], b.number(0, type), addRow);
    Value channel = getOperandSize(op, 2, 0) == 1 ? b.index(0) : at[3];
    return b.add(b.convert(sum, result),
                 b.load(op->getOperand(2), channel, result));
  });
}
