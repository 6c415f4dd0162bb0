//===- Nested.h - Looks for an op inside another ----------------*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_NESTED_H
#define ARENAPLANNER_SUPPORT_NESTED_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// Whether `root` or any op inside it `matches`.
inline bool anyNested(Operation *root,
                      function_ref<bool(Operation *)> matches) {
  return root
      ->walk([&](Operation *op) {
        return matches(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_NESTED_H
