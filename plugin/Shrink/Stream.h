//===- Stream.h - Several ops that run row by row in one loop ---*- C++ -*-===//
//
// A stream computes the result of its last op, the root, a few rows at a time,
// and the rows of its other ops just before they are needed. No row is
// computed twice. Rows that are read once are computed where they are read.
// Rows that are read again, by a window or by a second user, wait in a ring. An
// op that keeps its rows so is a stage:
//
//   tick        0    1    2    3    4    5
//   conv 3x3    r0   r1   r2   r3   r4         ring of 3 rows
//   conv 3x3         r0   r1   r2   r3   r4    ring of 3 rows, padded
//   conv 3x3/2                 r0        r1    the root
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_STREAM_H
#define ARENAPLANNER_SHRINK_STREAM_H

#include "Shrink/Profile.h"
#include "Shrink/Schedule.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::arena::shrink {

struct Member {
  const Profile::Step *step = nullptr;
  /// For a linalg op, the loop that is split.
  unsigned loop = 0;
  /// None if rows are produced where they are read.
  std::optional<Stage> stage;
};

/// Members in program order. The last is the root.
using Stream = SmallVector<Member, 0>;

/// The op that a stream ends with, and how it is split.
struct Root {
  unsigned position = 0;
  unsigned loop = 0;
  int64_t rowsPerStep = 1;
  /// Whether a pad may be a stage whose ring is its reader's window. That saves
  /// a copy of the window, and costs the padding in each such ring.
  bool keepsPaddedWindows = true;
};

/// The root's result may lie `lead` bytes below a tensor that the loop
/// consumes, and so share `bytes` with it.
struct Overlap {
  Value tensor;
  int64_t lead = 0;
  int64_t bytes = 0;
};

/// The ways to split the op at `position` that are worth trying.
SmallVector<Root> getRoots(const Profile &profile, unsigned position);

/// Grows a stream backwards from its root, and schedules each op as late as
/// its readers allow. Changes no IR.
class StreamBuilder {
public:
  StreamBuilder(const Profile &profile, Root root);

  /// Takes the previous op into the stream if it can. Otherwise that op stays
  /// in front of the loop. Returns false once no earlier op could join.
  bool grow();

  /// The position of the earliest op considered.
  unsigned getBegin() const { return begin; }
  unsigned getNumMembers() const { return members.size(); }
  /// The most bytes live from there to the root.
  int64_t getPeak() const;
  /// The largest, which the peak does not allow for.
  Overlap getOverlap() const;
  /// Whether the pieces are large enough to hide the cost of the loop.
  bool isEfficient() const;
  bool keepsPaddedWindow() const { return hasPaddedWindow; }

  Stream getStream() const;

private:
  /// What the members want from a tensor whose op has not been considered.
  struct Request {
    SmallVector<Demand, 2> demands;
    /// How many of its uses belong to members that can do with rows.
    unsigned numUses = 0;
    /// Whether a view of it is used after the root.
    bool isNeededWhole = false;
  };

  bool tryAdd(Request request);
  bool tryAddRearrangement(const Request &request);
  std::optional<Stage> scheduleRearrangement(const Request &request) const;
  bool tryAddCompute(const Request &request);
  void addCompute(unsigned loop, const Demand &rows,
                  std::optional<Stage> stage);
  void countWork(const Axis &split, int64_t count);
  Request *requestRows(Value tensor);
  void keepRing(const Stage &stage, ArrayRef<Demand> demands);
  void holdRows(const Demand &demand);
  int64_t getRowBytes(unsigned dim) const;
  void tryOverlap(Value tensor, const Request &request, Overlap &largest) const;

  const Profile::Step &current() const { return profile.getSteps()[begin]; }

  const Profile &profile;
  Root root;
  unsigned begin;
  /// From the root backwards.
  SmallVector<Member, 0> members;
  /// For the results of ops that could still join, and for the arguments of the
  /// block.
  llvm::SmallMapVector<Value, Request, 4> requests, argumentRequests;
  /// What some member reads other than by rows, without its views.
  DenseSet<Value> readWhole;
  /// The last epilogue that was added, if its layer could follow it.
  const Profile::Step *epilogue = nullptr;
  bool hasPaddedWindow = false;
  /// The largest with a tensor whose op stays in front of the loop.
  Overlap overlap;
  /// Bytes that are live during the whole loop.
  int64_t keptBytes = 0;
  /// Bytes of short-lived rows, by distance from the root, and their maximum.
  SmallVector<int64_t> heldBytes;
  int64_t mostHeldBytes = 0;
  /// How many pieces are computed, and how many of their iterations could
  /// run in vectors.
  uint64_t numPieces = 0;
  uint64_t numIterations = 0;
  /// The largest tensor that is split, and the largest that is cut into thin
  /// columns.
  int64_t largestBytes = 0;
  int64_t thinBytes = 0;
};

/// Replaces the members of `stream` with one loop. Cannot fail.
void emitStream(const Stream &stream);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_STREAM_H
