//===- OwnershipQueries.cpp - Finds the ownership queries -----------------===//

#include "Analysis/Ownership/OwnershipQueries.h"

using namespace mlir;
using namespace mlir::arena;

void OwnershipQueries::add(OwnershipQuery found) {
  const OwnershipQuery *query =
      queries.emplace_back(std::make_unique<OwnershipQuery>(std::move(found)))
          .get();
  byOp[query->op] = query;
  for (Operation *op : query->scaffolding)
    byOp[op] = query;
  for (const OwnershipAnswer &answer : query->answers)
    answers[answer.flag] = {answer, query};
}

OwnershipQueries::OwnershipQueries(const Program &program) {
  for (Operation *op : program.conditionalDeallocs)
    add(readConditionalDealloc(op));
  for (const Procedure &procedure : program.procedures)
    if (!procedure.incoming.empty() && isDeallocHelper(procedure.op))
      for (unsigned call : procedure.incoming)
        if (auto query = matchHelperCall(program.calls[call].op))
          add(std::move(*query));
}

std::optional<OwnershipQueries::Answer>
OwnershipQueries::findAnswer(Value flag) const {
  auto found = answers.find(flag);
  return found == answers.end() ? std::nullopt : std::optional(found->second);
}
