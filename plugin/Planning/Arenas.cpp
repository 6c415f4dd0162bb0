//===- Arenas.cpp - From root frames to arenas ----------------------------===//
//
// Each part of a root frame is an arena of its own, except that in global mode
// all roots share one arena for each pool.
//
//===----------------------------------------------------------------------===//

#include "Planning/Arenas.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::arena;

static void appendWord(std::string &name, StringRef word) {
  name += '_';
  for (char c : word)
    name += llvm::isAlnum(c) ? c : '_';
}

static void nameArenas(const Facts &facts, const Settings &settings,
                       Layout &layout) {
  bool hasOneOwner = llvm::all_of(layout.arenas, [&](const ArenaLayout &arena) {
    return arena.roots == layout.arenas.front().roots;
  });
  SymbolTableCollection tables;
  llvm::StringSet<> taken;
  for (ArenaLayout &arena : layout.arenas) {
    const Pool &pool = layout.pools[arena.pool];
    std::string stem = settings.name;
    if (!pool.symbolTable && !hasOneOwner)
      if (auto owner = facts.program.procedures[arena.roots.front()]
                           .op->getAttrOfType<StringAttr>(
                               SymbolTable::getSymbolAttrName()))
        appendWord(stem, owner);
    if (pool.tier)
      appendWord(stem, settings.tiers[*pool.tier].name);
    if (pool.memorySpace)
      appendWord(stem, getMemorySpaceName(pool.memorySpace));
    if (settings.isTyped()) {
      std::string type;
      llvm::raw_string_ostream(type) << pool.elementType;
      appendWord(stem, type);
    }
    arena.name = stem;
    for (unsigned suffix = 0;
         (pool.symbolTable && !settings.writesOffsets() &&
          tables.getSymbolTable(pool.symbolTable).lookup(arena.name)) ||
         !taken.insert(arena.name).second;
         ++suffix)
      arena.name = stem + '_' + std::to_string(suffix);
  }
}

bool arena::ownsArena(const Facts &facts, unsigned procedure) {
  FrameKind frame = facts.hierarchy.hosting[procedure].frame;
  // With add-arg, an entry function has an arena even if it is also lent one.
  if (frame == FrameKind::Lent)
    return facts.program.procedures[procedure].isEntry;
  return frame == FrameKind::Root || frame == FrameKind::None;
}

void arena::collectArenas(const Facts &facts, const Settings &settings,
                          const RootStack &stack, Layout &layout) {
  DenseMap<unsigned, unsigned> globals;
  for (auto [index, hosting] : llvm::enumerate(facts.hierarchy.hosting)) {
    if (!ownsArena(facts, index))
      continue;
    for (const FramePart &part : layout.getFrame(index).parts) {
      unsigned position = layout.arenas.size();
      if (layout.pools[part.pool].symbolTable)
        position = globals.try_emplace(part.pool, position).first->second;
      if (position == layout.arenas.size())
        layout.arenas.push_back({"", part.pool});
      ArenaLayout &arena = layout.arenas[position];
      arena.roots.push_back(index);
      uint64_t address =
          hosting.frame == FrameKind::Lent ? 0 : part.address.value_or(0);
      arena.footprint.enlarge(stack.getFloor(index, part.pool));
      arena.footprint.enlarge(
          {address + part.footprint.size, part.footprint.alignment});
      arena.lowerBound = std::max(arena.lowerBound, part.lowerBound);
    }
  }
  nameArenas(facts, settings, layout);
}

std::optional<uint64_t> arena::findBudget(const Pool &pool,
                                          const Settings &settings) {
  std::optional<uint64_t> bytes;
  for (const NamedSize &budget : settings.budgets) {
    if (budget.name.empty())
      bytes = budget.bytes;
    else if (budget.name == getMemorySpaceName(pool.memorySpace))
      return budget.bytes;
  }
  return bytes;
}
