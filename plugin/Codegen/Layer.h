//===- Layer.h - What a kernel computes -------------------------*- C++ -*-===//
//
// A *layer* is a parallel linalg op on memrefs. Its body is a formula over
// elements, constants and *sums*: loop nests that fold one value over *taps*.
// The loops along which the weights change are its *channels*, and the others
// its *pixels*. Convolutions, dense layers, pools, additions and copies differ
// only in their strides and their formula.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_CODEGEN_LAYER_H
#define ARENAPLANNER_CODEGEN_LAYER_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::arena::kernels {

/// Indices into `Layer::extents`, the outermost first.
using Loops = SmallVector<unsigned>;

/// A number for each channel, or one for all.
struct Column {
  SmallVector<int64_t, 1> values;

  int64_t operator[](size_t channel) const {
    return values[values.size() == 1 ? 0 : channel];
  }
  bool operator==(const Column &other) const { return values == other.values; }
  bool isUniform() const { return llvm::all_equal(values); }
  Column map(function_ref<int64_t(int64_t)> function) const {
    return {llvm::map_to_vector<1>(values, function)};
  }
};

/// Elements of a memref, at a linear function of the loops.
struct Access {
  Value buffer;
  int64_t offset = 0;
  DenseMap<unsigned, int64_t> strides{0};
  /// If the buffer is part of a constant: that, and where in it the part is.
  DenseIntElementsAttr constant = {};
  int64_t constantOffset = 0;

  int64_t getStride(unsigned loop) const { return strides.lookup(loop); }
};

struct Sum {
  Loops taps;
  /// The running value before the first tap, before each, after each, and after
  /// the last. With weights, `start` is null if `bias` includes it.
  Value start, before, after, result;
  /// If there are weights, the sum is `start + bias + input * weights`, both
  /// int8, and the input's zero point is part of the bias.
  Value input = {}, weights = {};
  Column bias = {};
};

/// `input * multiplier / 2^31`, rounded with ties up, and then divided by
/// `2^shift`, rounded with ties away from zero.
struct Rescale {
  Value input;
  Column multiplier, shift;
  /// Whether a ReLU follows, so that negative results need not be exact.
  bool isRectified;
};

struct Layer {
  /// Describes `op`, if it is a layer.
  static std::optional<Layer> match(Operation *op);

  /// The value in each channel, if that is all that it depends on.
  std::optional<Column> evaluate(Value value) const;
  std::optional<Rescale> matchRescale(Value value) const;
  /// If an `OpTy` makes `value` from a column, gives its other operand.
  template <typename OpTy>
  Value splitOffColumn(Value value, Column &column) const {
    if (auto source = value.getDefiningOp<OpTy>())
      for (unsigned side : {1, 0})
        if (std::optional<Column> found = evaluate(source->getOperand(side))) {
          column = *found;
          return source->getOperand(1 - side);
        }
    return {};
  }
  /// The weights of one channel, in the order of the taps.
  SmallVector<int8_t> getFilter(const Sum &sum, int64_t channel) const;
  /// What each channel would yield if its filter were all zero.
  std::optional<Column> evaluateWithoutWeights() const;

  int64_t countIterations(ArrayRef<unsigned> loops) const;
  bool hasWeights() const;
  const Access &getRead(Value read) const { return reads.find(read)->second; }
  /// Whether the innermost loop over channels multiplies the same inputs.
  bool isDense(const Sum &sum) const {
    return sum.weights && getRead(sum.input).getStride(channels.back()) == 0;
  }
  /// Whether it only copies runs of elements, or fills runs of bytes.
  bool isMove() const;

  Operation *op = nullptr;
  SmallVector<int64_t> extents;
  /// Neither is empty. The first of `channels` stands for a loop around the op,
  /// which picks one *tile* of the constants: that at `tileOffset / tileSize`.
  Loops pixels, channels;
  Value tileOffset;
  int64_t tileSize = 1;

  llvm::MapVector<Value, Access> reads;
  Access output;
  SmallVector<Sum, 1> sums;
  Value yielded;
  bool hasRescale = false;

private:
  using Columns = DenseMap<Value, std::optional<Column>>;
  std::optional<Column> evaluate(Value value, Columns &known) const;
  mutable Columns columns;
};

inline Value getOnlyUserResult(Value value) {
  return value.hasOneUse() && value.user_begin()->getNumResults() == 1
             ? value.user_begin()->getResult(0)
             : Value();
}

} // namespace mlir::arena::kernels

#endif // ARENAPLANNER_CODEGEN_LAYER_H
