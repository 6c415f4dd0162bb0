//===- PublicTail.cpp - From a tail to its part of the Plan ---------------===//
//
// The tails of callees are unfolded, with their formulas restated over the
// arguments of the entry function. A picture needs numbers, so each slot is
// also placed for one example.
//
//===----------------------------------------------------------------------===//

#include "Planning/PublicTail.h"
#include "Analysis/Tail/Evaluate.h"

using namespace mlir;
using namespace mlir::arena;

constexpr uint64_t kExampleValue = 64;

namespace {
/// One activation of a tail.
struct TailInstance {
  const TailLayout *tail;
  Formula offset;
  /// The calls that lead to it, innermost first.
  SmallVector<const CallFacts *> calls;
};
} // namespace

Tail arena::describeTail(const ArenaLayout &arena, const Facts &facts,
                         const Layout &layout, ArrayRef<unsigned> allocations) {
  Formulas &formulas = *facts.formulas;
  Tail tail{arena.tailOffset,
            toText(arena.sizeWithTail),
            {},
            arena.sizeFunction,
            kExampleValue};
  for (Formula leaf : listLeaves(arena.sizeWithTail))
    tail.variables.push_back({getLeafName(leaf), leaf->parameter.getArgNumber(),
                              leaf->kind == FormulaNode::Extent
                                  ? std::optional<unsigned>(leaf->number)
                                  : std::nullopt});

  // The offset and the size of each slot, and then the size of the arena.
  SmallVector<Formula> counts;
  SmallVector<TailInstance> stack = {
      {layout.findTail(arena.roots.front(), arena.pool),
       formulas.getNumber(arena.tailOffset),
       {}}};
  while (!stack.empty()) {
    TailInstance instance = stack.pop_back_val();
    auto restate = [&](Formula formula) {
      for (const CallFacts *call : instance.calls)
        formula = formulas.atCall(formula, call->op);
      return formula;
    };
    for (const auto &[tenant, offset, size, lifetime] :
         instance.tail->entries) {
      const ProcedureFacts &owner = facts.procedures[tenant.procedure];
      Formula start = formulas.add(instance.offset, restate(offset));
      if (tenant.kind == Tenant::Call) {
        const CallFacts &call = owner.calls[tenant.index];
        stack.push_back(
            {layout.findTail(call.callee, arena.pool), start, {&call}});
        llvm::append_range(stack.back().calls, instance.calls);
        continue;
      }
      const SlotRequest &request = owner.slots[tenant.index];
      counts.append({start, restate(size)});
      Slot slot{0, 0, request.footprint.alignment};
      for (Segment segment : request.lifetime.getSegments()) {
        for (const CallFacts *call : instance.calls)
          segment = call->toCallerTime(segment);
        slot.lifetime.push_back(segment);
      }
      facts.forEachSiteIn(tenant.procedure, request.occupants,
                          [&](unsigned site) {
                            slot.allocations.push_back(allocations[site]);
                          });
      llvm::sort(slot.allocations);
      slot.allocations.erase(llvm::unique(slot.allocations),
                             slot.allocations.end());
      tail.slots.push_back({std::move(slot), toText(counts.back())});
    }
  }
  counts.push_back(arena.sizeWithTail);

  SmallVector<uint64_t> numbers =
      estimate(counts, [](Formula) { return kExampleValue; });
  for (auto [index, slot] : llvm::enumerate(tail.slots)) {
    slot.example.offset = numbers[2 * index];
    slot.example.size = numbers[2 * index + 1];
  }
  tail.exampleSize = numbers.back();
  return tail;
}
