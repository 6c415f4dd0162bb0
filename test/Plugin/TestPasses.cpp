//===- TestPasses.cpp - Passes that test the planner's insides ------------===//

#include "Interfaces/Aliasing.h"
#include "Passes/Options.h"
#include "Rewrite/Rewrite.h"
#include "TestAnalyses.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
/// arena-plan with a fault: in each function, the longest lifetime loses its
/// last third, or else each lead loses a row. The differential tests have to
/// notice.
struct ShortenLifetimePass : PassWrapper<ShortenLifetimePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShortenLifetimePass)

  ShortenLifetimePass() = default;
  ShortenLifetimePass(const ShortenLifetimePass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-shorten-lifetime"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    createArenaPlan()->getDependentDialects(registry);
  }

  void shorten(ProcedureFacts &procedure) {
    if (leads) {
      constexpr int64_t kRowBytes = 8;
      for (packing::Overlap &overlap : procedure.overlaps)
        overlap.lead -= kRowBytes;
      return;
    }
    auto getLength = [](const SlotRequest &slot) {
      return slot.lifetime.getHull().end - slot.lifetime.getHull().begin;
    };
    auto *longest = llvm::max_element(
        procedure.slots, [&](const SlotRequest &a, const SlotRequest &b) {
          return getLength(a) < getLength(b);
        });
    if (longest == procedure.slots.end())
      return;
    Segment hull = longest->lifetime.getHull();
    longest->lifetime =
        Lifetime(Segment{hull.begin, hull.end - getLength(*longest) / 3});
  }

  void runOnOperation() override {
    ArenaPlanOptions options;
    options.sanitize = sanitize;
    FailureOr<Settings> settings = parseOptions(options, getOperation());
    if (failed(settings))
      return signalPassFailure();
    FailureOr<Facts> facts = Facts::gather(getOperation(), *settings);
    if (failed(facts))
      return signalPassFailure();
    for (ProcedureFacts &procedure : facts->procedures)
      shorten(procedure);
    FailureOr<Decision> decision = decide(std::move(*facts), *settings);
    if (failed(decision))
      return signalPassFailure();
    rewrite(*decision, *settings);
  }

  Option<bool> sanitize{*this, "sanitize"};
  Option<bool> leads{*this, "leads"};
};

/// Fails unless each allocation's aliases include all that MLIR's own analysis
/// finds, and each merge lists the operands that are forwarded to it.
struct CompareAliasesPass : PassWrapper<CompareAliasesPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CompareAliasesPass)

  StringRef getArgument() const override { return "test-compare-aliases"; }

  void reject(Value value, StringRef problem) {
    emitError(value.getLoc()) << problem;
    signalPassFailure();
  }

  SetVector<Value> findAliases(Value buffer) {
    SetVector<Value> aliases;
    aliases.insert(buffer);
    for (size_t next = 0; next < aliases.size(); ++next) {
      for (OpOperand &use : aliases[next].getUses()) {
        for (Value result : use.getOwner()->getResults())
          if (getViewSource(result) == use.get())
            aliases.insert(result);
        for (Value target : getMergeTargets(use)) {
          aliases.insert(target);
          auto sources = getMergeSources(target);
          if (!sources || !llvm::is_contained(*sources, &use))
            reject(target, "a source of this merge is missing");
        }
      }
    }
    return aliases;
  }

  void runOnOperation() override {
    BufferViewFlowAnalysis upstream(getOperation());
    size_t count = 0;
    getOperation()->walk([&](Operation *op) {
      if (op->getName().getStringRef() != "memref.alloc")
        return;
      SetVector<Value> aliases = findAliases(op->getResult(0));
      count += aliases.size();
      // Upstream also counts whatever a call returns, which has its own tests.
      for (Value alias : aliases)
        if (llvm::any_of(alias.getUsers(), llvm::IsaPred<CallOpInterface>))
          return;
      for (Value alias : upstream.resolve(op->getResult(0)))
        if (isBuffer(alias) && !aliases.contains(alias))
          reject(alias, "this alias is missing");
    });
    emitRemark(getOperation()->getLoc()) << "compared " << count << " aliases";
  }
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ArenaPlannerTestPasses",
          LLVM_VERSION_STRING, [] {
            PassRegistration<ShortenLifetimePass>();
            PassRegistration<CompareAliasesPass>();
            registerAnalysisTestPasses();
          }};
}
