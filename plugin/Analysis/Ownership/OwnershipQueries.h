//===- OwnershipQueries.h - Finds the ownership queries ---------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERIES_H
#define ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERIES_H

#include "Analysis/Program/Program.h"
#include "Interfaces/Deallocation.h"

namespace mlir::arena {

class OwnershipQueries {
public:
  struct Answer : OwnershipAnswer {
    const OwnershipQuery *query;
  };

  explicit OwnershipQueries(const Program &program);

  /// The query that `op` is, or is scaffolding of.
  const OwnershipQuery *find(Operation *op) const { return byOp.lookup(op); }
  std::optional<Answer> findAnswer(Value flag) const;

private:
  void add(OwnershipQuery found);

  std::vector<std::unique_ptr<OwnershipQuery>> queries;
  DenseMap<Operation *, const OwnershipQuery *> byOp;
  DenseMap<Value, Answer> answers;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERIES_H
