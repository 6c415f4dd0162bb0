//===- Generators.h - Seeded families of packing problems -------*- C++ -*-===//

#ifndef ARENAPLANNER_TEST_PACKING_GENERATORS_H
#define ARENAPLANNER_TEST_PACKING_GENERATORS_H

#include "ArenaPlanner/Packing.h"

#include "llvm/ADT/StringRef.h"

#include <random>

namespace mlir::arena::packing::test {

/// Unlike the standard distributions, this is the same in every library.
class Dice {
public:
  explicit Dice(uint64_t seed) : engine(seed) {}
  /// A number in [low, high].
  int64_t roll(int64_t low, int64_t high) {
    return low + int64_t(engine() % uint64_t(high - low + 1));
  }

private:
  std::mt19937_64 engine;
};

struct Family {
  llvm::StringRef name;
  /// Makes about `count` buffers.
  std::vector<Buffer> (*generate)(int64_t count, Dice &dice);
};

llvm::ArrayRef<Family> getFamilies();
/// Problems that fit without any gap. For tests, not for benchmarks.
llvm::ArrayRef<Family> getTilings();

/// `family` must name one of those.
std::vector<Buffer> generate(llvm::StringRef family, int64_t count,
                             uint64_t seed = 1);

/// A network of `numLoops` loops. Each consumes one tensor and produces the
/// next, through rings that start late, and some tensors are needed again.
std::vector<Buffer> generateStreams(int64_t numLoops, Dice &dice,
                                    llvm::SmallVectorImpl<Overlap> &overlaps);

inline Buffer makeBuffer(int64_t begin, int64_t end, uint64_t size,
                         uint64_t alignment = 1) {
  return {size, alignment, {{begin, end}}};
}

} // namespace mlir::arena::packing::test

#endif // ARENAPLANNER_TEST_PACKING_GENERATORS_H
