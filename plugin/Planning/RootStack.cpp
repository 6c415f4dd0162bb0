//===- RootStack.cpp - Where each entry function's frame goes -------------===//

#include "Planning/RootStack.h"
#include "Planning/PartPacker.h"

using namespace mlir;
using namespace mlir::arena;

static void enlarge(SmallVectorImpl<Footprint> &extents, unsigned pool,
                    Footprint other) {
  extents.resize(std::max<size_t>(extents.size(), pool + 1));
  extents[pool].enlarge(other);
}

static void enlarge(SmallVectorImpl<Footprint> &extents,
                    ArrayRef<Footprint> others) {
  for (auto [pool, other] : llvm::enumerate(others))
    enlarge(extents, pool, other);
}

RootStack::RootStack(const Facts &facts, const Settings &settings)
    : facts(facts), mode(settings.mode) {
  // Cycles also count two nodes that are no procedures.
  floors.resize(facts.procedures.size() + 2);
  tops.resize(floors.size());
}

void RootStack::enter(unsigned procedure) {
  const CallHierarchy &hierarchy = facts.hierarchy;
  unsigned cycle = hierarchy.hosting[procedure].cycle;
  auto getCycle = [&](unsigned index) {
    return hierarchy.hosting[index].cycle;
  };
  // Tops of this cycle are still empty, so its members may overlap. None of
  // their buffers is live across a call of another.
  for (; position < hierarchy.bottomUp.size() &&
         getCycle(hierarchy.bottomUp[position]) == cycle;
       ++position) {
    const Procedure &member =
        facts.program.procedures[hierarchy.bottomUp[position]];
    for (unsigned call : member.outgoing)
      enlarge(floors[cycle], tops[getCycle(facts.program.calls[call].callee)]);
    if (!member.indirectCalls.empty())
      enlarge(floors[cycle], addressTakenTop);
  }
  enlarge(tops[cycle], floors[cycle]);
  if (facts.program.procedures[procedure].isAddressTaken)
    enlarge(addressTakenTop, tops[cycle]);
}

Footprint RootStack::getFloor(unsigned procedure, unsigned pool) const {
  Region *body = facts.program.procedures[procedure].body;
  bool forwardsArena = mode == ArenaMode::Arg && body->getNumArguments() != 0 &&
                       !body->getArgument(0).use_empty();
  const Extents &floor = floors[facts.hierarchy.hosting[procedure].cycle];
  return (mode == ArenaMode::Global || forwardsArena) && pool < floor.size()
             ? floor[pool]
             : Footprint();
}

/// Callers learn of the pins by themselves, and can use the bytes below them.
static uint64_t getEndWithoutPins(const FramePart &part) {
  uint64_t end = 0;
  for (auto [buffer, offset] : llvm::zip_equal(part.buffers, part.offsets))
    if (!buffer.pin)
      end = std::max(end, offset + buffer.size);
  return end;
}

LogicalResult RootStack::placeRoot(unsigned index, Layout &layout) {
  const Procedure &procedure = facts.program.procedures[index];
  Extents &top = tops[facts.hierarchy.hosting[index].cycle];
  for (FramePart &part :
       layout.frames[layout.procedures[index].frames[0]].parts) {
    uint64_t address = part.isAbsolute
                           ? 0
                           : llvm::alignTo(getFloor(index, part.pool).size,
                                           layout.getGranule(part));
    uint64_t end = llvm::SaturatingAdd(address, part.footprint.size);
    if (end > procedure.sizes->getMaxSize())
      return emitOverflowError(procedure);
    part.address = address;
    if (!layout.pools[part.pool].isWorkgroupMemory)
      enlarge(top, part.pool,
              {part.isAbsolute ? getEndWithoutPins(part) : end,
               part.footprint.alignment});
  }
  if (procedure.isAddressTaken)
    enlarge(addressTakenTop, top);
  return success();
}
