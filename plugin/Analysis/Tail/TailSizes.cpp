//===- TailSizes.cpp - The sizes of the sites that have no bound ----------===//
//
// Walks back from each extent of a site to the parameters of its procedure. A
// parameter of a callee counts only if each call passes something that is known
// on entry too, so that its callers can size its share of the tail.
//
// What feeds the program's arithmetic has to be exact. An extent itself may be
// any upper bound, such as the larger arm of a branch, or the end of a loop.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Tail/TailSizes.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "Interfaces/Repeatable.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

/// A caller restates the formulas of its callee for each call, so their number
/// follows the unfolded call tree.
constexpr uint64_t kMaxActivations = 256;
constexpr unsigned kMaxCallDepth = 64;
constexpr unsigned kMaxFormulaDepth = 128;
constexpr size_t kMaxMergedValues = 4096;
constexpr size_t kMaxGuards = 128;
/// An extent that is not known on entry may count at a bound up to this.
constexpr int64_t kMaxTileExtent = 1024;

static bool mayGoInTail(const Site &site) {
  return site.kind == Site::Heap && !site.pin &&
         site.sharing == Sharing::None &&
         isa<MemRefType>(site.value.getType()) &&
         getStorageType(site.value).getLayout().isIdentity();
}

std::vector<TailCandidate> arena::takeTailCandidates(Program &program) {
  std::vector<TailCandidate> candidates;
  for (auto [index, site] : llvm::enumerate(program.sites)) {
    if (!site.skip || (site.skip->reason != SkipReason::UnboundedSize &&
                       site.skip->reason != SkipReason::LooseBound))
      continue;
    if (!mayGoInTail(site))
      continue;
    candidates.emplace_back(index, site.skip->reason);
    site.skip.reset();
  }
  return candidates;
}

namespace {
class TailSizer {
public:
  TailSizer(const Program &program, const CallHierarchy &hierarchy,
            Bounds &bounds, const Settings &settings, Formulas &formulas);

  bool canHaveTail(unsigned procedure) const {
    return activations[procedure] != 0;
  }
  /// Null if they are not known on entry.
  Formula getBytes(const Site &site);
  /// What is known on entry of whether `op` runs, with `edge` being met.
  Formulas::Guards getGuards(Operation *op,
                             std::optional<Condition> edge = std::nullopt);

private:
  /// A scalar has no dimension.
  static constexpr unsigned kScalar = ~0U;

  Formula getExact(Value value, unsigned dim = kScalar) {
    return get(value, dim, true);
  }
  Formula get(Value value, unsigned dim, bool isExact);
  Formula getOverMerges(Value value, unsigned dim, bool isExact);
  Formula getAtSource(Value value, unsigned dim, bool isExact);
  Formula getParameter(BlockArgument parameter, unsigned dim);
  Formula getCallResult(OpResult result, unsigned callee, unsigned dim,
                        bool isExact);
  Formula getDefinedExtent(Value buffer, unsigned dim, bool isExact);
  Formula getComputed(Value value);
  Formula getLoopEnd(Value value);
  Formula getOperand(OpFoldResult operand, Type type);
  Formula toCount(Formula value) {
    return value ? formulas.get({FormulaNode::Clamped, {value}}) : nullptr;
  }

  const Program &program;
  const CallHierarchy &hierarchy;
  Bounds &bounds;
  Formulas &formulas;
  DominanceInfo dominance;
  /// By procedure: how often it appears in the call tree, or zero if it can
  /// have no tail.
  std::vector<uint64_t> activations;
  DenseMap<std::tuple<Value, unsigned, unsigned>, Formula> known;
  unsigned depth = 0;
};
} // namespace

TailSizer::TailSizer(const Program &program, const CallHierarchy &hierarchy,
                     Bounds &bounds, const Settings &settings,
                     Formulas &formulas)
    : program(program), hierarchy(hierarchy), bounds(bounds),
      formulas(formulas), activations(program.procedures.size()) {
  std::vector<unsigned> depths(activations.size());
  for (unsigned index : llvm::reverse(hierarchy.bottomUp)) {
    const Procedure &procedure = program.procedures[index];
    FrameKind frame = hierarchy.hosting[index].frame;
    if (!isFunction(procedure.op) || frame == FrameKind::None ||
        hierarchy.hosting[index].isRecursive)
      continue;
    // Only an arena that is allocated on entry is never another entry's too.
    if (frame == FrameKind::Root) {
      activations[index] =
          settings.mode == ArenaMode::Allocate ||
          (procedure.incoming.empty() && !procedure.isAddressTaken);
      continue;
    }
    uint64_t count = 0;
    bool isPossible = !procedure.isEntry;
    for (unsigned call : procedure.incoming) {
      unsigned caller = program.calls[call].caller;
      isPossible &= canHaveTail(caller);
      count += activations[caller];
      depths[index] = std::max(depths[index], depths[caller] + 1);
    }
    if (isPossible && count <= kMaxActivations &&
        depths[index] <= kMaxCallDepth)
      activations[index] = count;
  }
}

/// An inexact answer is a count, and at least the value or the extent.
Formula TailSizer::get(Value value, unsigned dim, bool isExact) {
  // A value that depends on itself sees this first entry.
  auto [entry, isNew] = known.try_emplace({value, dim, isExact});
  if (!isNew || depth >= kMaxFormulaDepth)
    return entry->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Formula formula = nullptr;
  if (!isExact)
    formula = toCount(getExact(value, dim));
  else if (dim == kScalar)
    formula = getComputed(value);
  if (!formula)
    formula = getOverMerges(value, dim, isExact);
  return known[{value, dim, isExact}] = formula;
}

/// Merges pass a size on unchanged, so their cycles do no harm.
Formula TailSizer::getOverMerges(Value value, unsigned dim, bool isExact) {
  if (!getMergeSources(value))
    return getAtSource(value, dim, isExact);
  SetVector<Value> merges;
  SetVector<Formula> options;
  merges.insert(value);
  for (size_t next = 0; next < merges.size(); ++next) {
    if (next >= kMaxMergedValues)
      return nullptr;
    auto sources = getMergeSources(merges[next]);
    for (OpOperand *source : *sources) {
      if (getMergeSources(source->get())) {
        merges.insert(source->get());
        continue;
      }
      Formula option = get(source->get(), dim, isExact);
      if (!option)
        return nullptr;
      // A number that is not chosen may be any, unlike a buffer's extent.
      if (!isExact && dim == kScalar)
        option = formulas.guard(
            option, getGuards(source->getOwner(),
                              getEdgeCondition(*source, merges[next])));
      options.insert(option);
    }
  }
  if (options.size() == 1)
    return options.front();
  if (isExact || options.empty())
    return nullptr;
  return formulas.get({FormulaNode::Max, llvm::to_vector<2>(options)});
}

Formula TailSizer::getAtSource(Value value, unsigned dim, bool isExact) {
  if (dim != kScalar) {
    auto type = dyn_cast<MemRefType>(value.getType());
    if (type && dim >= type.getRank())
      return nullptr;
    if (type && !type.isDynamicDim(dim))
      return formulas.getNumber(type.getDimSize(dim));
  }
  if (program.findOwnerOfParameter(value))
    return isExact ? getParameter(cast<BlockArgument>(value), dim) : nullptr;
  if (auto result = dyn_cast<OpResult>(value))
    if (std::optional<unsigned> callee = program.findCallee(result.getOwner()))
      return getCallResult(result, *callee, dim, isExact);
  if (dim != kScalar)
    return getDefinedExtent(value, dim, isExact);
  if (std::optional<Dimension> measured = getMeasuredDimension(value))
    return get(measured->first, measured->second, isExact);
  if (Value stored = getLoadedValue(value))
    return get(stored, kScalar, isExact);
  return isExact ? nullptr : getLoopEnd(value);
}

Formula TailSizer::getParameter(BlockArgument parameter, unsigned dim) {
  const Procedure *owner = program.findOwnerOfParameter(parameter);
  unsigned index = owner - program.procedures.data();
  Type type = parameter.getType();
  if (!canHaveTail(index) ||
      (dim == kScalar ? !type.isSignlessIntOrIndex() : !isa<MemRefType>(type)))
    return nullptr;
  FormulaNode node{dim == kScalar ? FormulaNode::Parameter
                                  : FormulaNode::Extent};
  node.number = dim == kScalar ? 0 : dim;
  node.parameter = parameter;
  Formula leaf = formulas.get(std::move(node));
  if (hierarchy.hosting[index].frame == FrameKind::Root)
    return leaf;
  for (unsigned number : owner->incoming) {
    Operation *call = program.calls[number].op;
    Formula argument =
        getExact(call->getOperand(parameter.getArgNumber()), dim);
    if (!argument)
      return nullptr;
    formulas.bindings[call].arguments[leaf] = argument;
  }
  return leaf;
}

Formula TailSizer::getCallResult(OpResult result, unsigned callee, unsigned dim,
                                 bool isExact) {
  const Procedure &procedure = program.procedures[callee];
  if (!canHaveTail(callee) ||
      hierarchy.hosting[callee].frame == FrameKind::Root)
    return nullptr;
  SetVector<Formula> options;
  for (Operation *exit : procedure.returns)
    options.insert(
        get(exit->getOperand(result.getResultNumber()), dim, isExact));
  if (options.empty() || options.contains(nullptr) ||
      (isExact && options.size() != 1))
    return nullptr;
  return formulas.atCall(
      options.size() == 1
          ? options.front()
          : formulas.get({FormulaNode::Max, llvm::to_vector<2>(options)}),
      result.getOwner());
}

Formula TailSizer::getDefinedExtent(Value buffer, unsigned dim, bool isExact) {
  std::optional<Extent> extent = getExtent({buffer, dim});
  if (!extent)
    return nullptr;
  if (auto size = dyn_cast_if_present<Value>(extent->size))
    return toCount(get(size, kScalar, isExact));
  if (extent->size)
    return formulas.getNumber(std::max<int64_t>(
        cast<IntegerAttr>(cast<Attribute>(extent->size)).getInt(), 0));
  FormulaNode product{FormulaNode::Product};
  for (auto [source, sourceDim] : extent->factors)
    product.operands.push_back(get(source, sourceDim, isExact));
  return llvm::is_contained(product.operands, nullptr)
             ? nullptr
             : formulas.get(std::move(product));
}

Formula TailSizer::getComputed(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !isRepeatable(op))
    return nullptr;
  FormulaNode node{FormulaNode::Literal};
  if (matchPattern(value, m_Constant(&node.constant)))
    return formulas.get(std::move(node));
  node.kind = FormulaNode::Computed;
  node.op = op;
  for (Value operand : op->getOperands())
    node.operands.push_back(getExact(operand));
  return llvm::is_contained(node.operands, nullptr)
             ? nullptr
             : formulas.get(std::move(node));
}

/// The end of the loop that `value` counts.
Formula TailSizer::getLoopEnd(Value value) {
  for (const LoopDimension &loop :
       getLoopDimensions(value.getParentBlock()->getParentOp()))
    if (auto end = dyn_cast_if_present<Value>(loop.upper.value);
        end && loop.variable == value && !loop.isUnsigned)
      return get(end, kScalar, /*isExact=*/false);
  return nullptr;
}

Formula TailSizer::getOperand(OpFoldResult operand, Type type) {
  if (auto value = dyn_cast<Value>(operand))
    return getExact(value);
  FormulaNode node{FormulaNode::Literal};
  node.constant = IntegerAttr::get(type, *getConstantIntValue(operand));
  return formulas.get(std::move(node));
}

Formulas::Guards TailSizer::getGuards(Operation *op,
                                      std::optional<Condition> edge) {
  Formulas::Guards guards;
  auto conditions = getDominatingConditions(op->getBlock(), dominance);
  if (edge)
    conditions.push_back(*edge);
  for (size_t next = 0; next < std::min(conditions.size(), kMaxGuards);
       ++next) {
    Condition condition = conditions[next];
    if (Formula flag = getExact(condition.value))
      guards.emplace_back(flag, condition.holds);
    else if (auto ways = splitCondition(condition); ways && ways->size() == 1)
      conditions.append(ways->front());
  }
  for (Region *region = op->getParentRegion();
       !region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>();
       region = region->getParentRegion()) {
    for (auto [left, right, isEquality, holds] : getEntryTests(*region)) {
      if (getConstantIntValue(left) && getConstantIntValue(right))
        continue;
      Type type = cast<Value>(isa<Value>(left) ? left : right).getType();
      FormulaNode test{isEquality ? FormulaNode::Equal : FormulaNode::Less,
                       {getOperand(left, type), getOperand(right, type)}};
      if (!llvm::is_contained(test.operands, nullptr))
        guards.emplace_back(formulas.get(std::move(test)), holds);
    }
  }
  return guards;
}

static std::optional<Footprint> getElement(const Site &site,
                                           const Program &program) {
  return program.procedures[site.procedure].sizes->getElement(
      cast<MemRefType>(site.value.getType()).getElementType());
}

Formula TailSizer::getBytes(const Site &site) {
  std::optional<Footprint> element = getElement(site, program);
  if (!element)
    return nullptr;
  auto type = cast<MemRefType>(site.value.getType());
  FormulaNode product{FormulaNode::Product,
                      {formulas.getNumber(element->size)}};
  unsigned numChoices = 0;
  for (unsigned dim : llvm::seq<unsigned>(type.getRank())) {
    Formula extent = get(site.value, dim, /*isExact=*/false);
    if (!extent && getExtent({site.value, dim}))
      if (auto bound = bounds.getMaxExtent(site.value, dim);
          bound && *bound <= kMaxTileExtent)
        extent = formulas.getNumber(*bound);
    // The larger choice in each of two dimensions would make N x N of 1 x N.
    if (!extent || (extent->kind == FormulaNode::Max && ++numChoices > 1))
      return nullptr;
    product.operands.push_back(extent);
  }
  uint64_t padding = getSlotNeeds(site.value.getDefiningOp()).padding;
  Formula bytes = formulas.add(formulas.get(std::move(product)),
                               formulas.getNumber(padding));
  // A size that is never allocated may be any number.
  return formulas.guard(bytes, getGuards(site.value.getDefiningOp()));
}

/// Where one size over some variable has no bound, the others follow it into
/// the tail. A bound that was only inferred, such as a model's longest
/// sequence, may be far above any real call.
static void moveBoundedSites(Program &program, TailSizer &sizer,
                             Bounds &bounds) {
  SmallVector<Formula> unbounded;
  for (const Site &site : program.sites)
    if (site.tailBytes)
      unbounded.push_back(site.tailBytes);
  DenseSet<Formula> variables;
  for (Formula node : listNodes(unbounded))
    if (node->isLeaf())
      variables.insert(node);
  if (variables.empty())
    return;
  for (Site &site : program.sites) {
    if (site.skip || site.tailBytes || !mayGoInTail(site) ||
        getStorageType(site.value).hasStaticShape() ||
        !sizer.canHaveTail(site.procedure) || bounds.hasStatedBound(site.value))
      continue;
    Formula bytes = sizer.getBytes(site);
    if (bytes && llvm::any_of(listLeaves(bytes), [&](Formula leaf) {
          return variables.contains(leaf);
        })) {
      site.tailBytes = bytes;
      site.footprint.size = 0;
    }
  }
}

void arena::sizeTail(ArrayRef<TailCandidate> candidates, Program &program,
                     const CallHierarchy &hierarchy, Bounds &bounds,
                     const Settings &settings, Formulas &formulas) {
  if (candidates.empty())
    return;
  TailSizer sizer(program, hierarchy, bounds, settings, formulas);
  SetVector<unsigned> withTail;
  for (auto [index, reason] : candidates) {
    Site &site = program.sites[index];
    if (site.skip || !sizer.canHaveTail(site.procedure)) {
      site.skip = site.skip.value_or(Skip{reason});
      continue;
    }
    site.tailBytes = sizer.getBytes(site);
    if (!site.tailBytes) {
      site.skip = Skip{reason == SkipReason::LooseBound
                           ? reason
                           : SkipReason::DataDependentSize};
      continue;
    }
    site.footprint = {
        0, std::max({getElement(site, program)->alignment,
                     getSlotNeeds(site.value.getDefiningOp()).alignment,
                     settings.alignment})};
    withTail.insert(site.procedure);
  }
  moveBoundedSites(program, sizer, bounds);

  for (size_t next = 0; next < withTail.size(); ++next) {
    if (hierarchy.hosting[withTail[next]].frame == FrameKind::Root)
      continue;
    for (unsigned number : program.procedures[withTail[next]].incoming) {
      const Call &call = program.calls[number];
      auto guards = sizer.getGuards(call.op);
      formulas.bindings[call.op].guards = std::move(guards);
      withTail.insert(call.caller);
    }
  }
}
