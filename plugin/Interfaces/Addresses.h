//===- Addresses.h - Where the raw address of a buffer goes -----*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_ADDRESSES_H
#define ARENAPLANNER_INTERFACES_ADDRESSES_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// Whether the result of `op` is the address of its operand.
bool takesAddress(Operation *op);

/// The buffer whose address `value` is, or null.
Value getAddressedBuffer(Value value);

/// If this use of an address only leads to tests for equality, those tests. It
/// may pass through a scratch array, as where `dealloc_helper` was inlined.
std::optional<SmallVector<Operation *, 1>> findComparisons(OpOperand &use);

/// Whether the op's result is the address `use` again, cast or moved by an
/// offset.
bool passesAddressOn(OpOperand &use);

/// Whether the op only loads or stores at the address `use`.
bool accessesAddress(OpOperand &use);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_ADDRESSES_H
