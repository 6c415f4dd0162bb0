//===- Footprint.h - The bytes that a memref addresses ----------*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_FOOTPRINT_H
#define ARENAPLANNER_SUPPORT_FOOTPRINT_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace mlir::arena {

inline bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

struct Footprint {
  /// Makes room for `other` at the same address.
  void enlarge(Footprint other) {
    size = std::max(size, other.size);
    alignment = std::max(alignment, other.alignment);
  }

  uint64_t size = 0;
  uint64_t alignment = 1;
};

/// Sizes as the lowering to LLVM lays them out, under the data layout that
/// holds at one op.
class TargetSizes {
public:
  explicit TargetSizes(Operation *scope);

  /// The distance between two elements, and their alignment. Nothing if that
  /// is not known at compile time.
  std::optional<Footprint> getElement(Type type) const;

  /// Whether elements may end up closer than that: a lowering can narrow an
  /// index, and a pointer is given the most room that it could need.
  static bool isUpperBound(Type type);

  /// The largest value of a signed index.
  uint64_t getMaxSize() const;
  unsigned getIndexWidth() const { return indexWidth; }

private:
  std::optional<Footprint> computeElement(Type type) const;
  bool hasLayoutEntry(Type type) const;

  Operation *scope;
  DataLayout layout;
  unsigned indexWidth;
  mutable DenseMap<Type, std::optional<Footprint>> elements;
};

/// What an attribute such as `alignment` or `llvm.align` lets a lowering
/// assume. It may be null.
uint64_t readAlignment(Attribute attribute);

/// How many elements, gaps included, a buffer of `type` spans when it has the
/// given shape. Saturates. Nothing if the layout is not known to stay at or
/// after the start.
std::optional<uint64_t> countSpannedElements(MemRefType type,
                                             ArrayRef<int64_t> shape);

/// The name by which options and reports refer to a memory space.
std::string getMemorySpaceName(Attribute space);

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_FOOTPRINT_H
