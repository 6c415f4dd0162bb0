//===- Settings.h - The planning options, parsed ----------------*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_SETTINGS_H
#define ARENAPLANNER_SUPPORT_SETTINGS_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir::arena {
namespace packing {
enum class Algorithm : uint8_t;
} // namespace packing

enum class ArenaMode : uint8_t { Allocate, Arg, AddArg, Global, Stack };

/// A tier and its capacity, or a memory space and its budget.
struct NamedSize {
  std::string name;
  uint64_t bytes = 0;
};

struct Settings {
  ArenaMode mode = ArenaMode::Allocate;
  packing::Algorithm algorithm = {};
  uint64_t effortInThousandths = 1000;
  uint64_t alignment = 1;
  bool typed = false;
  bool ioInArena = false;
  bool poison = false;
  bool sanitize = false;
  /// Whether to record the points of each op, for the analyses.
  bool recordsPoints = false;
  /// A budget without a name holds for each memory space that has none.
  std::vector<NamedSize> budgets;
  std::vector<NamedSize> tiers;
  std::string name;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_SETTINGS_H
