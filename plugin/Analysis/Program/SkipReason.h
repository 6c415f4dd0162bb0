//===- SkipReason.h - Why an allocation stays on the heap -------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_SKIPREASON_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_SKIPREASON_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::arena {

enum class SkipReason : uint8_t {
#define SKIP_REASON(Name, ...) Name,
#include "Analysis/Program/SkipReasons.def"
};

struct Skip {
  SkipReason reason;
  /// The op that is in the way, if it is not the allocation itself.
  Operation *cause = nullptr;
};

struct SkipText {
  StringRef id;
  StringRef explanation;
  StringRef remedy;
};

inline SkipText describe(SkipReason reason) {
  static constexpr SkipText texts[] = {
#define SKIP_REASON(Name, id, explanation, remedy) {id, explanation, remedy},
#include "Analysis/Program/SkipReasons.def"
  };
  return texts[static_cast<unsigned>(reason)];
}

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_SKIPREASON_H
