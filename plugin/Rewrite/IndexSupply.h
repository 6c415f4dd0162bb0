//===- IndexSupply.h - Makes index constants in bulk ------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_INDEXSUPPLY_H
#define ARENAPLANNER_REWRITE_INDEXSUPPLY_H

#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// New ops fill the holes that earlier work left all over the heap. Making them
/// at once, and using them in the order of their addresses, spares each later
/// walk of the IR a cache miss for each constant, and one for each of its
/// users.
class IndexSupply {
public:
  /// Prepares for about `count` constants.
  IndexSupply(MLIRContext *context, size_t count);
  IndexSupply(const IndexSupply &) = delete;
  IndexSupply &operator=(const IndexSupply &) = delete;
  ~IndexSupply();

  Value insert(OpBuilder builder, Location loc, IntegerAttr value);

private:
  /// Constants that are in no block yet, by falling address.
  std::vector<Operation *> spares;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_INDEXSUPPLY_H
