//===- Slicer.h - Addresses the bytes of an arena ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_SLICER_H
#define ARENAPLANNER_REWRITE_SLICER_H

#include "Support/Footprint.h"
#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// Some way into a one-dimensional memref.
struct Address {
  Value base;
  /// In elements of `base`.
  uint64_t offset = 0;

  Address operator+(uint64_t elements) const {
    return {base, offset + elements};
  }
};

/// Builds slices in one procedure at a time: `memref.view` with byte
/// addressing, and `memref.subview` with typed addressing.
class Slicer {
public:
  /// With `keepsAddresses`, the address of each slice survives later folding.
  Slicer(MLIRContext *context, bool typed, bool keepsAddresses);
  Slicer(const Slicer &) = delete;
  Slicer &operator=(const Slicer &) = delete;
  ~Slicer();

  /// Goes on to the procedure that has this body.
  void enter(Region &body);
  /// Inserts before all of the procedure's own code.
  OpBuilder getPrologue() const { return OpBuilder(anchor); }
  Value getIndex(uint64_t value);

  /// The type in which `length` elements are passed to a callee.
  MemRefType getRangeType(uint64_t length, Type element, Attribute space) const;
  /// A value of that type, `shift` elements further if that is given.
  Value sliceRange(OpBuilder &builder, Location loc, Address address,
                   uint64_t length, Value shift = {});

  /// A `memref<?xi8>` of `size` bytes.
  Value sliceBytes(OpBuilder &builder, Location loc, Address address,
                   Value size, Value shift = {});

  /// A buffer with the shape of `type`, spanning `count` elements. With typed
  /// addressing its layout may differ; `replaceBuffer` allows for that.
  Value sliceBuffer(OpBuilder &builder, Location loc, Address address,
                    MemRefType type, ValueRange dynamicSizes, uint64_t count);

private:
  Value view(OpBuilder &builder, Location loc, Address address, Value shift,
             MemRefType type, ValueRange dynamicSizes);
  Value subview(OpBuilder &builder, Location loc, Address address, Value shift,
                ArrayRef<int64_t> shape);
  Value getOffset(OpBuilder &builder, Location loc, Address address,
                  Value shift);

  bool typed;
  bool keepsAddresses;
  /// A placeholder that ends the prologue.
  Operation *anchor;
  /// Unlike their values, new attributes hash close to each other.
  llvm::SmallDenseMap<Attribute, Value, 16> indices;
};

inline MemRefType getBytesType(MLIRContext *context, Attribute space) {
  return MemRefType::get({ShapedType::kDynamic}, IntegerType::get(context, 8),
                         AffineMap(), space);
}

/// The sizes that the allocation `op` is given for its dynamic dimensions.
SmallVector<Value> getDynamicSizes(OpBuilder &builder, Operation *op);

/// Replaces all uses of `from`. If `to` has another layout, updates the types
/// of the views that are derived from it.
void replaceBuffer(Value from, Value to);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_SLICER_H
