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

/// The bytes [begin, end) of a memory space or a tier, or of all if it has no
/// name.
struct NamedRange {
  std::string name;
  uint64_t begin = 0;
  uint64_t end = 0;
};

enum class Addressing : uint8_t { Bytes, Typed, Offsets };

/// The most private copies that any slot gets, over all the parallel loops and
/// tasks around it, in its own function and in its callers.
constexpr uint64_t kMaxCopies = 1024;

struct Settings {
  bool isTyped() const { return addressing == Addressing::Typed; }
  /// If so, `mode` is `Global`, although no global is made.
  bool writesOffsets() const { return addressing == Addressing::Offsets; }

  ArenaMode mode = ArenaMode::Allocate;
  packing::Algorithm algorithm = {};
  uint64_t effortInThousandths = 1000;
  uint64_t alignment = 1;
  Addressing addressing = Addressing::Bytes;
  bool hasTail = false;
  bool ioInArena = false;
  /// False with `sanitize` and with offsets, whatever the option says.
  bool overlap = false;
  bool poison = false;
  bool sanitize = false;
  /// Whether to record the points of each op, for the analyses.
  bool recordsPoints = false;
  /// A budget without a name holds for each memory space that has none.
  std::vector<NamedSize> budgets;
  std::vector<NamedSize> tiers;
  std::vector<NamedRange> reserved;
  /// Zero for no limit.
  unsigned workers = 0;
  std::vector<std::string> trustedDialects;
  std::string name;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_SETTINGS_H
