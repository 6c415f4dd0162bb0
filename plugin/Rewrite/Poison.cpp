//===- Poison.cpp - Fills slots as they start and end ---------------------===//
//
// A slot is filled before the op at each end of its segments. That op may be in
// a callee that shares the frame.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Poison.h"
#include "Rewrite/SlotEvents.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::arena;

/// The op that follows the boundary before `time`, and its procedure.
static std::pair<Operation *, unsigned> findBoundary(const Facts &facts,
                                                     unsigned procedure,
                                                     Time time,
                                                     bool entersCallees) {
  while (true) {
    const ProcedureFacts &current = facts.procedures[procedure];
    const auto *boundary = llvm::partition_point(
        current.boundaries, [&](Boundary other) { return other.time < time; });
    if (boundary != current.boundaries.end() && boundary->time == time)
      return {boundary->next, procedure};
    const auto *call =
        llvm::partition_point(current.calls, [&](const CallFacts &c) {
          return c.segment.end <= time;
        });
    if (!entersCallees || call == current.calls.end() ||
        time <= call->segment.begin ||
        facts.hierarchy.hosting[call->callee].frame != FrameKind::Merged)
      return {nullptr, 0};
    time -= call->toCallerTime({}).begin;
    procedure = call->callee;
  }
}

/// The bytes of a slot that none of its `partners` may hold around `time`.
static SmallVector<packing::Range, 2>
findOwnBytes(ArrayRef<SlotRequest> slots, ArrayRef<Place> places, unsigned slot,
             ArrayRef<unsigned> partners, Time time) {
  uint64_t start = places[slot].offset, size = slots[slot].footprint.size;
  auto toOwn = [&](uint64_t offset) {
    return std::clamp(offset, start, start + size) - start;
  };
  SmallVector<std::pair<uint64_t, uint64_t>> taken = {{size, size}};
  for (unsigned other : partners) {
    Segment life = slots[other].lifetime.getHull();
    uint64_t offset = places[other].offset;
    if (places[other].pool == places[slot].pool && life.begin <= time &&
        time <= life.end)
      taken.emplace_back(toOwn(offset),
                         toOwn(offset + slots[other].footprint.size));
  }
  llvm::sort(taken);
  SmallVector<packing::Range, 2> own;
  uint64_t next = 0;
  for (auto [begin, end] : taken) {
    if (next < begin || slots[slot].tailBytes)
      own.push_back({next, begin});
    next = std::max(next, end);
  }
  return own;
}

std::vector<std::vector<Fill>> arena::findFills(const Decision &decision,
                                                const Settings &settings) {
  const Facts &facts = decision.facts;
  std::vector<std::vector<Fill>> fills(facts.procedures.size());
  for (auto [owner, procedure] : llvm::enumerate(facts.procedures)) {
    DenseMap<unsigned, SmallVector<unsigned, 2>> partners;
    for (packing::Overlap overlap : procedure.overlaps) {
      partners[overlap.producer].push_back(overlap.consumed);
      partners[overlap.consumed].push_back(overlap.producer);
    }
    for (auto [index, slot] : llvm::enumerate(procedure.slots)) {
      // Other threads may still be using workgroup memory.
      if (slot.isWorkgroupMemory ||
          (slot.footprint.size == 0 && !slot.tailBytes) ||
          (settings.sanitize &&
           isSanitized(slot, facts.program.procedures[owner])))
        continue;
      for (Segment segment : slot.lifetime.getSegments())
        for (Time time : {segment.begin, segment.end})
          if (auto [op, host] = findBoundary(facts, owner, time,
                                             !slot.results && !slot.tailBytes);
              op)
            for (packing::Range bytes : findOwnBytes(
                     procedure.slots, decision.layout.procedures[owner].slots,
                     index, partners.lookup(index), time))
              fills[host].push_back(
                  {op, unsigned(owner), unsigned(index), bytes});
    }
  }
  return fills;
}

/// -1 in an integer and NaN in a float. Null for other types.
static TypedAttr getAllOnes(Type type) {
  if (auto number = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(number.getFloatSemantics(),
                                        APInt::getAllOnes(number.getWidth())));
  if (type.isSignlessIntOrIndex())
    return IntegerAttr::get(
        type,
        APInt::getAllOnes(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
  return {};
}

void arena::emitFill(OpBuilder &builder, Location loc, Value range,
                     Slicer &slicer) {
  auto type = cast<MemRefType>(range.getType());
  TypedAttr pattern = getAllOnes(type.getElementType());
  if (!pattern)
    return;
  Value element = create<arith::ConstantOp>(builder, loc, pattern);
  Value begin = slicer.getIndex(0);
  Value end = type.hasStaticShape()
                  ? slicer.getIndex(type.getDimSize(0))
                  : create<memref::DimOp>(builder, loc, range, begin);
  auto loop = create<scf::ForOp>(builder, loc, begin, end, slicer.getIndex(1));
  OpBuilder body = OpBuilder::atBlockBegin(loop.getBody());
  create<memref::StoreOp>(body, loc, element, range, loop.getInductionVar());
}
