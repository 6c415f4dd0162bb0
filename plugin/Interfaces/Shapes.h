//===- Shapes.h - Where the extents and bytes of a memref lie ---*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_SHAPES_H
#define ARENAPLANNER_INTERFACES_SHAPES_H

#include "Support/Footprint.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::arena {

/// A buffer, and one of its dimensions.
using Dimension = std::pair<Value, unsigned>;

/// The dimension whose extent `value` is.
std::optional<Dimension> getMeasuredDimension(Value value);

/// The value that the load which defines `value` certainly reads, or null. It
/// dominates the load. Only small buffers are followed, such as hold a shape.
Value getLoadedValue(Value value);

/// A `size`, or else the product of the extents of other dimensions. The size
/// is an index, or any other integer of at most 64 bits.
struct Extent {
  OpFoldResult size;
  SmallVector<Dimension, 1> factors = {};
};

/// What the op that defines the buffer makes of a dynamic dimension.
std::optional<Extent> getExtent(Dimension dimension);

/// The type that stands for the memory of the allocation `value`. It is the
/// value's own type, except that a clone is contiguous where it can be.
MemRefType getStorageType(Value value);

/// The symbol of the global that `value`, which may be null, names. Or null.
StringAttr getGlobalName(Value value);
bool isOnStack(Value value);

/// How much is known of where a view lies in its source.
enum class ViewKind : uint8_t {
  /// Anywhere in the same allocation.
  Unbounded,
  /// Within the source.
  Inner,
  /// The same bytes.
  Cast,
  /// Consecutive bytes, as planning makes for a slot.
  Slice
};

ViewKind getViewKind(Operation *op);
inline bool isSlice(Operation *op) {
  return getViewKind(op) == ViewKind::Slice;
}
/// The bytes before a slice, if that is a constant. Saturates.
std::optional<uint64_t> getSliceStart(Operation *op, uint64_t elementSize);

/// Where exactly a view lies in its source.
struct ViewGeometry {
  enum Kind : uint8_t {
    /// It has the same bytes, and the same first element.
    Same,
    /// It stands for the source's pointer, and for no elements in particular.
    Pointer,
    /// `start` counts from the first element of the source.
    FromSource,
    /// The same, and the view's pointer points at its own first element.
    MovesPointer,
    /// `start` counts from the source's pointer.
    FromPointer
  };
  struct Term {
    OpFoldResult count;
    int64_t strideInBytes;
  };

  Kind kind = Same;
  SmallVector<Term, 4> start = {};
  SmallVector<Term, 4> extents = {};
};

/// Nothing if the op is unknown, or a stride is.
std::optional<ViewGeometry> getViewGeometry(Operation *op, int64_t elementSize);
/// The memref whose offset `value` is, or null.
Value getViewOfOffset(Value value);

/// Whether `op` is a view whose type can be inferred again, after its source
/// has got another layout.
bool followsLayout(Operation *op);
/// Whether `op` works the same on a memref of any strided layout.
bool indexesThroughLayout(Operation *op);

/// The extents of the loops that `op` stands for, if it is a structured op.
std::optional<SmallVector<int64_t, 4>> getIterationExtents(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_SHAPES_H
