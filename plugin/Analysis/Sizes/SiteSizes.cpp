//===- SiteSizes.cpp - The slot that each site would need -----------------===//
//
// A footprint is the bytes that the site's layout spans at its largest shape,
// with the alignment that it asks for. Uses may raise the alignment later.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/SiteSizes.h"
#include "Analysis/Sizes/Alignment.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Shapes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// What a port or a workgroup attribution states under that name.
static Attribute getArgumentAttr(const Site &site, StringRef name) {
  auto argument = cast<BlockArgument>(site.value);
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  unsigned number = argument.getArgNumber();
  if (site.kind == Site::Port)
    return function.getArgAttr(number, name);
  return getListedAttr(function, "workgroup_attrib_attrs",
                       number - function.getNumArguments(), name);
}

static SlotNeeds getNeeds(const Site &site) {
  if (site.kind == Site::Heap)
    return getSlotNeeds(site.value.getDefiningOp());
  return {readAlignment(getArgumentAttr(site, "llvm.align"))};
}

/// Whether `test` holds for each use of `buffer`, and of those of its views
/// that follow its layout.
static bool allUsesThroughViews(Value buffer,
                                function_ref<bool(OpOperand &)> test) {
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (followsLayout(user))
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
  if (!type.hasStaticShape() && type.getLayout().isIdentity())
    count = bounds.getMaxElements(site.value, site.procedure).value_or(*count);
  SlotNeeds needs = getNeeds(site);
  // In whole elements, so that a typed pool can hold it.
  uint64_t padding = llvm::divideCeil(needs.padding, element->size);
  uint64_t size = llvm::SaturatingMultiply(llvm::SaturatingAdd(*count, padding),
                                           element->size);
  if (!type.hasStaticShape() && !bounds.hasStatedBound(site.value) &&
      size > std::min(Bounds::kMaxInferredBytes, sizes.getMaxSize()))
    return SkipReason::LooseBound;

  // EmitC cannot align a pool, so the attribute goes if no use could tell.
  uint64_t requested = needs.alignment;
  if (settings.isTyped() &&
      allUsesThroughViews(site.value, [&](OpOperand &use) {
        return getAssumedAlignment(use, program, sizes) == 1 &&
               program.getUse(use).alignment == 1;
      }))
    requested = 1;
  site.footprint = {
      size, std::max({element->alignment, requested, settings.alignment})};
  if (settings.isTyped() &&
      (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
       type != site.value.getType()))
    return SkipReason::NeedsIdentityLayout;
  return std::nullopt;
}

static LogicalResult readPin(Site &site, const Settings &settings) {
  Operation *op = site.value.getDefiningOp();
  Attribute attribute = op ? op->getDiscardableAttr(kOffsetAttrName)
                           : getArgumentAttr(site, kOffsetAttrName);
  if (!attribute)
    return success();
  auto fail = [&] {
    return emitError(site.value.getLoc()) << kOffsetAttrName << ' ';
  };
  auto number = dyn_cast<IntegerAttr>(attribute);
  if (!number || isa<BoolAttr>(attribute) || !number.getValue().isIntN(63) ||
      (number.getValue().isNegative() && !number.getType().isUnsignedInteger()))
    return fail() << "must be a number of bytes, such as 512 : i64, but is "
                  << attribute;
  // State goes to the last tier.
  bool isState =
      site.kind == Site::Port && getArgumentAttr(site, kStateAttrName);
  bool hasTiers = !settings.tiers.empty() && !isState &&
                  !cast<BaseMemRefType>(site.value.getType()).getMemorySpace();
  if (settings.isTyped() || hasTiers)
    return fail() << "does not say which arena it means, of those that "
                  << (hasTiers ? "tiers" : "addressing=typed") << " makes";
  if (settings.sanitize)
    return fail() << "cannot hold with sanitize, which moves all slots apart";
  site.pin = number.getValue().getZExtValue();
  return success();
}

LogicalResult arena::measureSites(Program &program, Bounds &bounds,
                                  const Settings &settings) {
  bool isValid = true;
  for (Site &site : program.sites) {
    isValid &= succeeded(readPin(site, settings));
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

bool arena::acceptsOffset(Value buffer, const DeadCode &dead) {
  return allUsesThroughViews(buffer, [&](OpOperand &use) {
    return dead.isDead(use) ||
           (!isStoredAsElement(use) && indexesThroughLayout(use.getOwner()));
  });
}
