//===- ElideCopies.cpp - Computes a buffer where it is copied to ----------===//
//
// A *part* is a temporary that is copied into some of a *whole*: a
// concatenation, a result or a global. It becomes a view of its place there, if
// nothing else needs that place while the part is live.
//
//   %a = memref.alloc()               %a = memref.subview %whole[...]
//   linalg.matmul outs(%a)       =>   linalg.matmul outs(%a)
//   memref.copy %a, %whole[...]
//
// A whole is then live from the start of its first part. So its parts are
// judged together, and the earliest stay as they are until the peak is no
// higher than before.
//
// New state is often made of the old, by copies out of the global. Those become
// moves within it.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Accesses.h"
#include "Support/Attributes.h"
#include "Support/Compat.h"
#include "Support/Footprint.h"
#include "Support/Linkage.h"
#include "Support/Nested.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAELIDECOPIES
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// A step looks at one access or position. Once they run out, copies stay.
constexpr int64_t kSharedElisionSteps = 1'000'000;
constexpr int64_t kElisionStepsPerOp = 64;
/// Keeps sums of sizes far from overflow.
constexpr uint64_t kMaxCountedBytes = uint64_t(1) << 40;

namespace {
/// Both ends are included.
struct LiveRange {
  unsigned first = 0;
  unsigned last = 0;
  int64_t bytes = 0;
};

/// The bytes that are live at one position.
struct Load {
  int64_t live = 0;
  /// Those of them that are first, or last, used there.
  int64_t born = 0, dying = 0;
  bool isLoop = false;

  /// A loop may give the bytes that it consumes to what it produces.
  int64_t getLeast() const {
    return live - (isLoop ? std::min(born, dying) : 0);
  }
};

struct Part {
  memref::CopyOp copy;
  memref::AllocOp alloc;
  LiveRange life;
  /// The type of the view that replaces `alloc`.
  MemRefType type = {};
  /// Copies into it from the same global.
  SmallVector<memref::CopyOp> moves = {};
};

/// What the blocks of a module share.
struct ElisionContext {
  bool ioInArena = false;
  int64_t steps = kSharedElisionSteps;
  /// The `memref.get_global` ops of each private global.
  DenseMap<StringAttr, SmallVector<Value>> addresses;
  DenseMap<Operation *, int64_t> innerPeaks;
};

class CopyElider {
public:
  CopyElider(Block &block, const TargetSizes &sizes, ElisionContext &context);

  void run();
  int64_t getPeak() const;

private:
  LiveRange getLife(Value buffer, const BufferAccesses &accesses) const;
  bool findAccessesOfWhole(Value whole, BufferAccesses &accesses) const;
  void elideInto(Value whole, ArrayRef<memref::CopyOp> copies);
  bool canHoist(Value view, Operation *above) const;
  bool isPlaceFree(Part &part, Value whole, const BufferAccesses &own,
                   const BufferAccesses &others);
  bool tryToAccount(LiveRange whole, ArrayRef<Part> parts);
  void elide(const Part &part, Value whole);

  Block &block;
  const TargetSizes &sizes;
  ElisionContext &context;
  BlockPositions positions;
  /// The positions of ops that may touch any global.
  SmallVector<unsigned> calls;
  std::vector<Load> loads;
};
} // namespace

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

static bool isMemRefReshape(Operation *op) {
  return isa_and_present<memref::CollapseShapeOp, memref::ExpandShapeOp>(op);
}

static Value getUnreshaped(Value buffer) {
  while (isMemRefReshape(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

static bool isMemRefView(Operation *op) {
  return isMemRefReshape(op) || isa_and_present<memref::SubViewOp>(op);
}

static Value getRoot(Value view) {
  while (isMemRefView(view.getDefiningOp()))
    view = view.getDefiningOp()->getOperand(0);
  return view;
}

/// The memref that `view` is a static subview of, or else `view` itself.
static Value getWhole(Value view) {
  auto slice = view.getDefiningOp<memref::SubViewOp>();
  return slice && slice->getNumOperands() == 1 && slice.hasUnitStride()
             ? slice.getSource()
             : view;
}

static SmallVector<ReassociationIndices, 4> getGroups(Operation *reshape) {
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(reshape))
    return collapse.getReassociationIndices();
  return cast<memref::ExpandShapeOp>(reshape).getReassociationIndices();
}

/// The type of a view of `source` that is shaped like `model`, by the groups of
/// `reshape`. Null if the strides allow none.
static MemRefType getReshapedType(Operation *reshape, MemRefType source,
                                  Value model) {
  ArrayRef<int64_t> shape = cast<MemRefType>(model.getType()).getShape();
  auto groups = getGroups(reshape);
  if (shape.size() > source.getShape().size())
    return memref::ExpandShapeOp::computeExpandedType(source, shape, groups)
        .value_or(MemRefType());
  return memref::CollapseShapeOp::isGuaranteedCollapsible(source, groups)
             ? memref::CollapseShapeOp::computeCollapsedType(source, groups)
             : MemRefType();
}

/// Visits each view of `buffer` with the type that it has if `buffer` is of
/// `type`. Fails if one has none.
static bool inferViewTypes(Value buffer, MemRefType type,
                           function_ref<void(Value, MemRefType)> visit) {
  SmallVector<std::pair<Value, MemRefType>> views = {{buffer, type}};
  while (!views.empty()) {
    auto [view, source] = views.pop_back_val();
    if (!source)
      return false;
    visit(view, source);
    for (Operation *user : view.getUsers()) {
      if (auto slice = dyn_cast<memref::SubViewOp>(user))
        views.emplace_back(
            slice,
            cast<MemRefType>(Type(memref::SubViewOp::inferRankReducedResultType(
                slice.getType().getShape(), source, slice.getMixedOffsets(),
                slice.getMixedSizes(), slice.getMixedStrides()))));
      else if (isMemRefReshape(user))
        views.emplace_back(user->getResult(0),
                           getReshapedType(user, source, user->getResult(0)));
    }
  }
  return true;
}

/// The type of the target of `copy` in the shape that the source was allocated
/// with, or null.
static MemRefType getTypeInPlace(memref::CopyOp copy) {
  auto type = cast<MemRefType>(copy.getTarget().getType());
  for (Operation *op = copy.getSource().getDefiningOp();
       type && isMemRefReshape(op); op = op->getOperand(0).getDefiningOp())
    type = getReshapedType(op, type, op->getOperand(0));
  return type;
}

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// An attribute would say where the program wants it, or who frees it.
static bool isPlainAlloc(Value buffer) {
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  return alloc && !alloc.getAlignment() &&
         alloc->getDiscardableAttrs().empty() &&
         alloc.getType().hasStaticShape() &&
         alloc.getType().getLayout().isIdentity();
}

/// The temporary of its own block that `copy` reads all of, or null.
static memref::AllocOp getCopiedAlloc(memref::CopyOp copy) {
  Value source = getUnreshaped(copy.getSource());
  return isPlainAlloc(source) && source.getParentBlock() == copy->getBlock()
             ? source.getDefiningOp<memref::AllocOp>()
             : memref::AllocOp();
}

static bool isResultArgument(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function =
      dyn_cast<func::FuncOp>(buffer.getParentBlock()->getParentOp());
  return argument && function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(), kResultArgumentAttrName);
}

/// `loads` start at the position `first`.
static void addLives(MutableArrayRef<Load> loads, unsigned first,
                     ArrayRef<LiveRange> lives) {
  std::vector<int64_t> changes(loads.size() + 1);
  for (const LiveRange &life : lives) {
    loads[life.first - first].born += life.bytes;
    loads[life.last - first].dying += life.bytes;
    changes[life.first - first] += life.bytes;
    changes[life.last + 1 - first] -= life.bytes;
  }
  int64_t live = 0;
  for (auto [load, change] : llvm::zip(loads, changes))
    load.live += live += change;
}

/// The peak if no loop overlaps its buffers, and if each does.
static std::pair<int64_t, int64_t> getPeaks(ArrayRef<Load> loads) {
  int64_t most = 0, least = 0;
  for (const Load &load : loads) {
    most = std::max(most, load.live);
    least = std::max(least, load.getLeast());
  }
  return {most, least};
}

CopyElider::CopyElider(Block &block, const TargetSizes &sizes,
                       ElisionContext &context)
    : block(block), sizes(sizes), context(context), positions(block),
      loads(positions.getEnd() + 1) {
  context.steps += kElisionStepsPerOp * positions.getEnd();
  SmallVector<Value> buffers(block.getArguments());
  for (auto [position, op] : llvm::enumerate(block)) {
    if (isa<memref::AllocOp>(op))
      buffers.push_back(op.getResult(0));
    loads[position].live = context.innerPeaks.lookup(&op);
    loads[position].isLoop = isa<LoopLikeOpInterface>(op);
    if (isa<func::FuncOp>(block.getParentOp()) &&
        anyNested(&op, [](Operation *nested) {
          return isa<CallOpInterface>(nested) ||
                 (!isa<MemoryEffectOpInterface>(nested) &&
                  !nested->hasTrait<OpTrait::HasRecursiveMemoryEffects>());
        }))
      calls.push_back(position);
  }
  SmallVector<LiveRange> lives;
  for (Value buffer : llvm::make_filter_range(buffers, isBuffer)) {
    BufferAccesses accesses;
    accesses.add(buffer, Value(), positions);
    lives.push_back(getLife(buffer, accesses));
  }
  addLives(loads, 0, lives);
}

int64_t CopyElider::getPeak() const { return getPeaks(loads).first; }

/// No bytes for what is outside the block or the arena, or has no static size.
LiveRange CopyElider::getLife(Value buffer,
                              const BufferAccesses &accesses) const {
  LiveRange life{std::min(accesses.first, accesses.last), accesses.last, 0};
  auto function = dyn_cast<func::FuncOp>(block.getParentOp());
  bool isPort = isa<BlockArgument>(buffer) && context.ioInArena && function &&
                hasUnseenCallers(function);
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || !type.hasStaticShape() || buffer.getParentBlock() != &block ||
      (!isPort && !buffer.getDefiningOp<memref::AllocOp>()))
    return life;
  if (isResultArgument(buffer))
    life.last = positions.getEnd();
  else if (isPort)
    life.first = 0;
  uint64_t bytes =
      sizes.getElement(type.getElementType()).value_or(Footprint()).size;
  for (uint64_t extent : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, extent);
  life.bytes = static_cast<int64_t>(std::min(bytes, kMaxCountedBytes));
  return life;
}

/// Fails unless the memory of `whole` has no other name.
bool CopyElider::findAccessesOfWhole(Value whole,
                                     BufferAccesses &accesses) const {
  Value root = getRoot(whole);
  auto type = dyn_cast<MemRefType>(root.getType());
  if (!type || !type.getLayout().isIdentity() ||
      !cast<ShapedType>(whole.getType()).hasStaticShape())
    return false;
  auto address = root.getDefiningOp<memref::GetGlobalOp>();
  if (!address) {
    accesses.add(root, whole, positions);
    return (isPlainAlloc(root) || isResultArgument(root)) &&
           (root.getParentBlock() == &block || !accesses.firstEscape);
  }
  auto found = context.addresses.find(address.getNameAttr().getAttr());
  if (found == context.addresses.end() ||
      !isa<func::FuncOp>(block.getParentOp()))
    return false;
  for (Value other : found->second)
    accesses.add(other, whole, positions);
  return !accesses.firstEscape;
}

/// Whether the offsets that lead to `view` are known before `above`.
bool CopyElider::canHoist(Value view, Operation *above) const {
  for (Operation *op = view.getDefiningOp(); isMemRefView(op);
       op = op->getOperand(0).getDefiningOp())
    for (Value offset : op->getOperands().drop_front())
      if (Operation *source = offset.getDefiningOp();
          source && source->getBlock() == &block &&
          positions.get(source) >= positions.get(above))
        return false;
  return true;
}

/// Whether `read` is the source of a copy between like slices of `whole` and of
/// the part.
static bool isMove(const BufferAccess &read, const Part &part, Value whole) {
  auto move = dyn_cast<memref::CopyOp>(read.use->getOwner());
  return move && move->getBlock() == part.copy->getBlock() &&
         getWhole(move.getSource()) == whole &&
         getWhole(move.getTarget()) == part.alloc->getResult(0) &&
         cast<MemRefType>(move.getSource().getType()).getRank() ==
             cast<MemRefType>(whole.getType()).getRank();
}

/// Whether each of `own` and of `others`, the accesses to the part and to the
/// whole, would still read what it did.
bool CopyElider::isPlaceFree(Part &part, Value whole, const BufferAccesses &own,
                             const BufferAccesses &others) {
  unsigned copiedAt = positions.get(part.copy);
  bool isGlobal = getRoot(whole).getDefiningOp<memref::GetGlobalOp>();
  auto *call = llvm::lower_bound(calls, own.first);
  if (own.firstEscape || others.firstEscape.value_or(UINT_MAX) <= own.last ||
      (isGlobal && call != calls.end() && *call <= own.last))
    return false;
  for (const auto &[position, access] : own.byPosition)
    if (access.writes && position > copiedAt)
      return false;

  // Only then are the boxes of the two in the same terms.
  bool isNewState = isGlobal && whole == getRoot(whole) &&
                    part.copy.getTarget() == whole &&
                    part.copy.getSource() == part.alloc;
  IndexBox place = getIndexBox(part.copy.getTarget(), whole);
  for (const auto &[position, access] :
       llvm::make_range(others.byPosition.lower_bound(own.first),
                        others.byPosition.upper_bound(own.last))) {
    if (--context.steps < 0)
      return false;
    if (position == copiedAt || !access.box.overlaps(place) ||
        (position > copiedAt && !access.writes))
      continue;
    if (access.writes || !isNewState)
      return false;
    bool moves = isMove(access, part, whole);
    if (moves)
      part.moves.push_back(cast<memref::CopyOp>(access.use->getOwner()));
    for (const auto &[writtenAt, write] : llvm::make_range(
             own.byPosition.begin(),
             own.byPosition.lower_bound(moves ? position : position + 1)))
      if (--context.steps < 0 ||
          (write.writes && write.box.overlaps(access.box)))
        return false;
  }
  return true;
}

/// Counts `parts` as in `whole`, unless that raises the peak of their lives.
bool CopyElider::tryToAccount(LiveRange whole, ArrayRef<Part> parts) {
  unsigned first = UINT_MAX, last = 0;
  for (const Part &part : parts) {
    first = std::min(first, part.life.first);
    last = std::max(last, part.life.last);
  }
  auto before = MutableArrayRef(loads).slice(first, last - first + 1);
  context.steps -= static_cast<int64_t>(before.size());
  SmallVector<Load, 0> after(before.begin(), before.end());
  addLives(after, first, llvm::map_to_vector(parts, [](const Part &part) {
             return LiveRange{part.life.first, part.life.last,
                              -part.life.bytes};
           }));
  for (unsigned position : llvm::seq_inclusive(first, last))
    if (position < whole.first || position > whole.last)
      after[position - first].live += whole.bytes;
  auto [oldMost, oldLeast] = getPeaks(before);
  auto [newMost, newLeast] = getPeaks(after);
  if (newMost > oldMost || newLeast > oldLeast)
    return false;
  llvm::copy(after, before.begin());
  return true;
}

void CopyElider::elideInto(Value whole, ArrayRef<memref::CopyOp> copies) {
  BufferAccesses others;
  if (context.steps < 0 || !findAccessesOfWhole(whole, others))
    return;
  context.steps -= static_cast<int64_t>(others.byPosition.size());
  LiveRange life = getLife(getRoot(whole), others);

  SmallVector<Part> parts;
  DenseSet<Value> seen = {getRoot(whole)};
  for (memref::CopyOp copy : copies) {
    memref::AllocOp alloc = getCopiedAlloc(copy);
    if (!alloc || context.steps < 0 || !seen.insert(alloc).second)
      continue;
    BufferAccesses own;
    own.add(alloc, alloc, positions);
    context.steps -= static_cast<int64_t>(own.byPosition.size());
    Part part{copy, alloc, getLife(alloc, own), getTypeInPlace(copy)};
    if (own.last == positions.getEnd() || !canHoist(copy.getTarget(), alloc) ||
        !inferViewTypes(alloc, part.type, [](Value, MemRefType) {}) ||
        part.type.getMemorySpace() != alloc.getType().getMemorySpace() ||
        !isPlaceFree(part, whole, own, others))
      continue;
    IndexBox place = getIndexBox(copy.getTarget(), whole);
    for (const auto &[position, access] : own.byPosition)
      others.byPosition.insert({position, {access.use, place, access.writes}});
    parts.push_back(std::move(part));
  }

  llvm::stable_sort(parts, [](const Part &a, const Part &b) {
    return a.life.first > b.life.first;
  });
  while (!parts.empty() && (context.steps < 0 || !tryToAccount(life, parts)))
    parts.pop_back();
  for (const Part &part : parts)
    elide(part, whole);
}

void CopyElider::run() {
  llvm::MapVector<Value, SmallVector<memref::CopyOp>> copiesInto;
  for (auto copy : block.getOps<memref::CopyOp>())
    if (getCopiedAlloc(copy))
      copiesInto[getWhole(copy.getTarget())].push_back(copy);

  // A whole may be a part of a later one. State comes first, since a part that
  // is written early could land on what the old state still holds.
  SmallVector<SmallVector<memref::CopyOp>> groups;
  for (auto &[whole, copies] : copiesInto)
    groups.push_back(std::move(copies));
  auto getTurn = [&](memref::CopyOp last) {
    bool isState = last.getTarget().getDefiningOp<memref::GetGlobalOp>();
    return isState ? 0 : positions.get(last);
  };
  llvm::stable_sort(groups, [&](const auto &a, const auto &b) {
    return getTurn(a.back()) < getTurn(b.back());
  });
  for (SmallVector<memref::CopyOp> &copies : groups) {
    // By now, that may itself be a view of another.
    Value whole = getWhole(copies.front().getTarget());
    llvm::erase_if(copies, [&](memref::CopyOp copy) {
      return getWhole(copy.getTarget()) != whole;
    });
    elideInto(whole, copies);
  }
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

/// Copies in the order that reads each element before it is overwritten.
static Operation *createMove(memref::CopyOp copy, bool isUpwards) {
  OpBuilder builder(copy);
  Location loc = copy.getLoc();
  auto getIndex = [&](int64_t value) -> Value {
    return create<arith::ConstantIndexOp>(builder, loc, value);
  };
  Operation *outermost = nullptr;
  SmallVector<Value> indices;
  for (int64_t size : cast<MemRefType>(copy.getSource().getType()).getShape()) {
    Value begin = getIndex(0), end = getIndex(size), step = getIndex(1);
    auto loop = create<scf::ForOp>(builder, loc, begin, end, step);
    outermost = outermost ? outermost : loop;
    builder.setInsertionPointToStart(loop.getBody());
    Value index = loop.getInductionVar();
    if (isUpwards)
      index = create<arith::SubIOp>(builder, loc, getIndex(size - 1), index);
    indices.push_back(index);
  }
  Value element =
      create<memref::LoadOp>(builder, loc, copy.getSource(), indices);
  create<memref::StoreOp>(builder, loc, element, copy.getTarget(), indices);
  return outermost;
}

static void eraseWithSourceViews(memref::CopyOp copy) {
  Operation *op = copy;
  do {
    Operation *source = op->getOperand(0).getDefiningOp();
    std::exchange(op, source)->erase();
  } while (isMemRefView(op) && op->use_empty());
}

void CopyElider::elide(const Part &part, Value whole) {
  memref::CopyOp copy = part.copy;
  memref::AllocOp alloc = part.alloc;
  for (memref::CopyOp move : part.moves) {
    IndexBox from = getIndexBox(move.getSource(), whole);
    IndexBox to = getIndexBox(move.getTarget(), alloc);
    if (!from.overlaps(to))
      continue;
    if (from.begins != to.begins)
      positions.set(createMove(move, from.begins < to.begins),
                    positions.get(move));
    eraseWithSourceViews(move);
  }

  Value place = copy.getTarget();
  Operation *next = alloc;
  unsigned position = positions.get(alloc);
  for (Operation *op = place.getDefiningOp();
       op && op->getBlock() == &block && positions.get(op) > position;
       op = op->getNumOperands() ? op->getOperand(0).getDefiningOp()
                                 : nullptr) {
    op->moveBefore(std::exchange(next, op));
    positions.set(op, position);
  }

  OpBuilder builder(alloc);
  for (Operation *op = copy.getSource().getDefiningOp(); isMemRefReshape(op);
       op = op->getOperand(0).getDefiningOp()) {
    MemRefType type = getReshapedType(op, cast<MemRefType>(place.getType()),
                                      op->getOperand(0));
    if (isa<memref::CollapseShapeOp>(op))
      place = create<memref::ExpandShapeOp>(builder, op->getLoc(), type, place,
                                            getGroups(op));
    else
      place = create<memref::CollapseShapeOp>(builder, op->getLoc(), type,
                                              place, getGroups(op));
    positions.set(place.getDefiningOp(), position);
  }
  eraseWithSourceViews(copy);
  inferViewTypes(alloc, part.type,
                 [](Value view, MemRefType type) { view.setType(type); });
  alloc->getResult(0).replaceAllUsesWith(place);
  alloc.erase();
}

static bool runsSequentially(Operation *op) {
  while (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
    op = op->getParentOp();
  return isa<func::FuncOp>(op);
}

namespace {
struct ElideCopiesPass : arena::impl::ArenaElideCopiesBase<ElideCopiesPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    ElisionContext context;
    context.ioInArena = ioInArena;
    for (auto global : module.getOps<memref::GlobalOp>())
      if (global.isPrivate() && !global.isExternal())
        context.addresses.try_emplace(global.getSymNameAttr());
    module.walk([&](memref::GetGlobalOp address) {
      auto found = context.addresses.find(address.getNameAttr().getAttr());
      if (found != context.addresses.end())
        found->second.push_back(address);
    });

    TargetSizes sizes(module);
    for (auto function : module.getOps<func::FuncOp>()) {
      if (!anyNested(function, llvm::IsaPred<memref::CopyOp>))
        continue;
      function.walk([&](Block *block) {
        Operation *parent = block->getParentOp();
        if (!runsSequentially(parent))
          return;
        CopyElider elider(*block, sizes, context);
        elider.run();
        int64_t &peak = context.innerPeaks[parent];
        peak = std::max(peak, elider.getPeak());
      });
    }
  }
};
} // namespace
