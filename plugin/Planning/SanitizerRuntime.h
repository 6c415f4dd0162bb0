//===- SanitizerRuntime.h - AddressSanitizer's interface --------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_SANITIZERRUNTIME_H
#define ARENAPLANNER_PLANNING_SANITIZERRUNTIME_H

#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// It tracks memory in aligned groups of this many bytes.
constexpr uint64_t kSanitizerGranule = 8;

/// Each takes an address and a size. The last returns an address, or zero.
constexpr StringLiteral kForbidFunction = "__asan_poison_memory_region";
constexpr StringLiteral kAllowFunction = "__asan_unpoison_memory_region";
constexpr StringLiteral kQueryFunction = "__asan_region_is_poisoned";
constexpr StringLiteral kSanitizerFunctions[] = {
    kForbidFunction, kAllowFunction, kQueryFunction};

inline FunctionType getSanitizerFunctionType(StringRef name, Builder builder) {
  Type index = builder.getIndexType();
  return builder.getFunctionType(
      {index, index}, name == kQueryFunction ? TypeRange(index) : TypeRange());
}

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_SANITIZERRUNTIME_H
