//===- Packing.h - Sizes and lifetimes in, offsets out ----------*- C++ -*-===//
//
// Buffers are rectangles that are fixed in time and free to move in address:
//
//   address
//     ^   +---+ +-----+
//     |   | b | |  c  |
//     | +-+---+-+-+---+
//     | |    a    |
//     +-+---------+------> time
//
// Nothing here depends on MLIR. Every function is pure: the same input gives
// the same output on any machine.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_H
#define ARENAPLANNER_PACKING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace mlir::arena::packing {

/// The half-open range of time [begin, end).
struct Segment {
  int64_t begin = 0;
  int64_t end = 0;
};

/// Sorted, disjoint, non-empty segments.
using Lifetime = llvm::SmallVector<Segment, 1>;

/// Two buffers may share bytes only if their lifetimes do not meet, or as an
/// `Overlap` allows.
struct Buffer {
  uint64_t size = 0;
  /// A power of two that divides the offset. It need not divide the size.
  uint64_t alignment = 1;
  Lifetime lifetime;
  /// The offset, if it is given.
  std::optional<uint64_t> pin = std::nullopt;
};

/// The half-open range of bytes [begin, end).
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Lets one buffer run into another from below, although their lifetimes meet:
/// the two may share bytes if `offset(producer) + lead <= offset(consumed)`.
struct Overlap {
  /// Indices of two different buffers.
  unsigned producer = 0;
  unsigned consumed = 0;
  int64_t lead = 0;
};

enum class Algorithm : uint8_t { Auto, Skyline, BestFit, FirstFit, Trivial };

struct Options {
  Algorithm algorithm = Algorithm::Auto;
  /// The steps that `Auto` may take after its first solution, and again if
  /// there are overlaps. Without a value, it is `getDefaultSteps` of the
  /// problem's size.
  std::optional<uint64_t> steps;
  /// If not zero, `Auto` aims its search at this height, and stops at the
  /// first solution that is no higher.
  uint64_t goal = 0;
  /// Bytes that no buffer may touch. The ranges may be in any order, overlap,
  /// or be empty.
  llvm::SmallVector<Range, 0> reserved = {};
  /// Only `Auto` makes use of them, and only if that lowers the height.
  llvm::SmallVector<Overlap, 0> overlaps = {};
};

struct Solution {
  /// One for each buffer.
  std::vector<uint64_t> offsets;
  /// The highest end of a buffer, pinned or not. Reserved ranges do not count.
  uint64_t height = 0;
  /// No solution is lower. This one is proved optimal if that is `height`.
  uint64_t lowerBound = 0;
  /// How many of the steps were taken.
  uint64_t steps = 0;
};

/// A pin that cannot hold.
class PinError : public llvm::ErrorInfo<PinError> {
public:
  enum class Kind : uint8_t {
    /// The pin is not a multiple of the buffer's alignment.
    Misaligned,
    /// The buffer touches the range at index `other` of `Options::reserved`.
    Reserved,
    /// The buffer meets the pinned buffer `other`, in both time and bytes.
    Overlap,
  };

  PinError(Kind kind, unsigned buffer, unsigned other = 0)
      : kind(kind), buffer(buffer), other(other) {}

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID; // NOLINT(readability-identifier-naming): LLVM's name.

  Kind kind;
  unsigned buffer;
  unsigned other;
};

/// The step limit at effort 1 for that many buffers.
uint64_t getDefaultSteps(size_t numBuffers);

/// Assigns offsets. Fails with a `PinError` on a pin that cannot hold. Other
/// errors are for a malformed buffer, range or overlap, and for a height that
/// might not fit in 63 bits.
llvm::Expected<Solution> pack(llvm::ArrayRef<Buffer> buffers,
                              const Options &options = {});

/// A height that no solution can beat: at least the most bytes live at once,
/// less those that overlaps may share. Saturates instead of overflowing.
uint64_t getLowerBound(llvm::ArrayRef<Buffer> buffers,
                       llvm::ArrayRef<Range> reserved = {},
                       llvm::ArrayRef<Overlap> overlaps = {});

/// Checks shared bytes, alignment, bounds, pins and reserved ranges. Shares no
/// code with the solvers.
llvm::Error verify(llvm::ArrayRef<Buffer> buffers, const Solution &solution,
                   llvm::ArrayRef<Range> reserved = {},
                   llvm::ArrayRef<Overlap> overlaps = {});

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_H
