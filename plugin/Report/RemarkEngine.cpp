//===- RemarkEngine.cpp - A Plan for MLIR's remark engine -----------------===//
//
// One remark for each allocation: passed if it has a slot, and missed if it is
// skipped. The engine may hold a remark until its context ends, and copies
// none of its names, so they must last that long.
//
//===----------------------------------------------------------------------===//

#include "Report/Describe.h"
#include "Report/Report.h"
#include "Support/Compat.h"

#if ARENA_PLANNER_HAS_REMARK_ENGINE
#include "mlir/IR/Remarks.h"

#include <mutex>

using namespace mlir;
using namespace mlir::arena;

constexpr StringLiteral kRemarkCategory = "arena-plan";

bool arena::isRemarkEngineListening(MLIRContext *context) {
  // mlir-opt always has an engine, which hides its filters. So start a remark,
  // and overwrite it before it is sent.
  auto options = remark::RemarkOpts::name("").category(kRemarkCategory);
  for (auto start : {remark::passed, remark::missed}) {
    if (auto probe = start(UnknownLoc::get(context), options)) {
      probe = {};
      return true;
    }
  }
  return false;
}

static remark::RemarkOpts getRemarkOptions(StringRef name,
                                           const Allocation &allocation) {
  return remark::RemarkOpts::name(name)
      .category(kRemarkCategory)
      .function(StringAttr::get(allocation.location.getContext(),
                                allocation.function));
}

static void reportPlacements(const Plan &plan) {
  auto slots = listSlotsOfAllocations(plan);
  for (auto [allocation, own] : llvm::zip_equal(plan.allocations, slots)) {
    if (own.empty() && !allocation.hasUnlistedSlots)
      continue;
    auto placed = remark::passed(allocation.location,
                                 getRemarkOptions("planned", allocation));
    placed << remark::metric("Slots", own.size());
    if (own.empty())
      continue;
    auto [arena, slot, formula] = own.front();
    placed << remark::metric("Arena", arena->name);
    if (formula.empty())
      placed << remark::metric("Offset", slot->offset)
             << remark::metric("Size", slot->size);
    else
      placed << remark::metric("Size", formula);
    placed << remark::metric("Alignment", slot->alignment);
  }
}

void arena::feedRemarkEngine(const Plan &plan, bool isAccepted) {
  // The engine has no lock, and a nested pass runs on several threads.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  if (isAccepted)
    reportPlacements(plan);
  for (const Skipped &skipped : plan.skipped) {
    const Allocation &allocation = plan.allocations[skipped.allocation];
    auto missed = remark::missed(allocation.location,
                                 getRemarkOptions(skipped.reason, allocation));
    missed << remark::reason("{0}", skipped.explanation)
           << remark::suggest("{0}", skipped.remedy)
           << remark::metric("Type", allocation.type);
    if (skipped.cause)
      missed << remark::metric("Cause", describeLocation(skipped.cause));
  }
}
#else
bool mlir::arena::isRemarkEngineListening(MLIRContext *) { return false; }
void mlir::arena::feedRemarkEngine(const Plan &, bool) {}
#endif
