//===- Canonicalize.cpp - MLIR's patterns, less the harmful ---------------===//
//
// A few of MLIR's patterns are wrong, and a few more ignore where a program
// wants its tensors. They are private to their dialects, so they are found by
// name, and each is wrapped in a test of the op that it is about to rewrite.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Canonicalize.h"
#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENACANONICALIZE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

static bool isNeverSafe(Operation *) { return false; }

static bool isNotTheProgramsOwn(Operation *op) {
  return !op->hasAttr(kManualMark);
}

static bool isPlainTemporary(OpOperand &init) {
  return findHome(init.get()) == Home::Temporary && !keepsOldContents(init);
}

static bool copiesToTemporary(Operation *copy) {
  return copy->getNumOperands() == 2 && isTensor(copy->getOperand(0)) &&
         findHome(copy->getOperand(0)) != Home::Placed &&
         isPlainTemporary(copy->getOpOperand(1));
}

/// An op that overwrites its input saves a buffer by that, unless the input
/// could be fused away.
static bool hasNeedlessDestinations(Operation *op) {
  auto generic = cast<linalg::GenericOp>(op);
  return llvm::all_of(generic.getDpsInitsMutable(), [&](OpOperand &init) {
    return isPlainTemporary(init) &&
           (!llvm::is_contained(generic.getInputs(), init.get()) ||
            init.get().getDefiningOp<linalg::GenericOp>());
  });
}

static bool hasNoMemorySpace(Operation *op) {
  return !op->hasAttr("memory_space");
}

static bool readsPureProducer(Operation *extract) {
  Operation *producer = extract->getOperand(0).getDefiningOp();
  return producer && hasPureBody(producer);
}

namespace {
struct Restriction {
  StringLiteral pattern;
  bool (*isSafe)(Operation *);
};

class RestrictedPattern : public RewritePattern {
public:
  RestrictedPattern(std::unique_ptr<RewritePattern> pattern,
                    Restriction restriction)
      : RewritePattern(pattern->getRootKind()->getStringRef(),
                       pattern->getBenefit(), pattern->getContext()),
        pattern(std::move(pattern)), restriction(restriction) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return restriction.isSafe(op) ? pattern->matchAndRewrite(op, rewriter)
                                  : failure();
  }

private:
  std::unique_ptr<RewritePattern> pattern;
  Restriction restriction;
};
} // namespace

constexpr Restriction kRestrictions[] = {
    // Gives the loop the wrong value if a result is forwarded twice.
    {"::WhileMoveIfDown", isNeverSafe},
    // Ignore stores to the memref.
    {"::LoadOfToBuffer", isNeverSafe},
    {"::LoadOfToMemref", isNeverSafe},
    // Moves the loads in a `tensor.generate` past stores.
    {"::ExtractFromTensorGenerate", readsPureProducer},
    // Assumes that neither buffer is written after the clone.
    {"::SimplifyClones", isNotTheProgramsOwn},
    // Drops the attribute that says who frees the buffer.
    {"::SimplifyAllocConst", isNotTheProgramsOwn},
    // Drops the memory space of a `bufferization.alloc_tensor`.
    {"::ReplaceStaticShapeDims", hasNoMemorySpace},
    // Removes a copy, wherever it goes.
    {"::EraseIdentityLinalgOp", copiesToTemporary},
    // Replaces every destination that the body does not read.
    {"::RemoveOutsDependency", hasNeedlessDestinations}};

FrozenRewritePatternSet arena::restrictPatterns(RewritePatternSet patterns) {
  for (std::unique_ptr<RewritePattern> &pattern : patterns.getNativePatterns())
    for (Restriction restriction : kRestrictions)
      if (pattern->getRootKind() &&
          pattern->getDebugName().contains(restriction.pattern))
        pattern = std::make_unique<RestrictedPattern>(std::move(pattern),
                                                      restriction);
  return patterns;
}

namespace {
struct CanonicalizePass : arena::impl::ArenaCanonicalizeBase<CanonicalizePass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (RegisteredOperationName op : context->getRegisteredOperations())
      op.getCanonicalizationPatterns(all, context);
    patterns = restrictPatterns(std::move(all));
    return success();
  }

  void runOnOperation() override {
    applyTopDown<GreedyRewriteConfig>(getOperation(), patterns);
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
