//===- SiteSizes.cpp - The slot that each site would need -----------------===//
//
// A footprint is the bytes that the site's layout spans at its largest shape,
// with the alignment that it asks for. Uses may raise the alignment later.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/SiteSizes.h"
#include "Analysis/Program/Aliasing.h"
#include "Analysis/Sizes/Alignment.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// Every size that went through an i32 has a bound, but not one to reserve.
constexpr uint64_t kMaxInferredSize = uint64_t(256) << 20;

static Attribute getAlignmentAttr(const Site &site) {
  if (site.kind == Site::Heap)
    return site.value.getDefiningOp()->getAttr("alignment");
  auto argument = cast<BlockArgument>(site.value);
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  unsigned number = argument.getArgNumber();
  if (site.kind == Site::Port)
    return function.getArgAttr(number, "llvm.align");
  return getListedAttr(function, "workgroup_attrib_attrs",
                       number - function.getNumArguments(), "llvm.align");
}

/// Whether `test` holds for each use of `buffer`, and of those of its views
/// that follow its layout.
static bool allUsesThroughViews(Value buffer,
                                function_ref<bool(OpOperand &)> test) {
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
              memref::CastOp>(user) &&
          isa<MemRefType>(user->getResult(0).getType()))
        views.push_back(user->getResult(0));
      else if (!test(use))
        return false;
    }
  }
  return true;
}

/// Leaves the size of `site` saturated if it overflows.
static std::optional<SkipReason> measure(Site &site, const Program &program,
                                         Bounds &bounds,
                                         const Settings &settings) {
  const TargetSizes &sizes = *program.procedures[site.procedure].sizes;
  if (!isa<MemRefType>(site.value.getType()))
    return SkipReason::UnboundedSize;
  MemRefType type = getStorageType(site.value);
  std::optional<Footprint> element = sizes.getElement(type.getElementType());
  if (!element)
    return SkipReason::UnknownElementSize;

  SmallVector<int64_t> shape(type.getShape());
  for (auto [dim, extent] : llvm::enumerate(shape)) {
    if (!ShapedType::isDynamic(extent))
      continue;
    std::optional<int64_t> max = bounds.getMaxExtent(site.value, dim);
    if (!max)
      return SkipReason::UnboundedSize;
    extent = *max;
  }
  std::optional<uint64_t> count = countSpannedElements(type, shape);
  if (!count)
    return SkipReason::UnsupportedLayout;
  uint64_t size = llvm::SaturatingMultiply(*count, element->size);
  if (!type.hasStaticShape() && !bounds.hasStatedBound(site.value) &&
      size > std::min(kMaxInferredSize, sizes.getMaxSize()))
    return SkipReason::LooseBound;

  // EmitC cannot align a pool, so the attribute goes if no use could tell.
  uint64_t requested = readAlignment(getAlignmentAttr(site));
  if (settings.typed && allUsesThroughViews(site.value, [&](OpOperand &use) {
        return getAssumedAlignment(use, program, sizes) == 1;
      }))
    requested = 1;
  site.footprint = {
      size, std::max({element->alignment, requested, settings.alignment})};
  if (settings.typed &&
      (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
       type != site.value.getType()))
    return SkipReason::NeedsIdentityLayout;
  return std::nullopt;
}

LogicalResult arena::measureSites(Program &program, Bounds &bounds,
                                  const Settings &settings) {
  bool isValid = true;
  for (Site &site : program.sites) {
    if (site.skip)
      continue;
    const TargetSizes &sizes = *program.procedures[site.procedure].sizes;
    if (std::optional<SkipReason> reason =
            measure(site, program, bounds, settings))
      site.skip = Skip{*reason};
    if (site.footprint.size > sizes.getMaxSize()) {
      emitError(site.value.getLoc())
          << "the size of " << site.value.getType()
          << " overflows the target's " << sizes.getIndexWidth()
          << "-bit index: it is over " << sizes.getMaxSize() << " bytes";
      isValid = false;
    }
  }
  return success(isValid);
}

static bool indexesThroughLayout(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "linalg" || dialect == "vector")
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
           !op->hasAttr("library_call");
  return isa<memref::LoadOp, memref::StoreOp, memref::CopyOp, memref::DimOp,
             memref::RankOp, memref::DeallocOp, memref::PrefetchOp,
             memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
             affine::AffineLoadOp, affine::AffineStoreOp,
             affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op);
}

bool arena::acceptsOffset(Value buffer, const DeadCode &dead) {
  return allUsesThroughViews(buffer, [&](OpOperand &use) {
    return dead.isDead(use) ||
           (!isStoredAsElement(use) && indexesThroughLayout(use.getOwner()));
  });
}
