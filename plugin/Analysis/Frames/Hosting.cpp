//===- Hosting.cpp - Where each procedure's buffers can live --------------===//
//
// Visits the call graph from callers to callees, one recursion at a time. A
// procedure whose calls are all known, and can each hold a frame, is lent one
// by its callers. Any other is a root: it has storage of its own if the arena
// mode allows, and otherwise its sites stay on the heap.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Frames/Hosting.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "Support/Linkage.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "arena-plan"

using namespace mlir;
using namespace mlir::arena;

namespace {
struct CallNode {
  SmallVector<const CallNode *, 2> callees;
};

/// What the regions between an op and its procedure say about it.
struct Surroundings {
  uint64_t copies = 1;
  bool isConcurrent = false;
  /// Set if the op can have no slot of its own.
  std::optional<Skip> obstacle;
};

class FrameAssigner {
public:
  FrameAssigner(Program &program, Concurrency &concurrency,
                const Settings &settings)
      : program(program), concurrency(concurrency), settings(settings),
        activations(program.procedures.size()) {}

  CallHierarchy run();

private:
  struct Activation {
    bool mayOverlap = false;
    /// Whether its frame is at one place in a global arena, whoever calls it.
    bool hasFixedAddress = true;
    /// Whether planning can keep a pin in it clear of all other frames.
    bool allowsPins = false;
  };

  void findCycles();
  bool isReachable(Block *block);
  Surroundings getSurroundings(Operation *op, unsigned procedure);
  bool mayOverlapItself(unsigned index);
  void assignFrame(unsigned index);
  void assignRootFrame(unsigned index);
  bool allowsPins(unsigned index);
  std::optional<Skip> findObstacle(const Site &site);

  Program &program;
  Concurrency &concurrency;
  const Settings &settings;
  /// Of the regions that were asked about.
  llvm::df_iterator_default_set<Block *> reachableBlocks;
  CallHierarchy hierarchy;
  std::vector<Activation> activations;
  bool indirectCallsOverlap = false;
  /// With `arena-mode=arg`, the memory spaces of the arenas passed in.
  SmallPtrSet<Attribute, 2> argumentSpaces;
};
} // namespace

template <>
struct llvm::GraphTraits<const CallNode *> {
  using NodeRef = const CallNode *;
  using ChildIteratorType = const NodeRef *;
  // NOLINTBEGIN(readability-identifier-naming): named by GraphTraits.
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static auto child_begin(NodeRef node) { return node->callees.begin(); }
  static auto child_end(NodeRef node) { return node->callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

void FrameAssigner::findCycles() {
  size_t count = program.procedures.size();
  std::vector<CallNode> nodes(count + 2);
  CallNode &anyAddressTaken = nodes[count], &start = nodes[count + 1];
  start.callees.push_back(&anyAddressTaken);
  for (auto [procedure, node] : llvm::zip(program.procedures, nodes)) {
    start.callees.push_back(&node);
    if (procedure.isAddressTaken)
      anyAddressTaken.callees.push_back(&node);
    if (!procedure.indirectCalls.empty())
      node.callees.push_back(&anyAddressTaken);
    for (unsigned call : procedure.outgoing)
      node.callees.push_back(&nodes[program.calls[call].callee]);
  }

  hierarchy.hosting.resize(count);
  unsigned cycle = 0;
  for (auto members = llvm::scc_begin<const CallNode *>(&start);
       !members.isAtEnd(); ++members, ++cycle) {
    for (const CallNode *node : *members) {
      size_t index = node - nodes.data();
      if (node == &anyAddressTaken)
        hierarchy.indirectCycle = cycle;
      if (index >= count)
        continue;
      hierarchy.bottomUp.push_back(index);
      hierarchy.hosting[index].cycle = cycle;
      hierarchy.hosting[index].isRecursive = members.hasCycle();
    }
  }
}

/// A dominator tree could tell too, but takes far longer to build.
bool FrameAssigner::isReachable(Block *block) {
  if (block->isEntryBlock())
    return true;
  llvm::for_each(
      llvm::depth_first_ext(&block->getParent()->front(), reachableBlocks),
      [](Block *) {});
  return reachableBlocks.contains(block);
}

Surroundings FrameAssigner::getSurroundings(Operation *op, unsigned procedure) {
  const Hosting &hosting = hierarchy.hosting[procedure];
  Region *body = program.procedures[procedure].body;
  Surroundings result;
  result.copies = hosting.copies;
  while (true) {
    Block *block = op->getBlock();
    if (!isReachable(block))
      result.obstacle = Skip{SkipReason::NeverRuns};
    if (block->getParent() == body)
      break;
    op = block->getParentOp();
    Execution execution = concurrency.getExecution(op);
    if (execution.kind == Execution::Branch ||
        execution.kind == Execution::Loop)
      continue;
    result.isConcurrent = true;
    result.copies =
        llvm::SaturatingMultiply(result.copies, execution.getCopies());
    // A task could still be running when its function is entered again.
    bool isReentered = execution.completion && hosting.isRecursive &&
                       settings.mode == ArenaMode::Global;
    if (!result.obstacle && (result.copies > kMaxCopies || isReentered))
      result.obstacle = Skip{SkipReason::ConcurrentRegion, op};
  }
  if (!mayHaveSSADominance(*body))
    result.obstacle = Skip{SkipReason::NeverRuns};
  return result;
}

/// Looks only at the procedure's own callers; the caller of this function
/// spreads the answer over a cycle.
bool FrameAssigner::mayOverlapItself(unsigned index) {
  const Procedure &procedure = program.procedures[index];
  if (procedure.addressEscapes ||
      (procedure.isAddressTaken && indirectCallsOverlap))
    return true;
  // Kernels, coroutines and unknown ops are started in ways that we cannot see.
  if ((!isFunction(procedure.op) && procedure.op != program.root) ||
      procedure.isResumable || runsOnGPU(procedure.op))
    return true;
  return llvm::any_of(procedure.incoming, [&](unsigned number) {
    const Call &call = program.calls[number];
    return activations[call.caller].mayOverlap ||
           getSurroundings(call.op, call.caller).isConcurrent;
  });
}

void FrameAssigner::assignRootFrame(unsigned index) {
  const Procedure &procedure = program.procedures[index];
  Hosting &hosting = hierarchy.hosting[index];
  // All the threads of a kernel get the same arguments.
  bool takesArena = isFunction(procedure.op) && procedure.isEntry &&
                    !isMarkedAsKernel(procedure.op);
  bool hasStorage = true;
  switch (settings.mode) {
  case ArenaMode::Allocate:
  case ArenaMode::Stack:
    break;
  case ArenaMode::Global:
    hasStorage = !activations[index].mayOverlap;
    hosting.obstacle = SkipReason::ConcurrentFunction;
    hosting.discardsResults = !procedure.isEntry && procedure.incoming.empty();
    break;
  case ArenaMode::Arg:
    // An arena that is forwarded may be shared by overlapping activations.
    hasStorage = takesArena && !hosting.isRecursive &&
                 (procedure.incoming.empty() || !activations[index].mayOverlap);
    if (hasStorage && procedure.body->getNumArguments() != 0)
      if (Type type = procedure.body->getArgument(0).getType();
          isArenaType(type))
        argumentSpaces.insert(cast<MemRefType>(type).getMemorySpace());
    break;
  case ArenaMode::AddArg:
    hasStorage = takesArena && !procedure.isAddressTaken &&
                 !procedure.isReplaceable && procedure.incoming.empty();
    break;
  }
  hosting.frame = hasStorage ? FrameKind::Root : FrameKind::None;
}

void FrameAssigner::assignFrame(unsigned index) {
  const Procedure &procedure = program.procedures[index];
  Hosting &hosting = hierarchy.hosting[index];
  if (procedure.isResumable) {
    hosting.frame = FrameKind::None;
    hosting.obstacle = SkipReason::Coroutine;
    return;
  }
  if (procedure.incoming.empty() || procedure.isAddressTaken ||
      procedure.isReplaceable || hosting.isRecursive)
    return assignRootFrame(index);

  uint64_t copies = 1;
  for (unsigned number : procedure.incoming) {
    const Call &call = program.calls[number];
    Surroundings surroundings = getSurroundings(call.op, call.caller);
    if (surroundings.obstacle ||
        hierarchy.hosting[call.caller].frame == FrameKind::None)
      return assignRootFrame(index);
    copies = std::max(copies, surroundings.copies);
  }

  bool hasOneCall = procedure.incoming.size() == 1;
  unsigned caller = program.calls[procedure.incoming.front()].caller;
  bool canBeFixed = !activations[index].mayOverlap &&
                    activations[caller].hasFixedAddress &&
                    llvm::all_of(procedure.incoming, [&](unsigned call) {
                      return program.calls[call].caller == caller;
                    });
  if (!procedure.isEntry && !settings.writesOffsets()) {
    hosting.frame = hasOneCall ? FrameKind::Merged : FrameKind::Lent;
    hosting.borrowsResultSlots = true;
  } else if (settings.mode == ArenaMode::AddArg) {
    hosting.frame = FrameKind::Lent;
  } else if (settings.mode == ArenaMode::Global && canBeFixed) {
    // Its addresses are constant, so they serve callers from outside too. For
    // those, the sanitizer needs a frame of its own to mark.
    hosting.frame =
        hasOneCall && !settings.sanitize ? FrameKind::Merged : FrameKind::Fixed;
    hosting.borrowsResultSlots = !procedure.isEntry && hasOneCall;
  } else {
    return assignRootFrame(index);
  }
  hosting.copies = copies;
  activations[index].hasFixedAddress =
      canBeFixed && hosting.frame != FrameKind::Lent;
}

/// Any procedure can name a global arena, and pins are followed up its direct
/// calls. In other modes it has to work in the frame that is the arena.
bool FrameAssigner::allowsPins(unsigned index) {
  const Procedure &procedure = program.procedures[index];
  const Hosting &hosting = hierarchy.hosting[index];
  auto callerAllows = [&](unsigned call) {
    return activations[program.calls[call].caller].allowsPins;
  };
  if (settings.mode == ArenaMode::Global)
    return !hosting.isRecursive && !procedure.isAddressTaken &&
           llvm::all_of(procedure.incoming, callerAllows);
  if (hosting.frame == FrameKind::Root)
    return settings.mode != ArenaMode::Arg ||
           (procedure.incoming.empty() && !procedure.isAddressTaken);
  if (hosting.frame != FrameKind::Merged)
    return false;
  const Call &call = program.calls[procedure.incoming.front()];
  return activations[call.caller].allowsPins &&
         !getSurroundings(call.op, call.caller).isConcurrent;
}

std::optional<Skip> FrameAssigner::findObstacle(const Site &site) {
  Surroundings surroundings;
  if (Operation *op = site.value.getDefiningOp())
    surroundings = getSurroundings(op, site.procedure);
  if (site.sharing != Sharing::None) {
    if (site.sharing == Sharing::Unknown || surroundings.isConcurrent ||
        !program.procedures[site.procedure].isKernel)
      return Skip{SkipReason::WorkgroupMemory};
    return surroundings.obstacle;
  }
  if (surroundings.obstacle)
    return surroundings.obstacle;
  const Hosting &hosting = hierarchy.hosting[site.procedure];
  if (hosting.frame == FrameKind::None)
    return Skip{hosting.obstacle};
  if (site.pin || settings.writesOffsets()) {
    if (surroundings.copies > 1)
      return Skip{SkipReason::SeveralSlots};
    if (!activations[site.procedure].allowsPins ||
        (surroundings.isConcurrent && settings.mode != ArenaMode::Global))
      return Skip{SkipReason::NoFixedOffset};
  }
  // With no usable argument at all, planning goes on, to tell the size needed.
  Attribute space = cast<BaseMemRefType>(site.value.getType()).getMemorySpace();
  if (!argumentSpaces.empty() && !argumentSpaces.contains(space) && space)
    return Skip{SkipReason::NoArenaArgument};
  return std::nullopt;
}

[[maybe_unused]] static StringRef getName(FrameKind kind) {
  switch (kind) {
  case FrameKind::Root:
    return "root";
  case FrameKind::Lent:
    return "lent";
  case FrameKind::Fixed:
    return "fixed";
  case FrameKind::Merged:
    return "merged";
  case FrameKind::None:
    return "none";
  }
  llvm_unreachable("unknown kind of frame");
}

CallHierarchy FrameAssigner::run() {
  findCycles();
  assert(hierarchy.bottomUp.size() == program.procedures.size() &&
         "each procedure is in one cycle");
  ArrayRef<unsigned> rest = hierarchy.bottomUp;
  while (!rest.empty()) {
    unsigned cycle = hierarchy.hosting[rest.back()].cycle;
    size_t size = 1;
    while (size < rest.size() &&
           hierarchy.hosting[rest[rest.size() - 1 - size]].cycle == cycle)
      ++size;
    ArrayRef<unsigned> members = rest.take_back(size);
    rest = rest.drop_back(size);

    auto noteIndirectCalls = [&](unsigned index) {
      for (Operation *call : program.procedures[index].indirectCalls)
        indirectCallsOverlap |= activations[index].mayOverlap ||
                                getSurroundings(call, index).isConcurrent;
    };
    llvm::for_each(members, noteIndirectCalls);
    bool mayOverlap = llvm::any_of(
        members, [&](unsigned index) { return mayOverlapItself(index); });
    for (unsigned index : members) {
      activations[index].mayOverlap = mayOverlap;
      assignFrame(index);
      activations[index].allowsPins = allowsPins(index);
      LLVM_DEBUG(llvm::dbgs()
                 << "frame of " << program.procedures[index].op->getLoc()
                 << ": " << getName(hierarchy.hosting[index].frame) << "\n");
      noteIndirectCalls(index);
    }
  }
  for (Site &site : program.sites)
    if (!site.skip)
      site.skip = findObstacle(site);
  return std::move(hierarchy);
}

CallHierarchy arena::assignFrames(Program &program, Concurrency &concurrency,
                                  const Settings &settings) {
  return FrameAssigner(program, concurrency, settings).run();
}
