//===- OwnershipWalk.h - Whether a borrowed buffer is freed -----*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPWALK_H
#define ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPWALK_H

#include "Analysis/Ownership/OwnershipQueries.h"
#include "Interfaces/Conditions.h"

#include <set>

namespace mlir::arena {

/// Appends the values that `buffer` may be a view or a copy of. Returns false
/// if it may also be foreign: an argument of an entry function, say.
bool getOrigins(Value buffer, const Program &program,
                SmallVectorImpl<Value> &origins);

/// The deallocation pipeline passes a false flag beside each buffer that it
/// only borrows. This walks back from a dealloc with both the buffer and the
/// conditions of freeing it, and drops each path on which they contradict.
class OwnershipWalk {
public:
  OwnershipWalk(const Program &program, const OwnershipQueries &queries)
      : program(program), queries(queries) {}

  /// `mayBeEscaped` says that a foreign buffer on the way may be a site that
  /// escaped, so that having a site's address does not make it harmless.
  bool mayFreeForeign(Free free, bool mayBeEscaped);

private:
  /// `buffer` is freed only if all the conditions are met.
  struct Path {
    Value buffer;
    SmallVector<Condition, 2> conditions;
  };

  /// The buffer with `followsAddresses`, and then the conditions.
  using PathKey = SmallVector<std::pair<const void *, bool>, 4>;

  void push(const Path &path);
  void pushWith(Path rest, ArrayRef<Condition> implied);
  bool expandLogic(const Path &rest, Condition condition);
  bool expandAddressTest(const Path &rest, Condition condition);
  bool expandAnswer(const Path &rest, Condition condition);
  bool simplify(const Path &path, unsigned index);
  bool isExcluded(const Path &path, OpOperand &edge);
  bool followMerge(const Path &path, Value merge);
  bool followCall(const Path &path);
  bool advance(const Path &path);

  const Program &program;
  const OwnershipQueries &queries;
  DominanceInfo dominance;
  /// Paths that are waiting, or known to be harmless.
  std::set<PathKey> seen;
  SmallVector<Path> stack;
  bool followsAddresses = true;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPWALK_H
