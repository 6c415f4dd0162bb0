//===- Blocks.h - Items joined into rectangles without waste ----*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_BLOCKS_H
#define ARENAPLANNER_PACKING_SOLVERS_BLOCKS_H

#include "Packing/Problem.h"
#include "Packing/Solvers/Effort.h"

#include <queue>

namespace mlir::arena::packing {

/// Joins items that together fill a rectangle, and those rectangles in turn:
///
///     stack         chain
///   +-------+
///   |   b   |    +---+-----+
///   +-------+    | a |  b  |
///   |   a   |    +---+-----+
///   +-------+
///
/// A block is an item or such a pair, and a root is a block that is in no
/// other. The roots make the coarse problem. It has the same loads and far
/// fewer items, but it may not have the best placement any more.
class Blocks {
public:
  /// Joins all that can be joined.
  Blocks(const Problem &problem, Random &random, StepLimit &allowed);

  /// Breaks blocks and joins the pieces anew, to be left with fewer.
  void improve(StepLimit &allowed);

  uint32_t size() const { return numRoots; }
  Problem getCoarseProblem() const;
  /// Turns a placement of the current coarse problem into one of the original.
  Placement expand(const Problem &coarse, const Placement &placement) const;

private:
  enum class Kind : uint8_t { Item, Stack, Chain };

  /// The first blocks are the problem's items.
  struct Block : Shape {
    Span span;
    Kind kind = Kind::Item;
    bool isRoot = false;
    /// The blocks `a` and `b` above.
    uint32_t first = 0, second = 0;
  };
  /// A root, as seen from the boundary where it starts or ends.
  struct Edge {
    uint64_t size;
    uint32_t otherEnd;
    uint32_t block;
  };
  using Edges = SmallVector<Edge, 0>;
  /// Two roots that could be joined.
  struct Match {
    uint32_t score, first, second;
    Kind kind;
    bool operator<(const Match &other) const {
      return std::tie(score, first, second) <
             std::tie(other.score, other.first, other.second);
    }
  };

  uint64_t getSecondOffset(const Block &block) const {
    return block.kind == Kind::Stack ? blocks[block.first].size : 0;
  }
  ArrayRef<Edge> scan(const Edges &edges);
  SmallVector<uint32_t, 4> findRootsOver(Span span);
  SmallVector<uint32_t, 4> findRootsOfSize(const Edges &edges, uint64_t size);
  void toggleRoot(uint32_t index);
  void addRoot(uint32_t index);
  void addMatch(Kind kind, uint32_t first, uint32_t second);
  bool join(Kind kind, uint32_t first, uint32_t second);
  void joinMatches();
  void split(uint32_t index);
  void rejoinAround(uint32_t index);

  const Problem &problem;
  Random &random;
  StepLimit *limit;
  std::vector<Block> blocks;
  /// Positions in `blocks` that can be used again.
  std::vector<uint32_t> unused;
  uint32_t numRoots = 0;
  /// The roots without holes that start, and that end, before each section.
  std::vector<Edges> starting, ending;
  std::priority_queue<Match> matches;

  /// What `rejoinAround` did, to undo it.
  SmallVector<uint32_t> toggled, made, broken, pieces;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_BLOCKS_H
