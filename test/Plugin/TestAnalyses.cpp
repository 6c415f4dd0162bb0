//===- TestAnalyses.cpp - Passes that ask the public analyses -------------===//

#include "TestAnalyses.h"
#include "ArenaPlanner/Analyses.h"
#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::arena;

static StringRef getLabel(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getName().getValue() : "";
}

static void printLabels(raw_ostream &os, StringRef title,
                        const std::optional<SmallVector<Value>> &values) {
  os << title << (!values ? " unknown" : values->empty() ? " none" : "");
  if (values)
    for (Value value : *values)
      os << " " << getLabel(value.getLoc());
}

namespace {
/// Prints every answer about the ops and arguments that have a NameLoc.
struct PrintAnalysesPass : PassWrapper<PrintAnalysesPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrintAnalysesPass)

  PrintAnalysesPass() = default;
  PrintAnalysesPass(const PrintAnalysesPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-print-analyses"; }

  static void printSlots(Value buffer, const PlanAnalysis &plan) {
    auto slots = plan.getSlots(buffer);
    llvm::outs() << "; slots" << (slots ? "" : " unknown");
    if (slots)
      for (auto [arena, slot] : *slots)
        llvm::outs() << " " << slot->offset << "+" << slot->size;
  }

  static void printPeaks(const PlanAnalysis &plan) {
    for (const Arena &arena : plan.getPlan()->arenas) {
      PlanAnalysis::Peak peak = *plan.getPeak(arena);
      llvm::outs() << "peak of " << arena.name << ": " << peak.bytes
                   << " bytes in " << peak.slots.size() << " slots at";
      for (Operation *op : peak.ops)
        llvm::outs() << " " << op->getName() << "(" << getLabel(op->getLoc())
                     << ")";
      llvm::outs() << "\n";
    }
  }

  void print(const LifetimeAnalysis &lifetimes, const PlanAnalysis &plan) {
    SmallVector<Value> buffers;
    SmallVector<Operation *> ops;
    auto add = [&](ValueRange values) {
      for (Value value : values)
        if (!getLabel(value.getLoc()).empty())
          buffers.push_back(value);
    };
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
        add(op->getResults());
      else if (!getLabel(op->getLoc()).empty())
        ops.push_back(op);
      for (Region &region : op->getRegions())
        add(region.empty() ? ValueRange() : region.getArguments());
    });

    raw_ostream &os = llvm::outs();
    for (Value buffer : buffers) {
      os << getLabel(buffer.getLoc());
      printLabels(os, ": is", lifetimes.getAllocations(buffer));
      SmallVector<Value> conflicts;
      for (Value other : buffers)
        if (lifetimes.mayConflict(buffer, other))
          conflicts.push_back(other);
      printLabels(os, "; conflicts", conflicts);
      printSlots(buffer, plan);
      os << "\n";
    }
    for (Operation *op : ops) {
      os << "at " << getLabel(op->getLoc());
      printLabels(os, ": live", lifetimes.getLiveAt(op));
      os << "\n";
    }
    if (succeeded(plan.getStatus()))
      printPeaks(plan);
    if (failed(lifetimes.getStatus()) || failed(plan.getStatus()))
      signalPassFailure();
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (budget.empty())
      return print(getAnalysis<LifetimeAnalysis>(),
                   getAnalysis<PlanAnalysis>());
    ArenaPlanOptions options;
    options.budget = budget;
    print(LifetimeAnalysis(getOperation(), options),
          PlanAnalysis(getOperation(), options));
  }

  Option<std::string> budget{*this, "budget"};
};

struct GlobalPlanAnalysis : PlanAnalysis {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GlobalPlanAnalysis)

  GlobalPlanAnalysis(Operation *root) : PlanAnalysis(root, {"global"}) {}
};

/// Holds the conflicts against a global arena. Buffers conflict if the plan has
/// them live together, and do not if it always gives them the same bytes.
struct CheckAnalysesPass : PassWrapper<CheckAnalysesPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckAnalysesPass)

  using Placement = PlanAnalysis::Placement;

  StringRef getArgument() const override { return "test-check-analyses"; }

  static bool areLiveTogether(ArrayRef<Placement> lhs,
                              ArrayRef<Placement> rhs) {
    for (Placement a : lhs)
      for (Placement b : rhs)
        if (a.arena == b.arena && a.slot != b.slot)
          for (packing::Segment x : a.slot->lifetime)
            for (packing::Segment y : b.slot->lifetime)
              if (x.begin < y.end && y.begin < x.end)
                return true;
    return false;
  }

  static bool alwaysShareBytes(ArrayRef<Placement> lhs,
                               ArrayRef<Placement> rhs) {
    const Slot &a = *lhs.front().slot, &b = *rhs.front().slot;
    return lhs.size() == 1 && rhs.size() == 1 &&
           lhs.front().arena == rhs.front().arena &&
           std::max(a.offset, b.offset) <
               std::min(a.offset + a.size, b.offset + b.size);
  }

  void runOnOperation() override {
    auto &lifetimes = getAnalysis<LifetimeAnalysis>();
    auto &plan = getAnalysis<GlobalPlanAnalysis>();
    SmallVector<std::pair<Value, SmallVector<Placement, 1>>> planned;
    getOperation()->walk([&](memref::AllocOp op) {
      if (auto slots = plan.getSlots(op))
        planned.emplace_back(op, *slots);
    });
    size_t numTogether = 0, numSharing = 0;
    for (auto [index, lhs] : llvm::enumerate(planned)) {
      for (const auto &rhs : llvm::drop_begin(planned, index)) {
        bool together = areLiveTogether(lhs.second, rhs.second);
        if (!together && !alwaysShareBytes(lhs.second, rhs.second))
          continue;
        ++(together ? numTogether : numSharing);
        if (lifetimes.mayConflict(lhs.first, rhs.first) == together)
          continue;
        emitError(lhs.first.getLoc(), together ? "missed" : "false")
                .append(" conflict")
                .attachNote(rhs.first.getLoc())
            << "with this";
        return signalPassFailure();
      }
    }
    emitRemark(getOperation()->getLoc())
        << numTogether << " pairs conflict, " << numSharing << " share bytes";
  }
};

/// A toolchain that knows only `LifetimeAnalysis`. Allocations that do not
/// conflict share a global, and a global is wiped where nothing in it is live.
/// The differential tests then run the program.
struct ShareGlobalsPass
    : PassWrapper<ShareGlobalsPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShareGlobalsPass)

  static constexpr int64_t kMaxElements = 512;
  using Group = SmallVector<Value>;

  StringRef getArgument() const override { return "test-share-globals"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    createArenaPlan()->getDependentDialects(registry);
  }

  /// The allocations that can move to a global, each with its own deallocs.
  llvm::MapVector<Value, SmallVector<Operation *>>
  findMovable(const LifetimeAnalysis &lifetimes) {
    llvm::MapVector<Value, SmallVector<Operation *>> movable;
    getOperation()->walk([&](memref::AllocOp op) {
      MemRefType type = op.getType();
      if (type.hasStaticShape() && type.getNumElements() <= kMaxElements &&
          type.getLayout().isIdentity() && !type.getMemorySpace() &&
          type.getElementType().isIntOrIndexOrFloat() &&
          !lifetimes.mayConflict(op, op))
        movable[op] = {};
    });
    getOperation()->walk([&](Operation *op) {
      if (!isa<memref::DeallocOp, memref::ReallocOp>(op))
        return;
      auto freed = lifetimes.getAllocations(op->getOperand(0));
      for (Value buffer : freed.value_or(Group())) {
        if (freed->size() > 1 || isa<memref::ReallocOp>(op))
          movable.erase(buffer);
        else if (movable.count(buffer))
          movable[buffer].push_back(op);
      }
    });
    return movable;
  }

  void runOnOperation() override {
    auto &lifetimes = getAnalysis<LifetimeAnalysis>();
    auto movable = findMovable(lifetimes);
    SmallVector<Group> groups;
    for (Value buffer : llvm::make_first_range(movable)) {
      Group *group = llvm::find_if(groups, [&](const Group &others) {
        return llvm::none_of(others, [&](Value other) {
          return lifetimes.mayConflict(buffer, other);
        });
      });
      (group == groups.end() ? groups.emplace_back() : *group)
          .push_back(buffer);
    }
    SmallVector<std::pair<Operation *, size_t>> wipes;
    getOperation()->walk([&](Operation *op) {
      if (!isa<memref::LoadOp, memref::StoreOp, memref::CopyOp,
               CallOpInterface>(op))
        return;
      for (auto [index, group] : llvm::enumerate(groups))
        if (llvm::none_of(group, [&](Value buffer) {
              return lifetimes.mayBeLiveAt(buffer, op);
            }))
          return wipes.push_back({op, index});
    });

    Location loc = getOperation().getLoc();
    auto builder = OpBuilder::atBlockBegin(getOperation().getBody());
    auto type = MemRefType::get({kMaxElements * 8}, builder.getI8Type());
    auto getName = [](size_t index) { return "group" + std::to_string(index); };
    auto getGlobal = [&](size_t index) -> Value {
      return create<memref::GetGlobalOp>(builder, loc, type, getName(index));
    };
    // The last is never written.
    for (size_t index = 0; index <= groups.size(); ++index)
      create<memref::GlobalOp>(
          builder, loc, getName(index), builder.getStringAttr("private"), type,
          builder.getUnitAttr(), false, builder.getI64IntegerAttr(4096));
    for (auto [op, index] : wipes) {
      builder.setInsertionPoint(op);
      Value zeros = getGlobal(groups.size());
      create<memref::CopyOp>(builder, loc, zeros, getGlobal(index));
    }
    for (auto [index, group] : llvm::enumerate(groups)) {
      for (Value buffer : group) {
        builder.setInsertionPointAfterValue(buffer);
        Value zero = create<arith::ConstantIndexOp>(builder, loc, 0);
        buffer.replaceAllUsesWith(
            create<memref::ViewOp>(builder, loc, buffer.getType(),
                                   getGlobal(index), zero, ValueRange()));
        for (Operation *dealloc : movable[buffer])
          dealloc->erase();
        buffer.getDefiningOp()->erase();
      }
    }
  }
};
} // namespace

void arena::registerAnalysisTestPasses() {
  PassRegistration<PrintAnalysesPass>();
  PassRegistration<CheckAnalysesPass>();
  PassRegistration<ShareGlobalsPass>();
}
