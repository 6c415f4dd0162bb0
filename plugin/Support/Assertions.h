//===- Assertions.h - Checks that a program makes as it runs ----*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_ASSERTIONS_H
#define ARENAPLANNER_SUPPORT_ASSERTIONS_H

#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// Stops the program unless `value`, an index, is from zero to `limit`.
Operation *assertAtMost(OpBuilder &builder, Location loc, Value value,
                        OpFoldResult limit, const Twine &message);

/// The same for an extent and its `arena.max_shape`. In the message, `whose`
/// follows the number of the dimension.
Operation *assertExtentFits(OpBuilder &builder, Location loc, Value extent,
                            size_t dim, int64_t max, StringRef whose = "");

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_ASSERTIONS_H
