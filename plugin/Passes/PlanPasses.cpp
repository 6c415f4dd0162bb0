//===- PlanPasses.cpp - arena-plan and its relatives ----------------------===//
//
// Data moves one way: options, facts, a layout, reports, and only then the IR.
// All that can fail comes before the first change.
//
//===----------------------------------------------------------------------===//

#include "Passes/PlanPasses.h"
#include "Passes/Options.h"
#include "Report/Report.h"
#include "Rewrite/Rewrite.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAPLAN
#define GEN_PASS_DEF_ARENAANALYZE
#define GEN_PASS_DEF_STATICMEMORYPLANNERANALYSIS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

FailureOr<PlanningRun> PlanningRun::start(Operation *root,
                                          const ArenaPlanOptions &options,
                                          bool recordsPoints) {
  FailureOr<Settings> settings = parseOptions(options, root);
  if (failed(settings))
    return failure();
  settings->recordsPoints = recordsPoints;
  FailureOr<Facts> facts = Facts::gather(root, *settings);
  if (failed(facts))
    return failure();
  FailureOr<Decision> decision = decide(std::move(*facts), *settings);
  if (failed(decision))
    return failure();
  return PlanningRun{options, std::move(*settings), std::move(*decision)};
}

LogicalResult PlanningRun::check(const Plan &plan) const {
  if (breaksNoHeap())
    emitHeapErrors(plan);
  if (!plan.overruns.empty())
    emitOverrunErrors(plan);
  return failure(breaksNoHeap() || !plan.overruns.empty());
}

LogicalResult PlanningRun::report(bool withRemarks) const {
  ReportFiles files{options.report, options.html, options.header,
                    options.arenaName};
  Operation *root = decision.facts.program.root;
  bool feedsEngine = isRemarkEngineListening(root->getContext());
  // Listing a million buffers takes time, so do it only for a reader.
  if (!withRemarks && !feedsEngine && files.json.empty() &&
      files.html.empty() && files.header.empty() && decision.overruns.empty() &&
      !breaksNoHeap())
    return success();
  Plan plan = describe(decision, settings);
  if (withRemarks)
    emitRemarks(plan);
  bool isAccepted = succeeded(check(plan));
  if (feedsEngine)
    feedRemarkEngine(plan, isAccepted);
  // A rejected plan is worth a look, but nothing may be built on it.
  if (!isAccepted)
    files.header.clear();
  return success(succeeded(writeReportFiles(plan, files, root)) && isAccepted);
}

FailureOr<Plan> arena::computePlan(Operation *root,
                                   const ArenaPlanOptions &options) {
  FailureOr<PlanningRun> run = PlanningRun::start(root, options);
  if (failed(run))
    return failure();
  Plan plan = describe(run->decision, run->settings);
  if (failed(run->check(plan)))
    return failure();
  return plan;
}

namespace {
struct ArenaPlanPass : arena::impl::ArenaPlanBase<ArenaPlanPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addRewriteDialects(registry);
  }

  void runOnOperation() override {
    FailureOr<PlanningRun> run =
        PlanningRun::start(getOperation(), ARENA_PLAN_OPTIONS_OF_PASS);
    if (failed(run) || failed(run->report(/*withRemarks=*/false)))
      return signalPassFailure();
    numSkipped += run->countLeftOnHeap();
    numPlanned += llvm::count_if(run->decision.facts.program.sites,
                                 [](const Site &site) { return !site.skip; });
    for (const ArenaLayout &arena : run->decision.layout.arenas)
      numBytes += arena.footprint.size;
    rewrite(run->decision, run->settings);
  }
};

struct ArenaAnalyzePass : arena::impl::ArenaAnalyzeBase<ArenaAnalyzePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<PlanningRun> run =
        PlanningRun::start(getOperation(), ARENA_PLAN_OPTIONS_OF_PASS);
    if (failed(run) || failed(run->report(/*withRemarks=*/true)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};

struct UpstreamPlannerPass
    : arena::impl::StaticMemoryPlannerAnalysisBase<UpstreamPlannerPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addRewriteDialects(registry);
  }

  void runOnOperation() override {
    ArenaPlanOptions options;
    options.arenaMode = arenaMode;
    options.algorithm = algorithm;
    options.tail = "false";
    options.overlap = false;
    FailureOr<PlanningRun> run = PlanningRun::start(getOperation(), options);
    if (failed(run))
      return signalPassFailure();
    rewrite(run->decision, run->settings);
  }
};
} // namespace
