//===- FoldConstants.cpp - Rearranges weights at compile time -------------===//
//
// A slice or a reshape of a constant is read where it is. Any other op that
// only moves the elements of constants becomes a constant itself. Each such op
// is a list of strided copies onto a background, so all are evaluated alike,
// on raw bytes.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAFOLDCONSTANTS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// A padded or joined result has at most this many elements for each one that
/// it is made of, so that a wide margin does not fill the flash.
constexpr int64_t kMaxGrowth = 4;
/// Bounds the time and memory of all folds, by the size of the weights.
constexpr int64_t kMaxBytesFoldedPerByte = 16;
/// With these, no arithmetic on positions overflows.
constexpr int64_t kMaxElements = int64_t(1) << 30;
constexpr unsigned kMaxIndexDepth = 6;

namespace {
/// Element `i` of a tensor is at `offset + dot(i, strides)`.
struct Positions {
  int64_t offset = 0;
  SmallVector<int64_t> strides;
};

/// A tensor whose elements are known.
struct KnownTensor {
  ArrayRef<char> data;
  Positions positions;
  ArrayRef<int64_t> shape;
};

struct Placement {
  KnownTensor source;
  Positions target;
};

/// Later ones overwrite earlier ones. Any other element is undefined.
using Placements = SmallVector<Placement, 2>;

class ConstantFolder {
public:
  void visit(Operation *op);
  void eraseIfUnused(Operation *op) const;

private:
  std::optional<KnownTensor> readStored(Operation *op);
  std::optional<KnownTensor> readView(Operation *op) const;
  std::optional<KnownTensor> readLinalg(linalg::LinalgOp op) const;
  std::optional<KnownTensor> lookup(Value tensor) const;
  std::optional<Placements> getPlacements(Operation *op) const;
  std::optional<Placements> getInsertions(tensor::InsertSliceOp last) const;
  void fold(Operation *op, const Placements &placements);

  SymbolTableCollection symbols;
  DenseMap<Value, KnownTensor> known;
  DenseSet<const char *> stored;
  int64_t bytesLeft = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

/// Zero unless `type` is a static tensor whose elements fill whole bytes.
static int64_t getElementBytes(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getEncoding() ||
      !tensor.getElementType().isIntOrIndexOrFloat())
    return 0;
  uint64_t count = 1;
  for (uint64_t extent : tensor.getShape())
    count = llvm::SaturatingMultiply(count, extent);
  unsigned bits = tensor.getElementType().isIndex()
                      ? IndexType::kInternalStorageBitWidth
                      : tensor.getElementTypeBitWidth();
  return count != 0 && count <= kMaxElements && bits % 8 == 0 ? bits / 8 : 0;
}

static ArrayRef<int64_t> getStaticShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

static Positions getDensePositions(ArrayRef<int64_t> shape) {
  return {0, computeStrides(shape)};
}

/// Whether `start + dot(i, steps)` lies in [0, size) for each `i` in `shape`.
static bool staysWithin(int64_t size, int64_t start, ArrayRef<int64_t> steps,
                        ArrayRef<int64_t> shape) {
  auto isInside = [&](int64_t index) { return index >= 0 && index < size; };
  int64_t least = start, most = start;
  for (auto [step, extent] : llvm::zip_equal(steps, shape)) {
    if (step < -kMaxElements || step > kMaxElements || !isInside(least) ||
        !isInside(most))
      return false;
    (step < 0 ? least : most) += step * (extent - 1);
  }
  return isInside(least) && isInside(most);
}

/// Where a slice lies, if it is static and inside a tensor of this shape.
static std::optional<Positions> getSlice(OffsetSizeAndStrideOpInterface slice,
                                         const llvm::SmallBitVector &dropped,
                                         ArrayRef<int64_t> shape,
                                         const Positions &whole) {
  Positions part{whole.offset, {}};
  for (unsigned dim : llvm::seq<unsigned>(shape.size())) {
    int64_t start = slice.getStaticOffsets()[dim];
    int64_t step = slice.getStaticStrides()[dim];
    if (!staysWithin(shape[dim], start, step, slice.getStaticSizes()[dim]))
      return std::nullopt;
    part.offset += start * whole.strides[dim];
    if (!dropped[dim])
      part.strides.push_back(
          slice.getStaticSizes()[dim] == 1 ? 0 : step * whole.strides[dim]);
  }
  return part;
}

/// Adds `factor` times `expr` to `sum`, which has a stride for each loop. Fails
/// unless `expr` is linear.
static bool addLinear(AffineExpr expr, int64_t factor, Positions &sum) {
  auto isSmall = [](int64_t n) {
    return n > -kMaxElements && n < kMaxElements;
  };
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return isSmall(sum.strides[loop.getPosition()] += factor);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return isSmall(constant.getValue()) &&
           isSmall(sum.offset += factor * constant.getValue());
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add)
    return addLinear(binary.getLHS(), factor, sum) &&
           addLinear(binary.getRHS(), factor, sum);
  if (expr.getKind() != AffineExprKind::Mul)
    return false;
  auto scale = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return scale && isSmall(scale.getValue()) &&
         isSmall(factor * scale.getValue()) &&
         addLinear(binary.getLHS(), factor * scale.getValue(), sum);
}

/// An index in the body of `op`, in terms of its loops. Null if any of it is
/// not understood.
static AffineExpr getIndexExpr(Value index, Operation *op, unsigned depth = 0) {
  MLIRContext *context = op->getContext();
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return getAffineConstantExpr(*constant, context);
  Operation *source = index.getDefiningOp();
  if (!source || source->getParentOp() != op || depth == kMaxIndexDepth)
    return {};
  if (auto loop = dyn_cast<linalg::IndexOp>(source))
    return getAffineDimExpr(loop.getDim(), context);
  if (!isa<arith::AddIOp, arith::SubIOp, affine::AffineApplyOp>(source))
    return {};
  auto terms = llvm::map_to_vector(source->getOperands(), [&](Value operand) {
    return getIndexExpr(operand, op, depth + 1);
  });
  if (llvm::is_contained(terms, AffineExpr()))
    return {};
  auto apply = dyn_cast<affine::AffineApplyOp>(source);
  if (!apply)
    return isa<arith::AddIOp>(source) ? terms[0] + terms[1]
                                      : terms[0] - terms[1];
  unsigned numDims = apply.getMap().getNumDims();
  return apply.getMap().getResult(0).replaceDimsAndSymbols(
      ArrayRef(terms).take_front(numDims), ArrayRef(terms).drop_front(numDims));
}

//===----------------------------------------------------------------------===//
// What is known
//===----------------------------------------------------------------------===//

/// A tensor that repeats `scalar`, if that is a constant.
static std::optional<KnownTensor> repeatScalar(Value scalar,
                                               RankedTensorType type) {
  Attribute value;
  if (!scalar || scalar.getType() != type.getElementType() ||
      !matchPattern(scalar, m_Constant(&value)) ||
      !isa<IntegerAttr, FloatAttr>(value))
    return std::nullopt;
  KnownTensor tensor;
  tensor.data = DenseElementsAttr::get(type, value).getRawData();
  tensor.positions.strides.assign(type.getRank(), 0);
  tensor.shape = type.getShape();
  return tensor;
}

std::optional<KnownTensor> ConstantFolder::lookup(Value tensor) const {
  auto found = known.find(tensor);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

std::optional<KnownTensor> ConstantFolder::readStored(Operation *op) {
  Attribute value;
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    value = constant.getValue();
  } else if (auto address =
                 op->getOperand(0).getDefiningOp<memref::GetGlobalOp>()) {
    auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
        op, address.getNameAttr());
    if (global.getConstant() && global.getType().getLayout().isIdentity())
      value = global.getInitialValueAttr();
  }
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  auto elements = dyn_cast_if_present<ElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return std::nullopt;

  KnownTensor tensor{{}, getDensePositions(type.getShape()), type.getShape()};
  int64_t bytes = getElementBytes(type) * type.getNumElements();
  if (auto dense = dyn_cast<DenseElementsAttr>(value)) {
    tensor.data = dense.getRawData();
    if (dense.isSplat()) {
      tensor.positions.strides.assign(type.getRank(), 0);
      bytes = getElementBytes(type);
    }
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    if (AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      tensor.data = blob->getData();
  }
  if (static_cast<int64_t>(tensor.data.size()) != bytes)
    return std::nullopt;
  if (stored.insert(tensor.data.data()).second)
    bytesLeft += kMaxBytesFoldedPerByte * bytes;
  return tensor;
}

/// Nothing for a reshape that would have to copy.
std::optional<KnownTensor> ConstantFolder::readView(Operation *op) const {
  std::optional<KnownTensor> source = lookup(op->getOperand(0));
  if (!source)
    return std::nullopt;
  ArrayRef<int64_t> shape = getStaticShape(op->getResult(0));
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    std::optional<Positions> part = getSlice(slice, slice.getDroppedDims(),
                                             source->shape, source->positions);
    if (!part)
      return std::nullopt;
    return KnownTensor{source->data, *part, shape};
  }
  Positions positions = getDensePositions(shape);
  positions.offset = source->positions.offset;
  if (llvm::all_of(source->positions.strides, [](int64_t n) { return !n; }))
    positions.strides.assign(shape.size(), 0);
  else
    for (auto [stride, dense, extent] :
         llvm::zip(source->positions.strides, computeStrides(source->shape),
                   source->shape))
      if (stride != dense && extent != 1)
        return std::nullopt;
  return KnownTensor{source->data, positions, shape};
}

/// Understands an op that picks each element from one tensor, by an indexing
/// map or with a `tensor.extract`.
std::optional<KnownTensor>
ConstantFolder::readLinalg(linalg::LinalgOp op) const {
  if (!op.hasPureTensorSemantics() || !hasPureBody(op))
    return std::nullopt;
  AffineMap resultMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!resultMap.isPermutation())
    return std::nullopt;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value picked = op.getBlock()->getTerminator()->getOperand(0);
  SmallVector<AffineExpr> indices;
  if (auto argument = dyn_cast<BlockArgument>(picked);
      argument && argument.getOwner() == op.getBlock()) {
    OpOperand &operand = op->getOpOperand(argument.getArgNumber());
    picked = operand.get();
    llvm::append_range(indices,
                       op.getMatchingIndexingMap(&operand).getResults());
  } else if (auto extract = picked.getDefiningOp<tensor::ExtractOp>()) {
    picked = extract.getTensor();
    for (Value index : extract.getIndices())
      indices.push_back(getIndexExpr(index, op));
  }
  if (!isTensor(picked))
    return repeatScalar(picked, type);
  std::optional<KnownTensor> source = lookup(picked);
  if (!source)
    return std::nullopt;

  ArrayRef<int64_t> shape = type.getShape();
  Positions positions{source->positions.offset,
                      SmallVector<int64_t>(shape.size())};
  for (auto [index, size, stride] :
       llvm::zip_equal(indices, source->shape, source->positions.strides)) {
    Positions sum{0, SmallVector<int64_t>(shape.size())};
    if (!index || !addLinear(index, 1, sum))
      return std::nullopt;
    SmallVector<int64_t> steps = resultMap.compose(sum.strides);
    if (!staysWithin(size, sum.offset, steps, shape))
      return std::nullopt;
    positions.offset += sum.offset * stride;
    for (auto [total, step, extent] :
         llvm::zip(positions.strides, steps, shape))
      total += extent == 1 ? 0 : step * stride;
  }
  return KnownTensor{source->data, positions, shape};
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

static bool isInnerInsertion(Operation *op) {
  auto next = isa_and_present<tensor::InsertSliceOp>(op) && op->hasOneUse()
                  ? dyn_cast<tensor::InsertSliceOp>(*op->user_begin())
                  : nullptr;
  return next && next.getDest() == op->getResult(0);
}

/// A chain of insertions is one op, as the concatenation or pad that it spells.
std::optional<Placements>
ConstantFolder::getInsertions(tensor::InsertSliceOp last) const {
  ArrayRef<int64_t> shape = last.getType().getShape();
  Positions whole = getDensePositions(shape);
  Placements placements;
  Value rest = last;
  do {
    auto insert = rest.getDefiningOp<tensor::InsertSliceOp>();
    std::optional<KnownTensor> part = lookup(insert.getSource());
    std::optional<Positions> target =
        part ? getSlice(insert, insert.getDroppedDims(), shape, whole)
             : std::nullopt;
    if (!part || !target)
      return std::nullopt;
    placements.push_back({*part, *target});
    rest = insert.getDest();
  } while (isInnerInsertion(rest.getDefiningOp()));
  if (std::optional<KnownTensor> background = lookup(rest))
    placements.push_back({*background, whole});
  else if (!rest.getDefiningOp<tensor::EmptyOp>())
    return std::nullopt;
  std::reverse(placements.begin(), placements.end());
  return placements;
}

std::optional<Placements> ConstantFolder::getPlacements(Operation *op) const {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Positions whole = getDensePositions(type.getShape());
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return isInnerInsertion(op) ? std::nullopt : getInsertions(insert);

  Placements placements;
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    int64_t end = 0;
    for (Value input : concat.getInputs()) {
      std::optional<KnownTensor> part = lookup(input);
      if (!part)
        return std::nullopt;
      placements.push_back(
          {*part, {end * whole.strides[concat.getDim()], whole.strides}});
      end += part->shape[concat.getDim()];
    }
    return placements;
  }

  std::optional<KnownTensor> source = lookup(op->getOperand(0));
  if (!source)
    return std::nullopt;
  auto pad = dyn_cast<tensor::PadOp>(op);
  if (!pad)
    return Placements{{*source, getDensePositions(source->shape)}};
  std::optional<KnownTensor> margin =
      repeatScalar(pad.getConstantPaddingValue(), type);
  auto low = getConstantIntValues(pad.getMixedLowPad());
  if (!margin || !low || pad.getNofold() || !hasPureBody(pad))
    return std::nullopt;
  for (auto [size, start, extent] :
       llvm::zip_equal(type.getShape(), *low, source->shape))
    if (!staysWithin(size, start, 1, extent))
      return std::nullopt;
  return Placements{{*margin, whole},
                    {*source, {linearize(*low, whole.strides), whole.strides}}};
}

/// At most how many stored elements `tensor` reads.
static int64_t countDistinct(const KnownTensor &tensor, int64_t elementBytes) {
  int64_t count = 1;
  for (auto [stride, extent] :
       llvm::zip(tensor.positions.strides, tensor.shape))
    count *= stride == 0 ? 1 : extent;
  return std::min<int64_t>(count, tensor.data.size() / elementBytes);
}

static void copyElements(const Placement &placement, unsigned dim, int64_t from,
                         int64_t to, int64_t elementBytes, char *result) {
  const auto &[source, target] = placement;
  if (dim == source.shape.size()) {
    std::memcpy(result + to * elementBytes,
                source.data.data() + from * elementBytes, elementBytes);
    return;
  }
  int64_t fromStep = source.positions.strides[dim],
          toStep = target.strides[dim];
  for (int64_t index = 0, end = source.shape[dim]; index != end; ++index)
    copyElements(placement, dim + 1, from + index * fromStep,
                 to + index * toStep, elementBytes, result);
}

/// A constant there would be copied into the arena whole, or be refused.
static bool isDestination(OpOperand &use) {
  if (auto store =
          dyn_cast<bufferization::MaterializeInDestinationOp>(use.getOwner()))
    return &use == &store.getDestMutable();
  auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return user && user.isDpsInit(&use);
}

void ConstantFolder::fold(Operation *op, const Placements &placements) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  int64_t elementBytes = getElementBytes(type);
  int64_t numRead = 0, numWritten = 0;
  for (const Placement &placement : placements) {
    numRead += countDistinct(placement.source, elementBytes);
    numWritten += ShapedType::getNumElements(placement.source.shape);
  }
  int64_t cost = std::max(numWritten, type.getNumElements()) * elementBytes;
  // A broadcast is as cheap to stream or fuse as a constant is to read.
  int64_t growth = isa<linalg::LinalgOp>(op) ? 1 : kMaxGrowth;
  if (type.getNumElements() > growth * numRead || cost > bytesLeft ||
      llvm::any_of(op->getUses(), isDestination))
    return;
  bytesLeft -= cost;

  std::vector<char> bytes(type.getNumElements() * elementBytes);
  for (const Placement &placement : placements)
    copyElements(placement, 0, placement.source.positions.offset,
                 placement.target.offset, elementBytes, bytes.data());
  auto value = DenseElementsAttr::getFromRawBuffer(type, bytes);
  OpBuilder builder(op);
  auto constant = create<arith::ConstantOp>(builder, op->getLoc(), value);
  op->replaceAllUsesWith(constant);
  // What is made here earns no more folds.
  stored.insert(value.getRawData().data());
  visit(constant);
}

void ConstantFolder::visit(Operation *op) {
  if (op->getNumResults() != 1 || !getElementBytes(op->getResult(0).getType()))
    return;
  OpResult result = op->getResult(0);
  Value destination = getDestination(result);
  // The program may rely on a write to any other.
  if (destination && findHome(destination) != Home::Temporary)
    return;

  std::optional<KnownTensor> tensor;
  if (isa<arith::ConstantOp, bufferization::ToTensorOp>(op))
    tensor = readStored(op);
  else if (isTensorView(op))
    tensor = readView(op);
  else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    tensor = readLinalg(linalgOp);
  if (tensor)
    known[result] = *tensor;

  if (tensor && isa<linalg::LinalgOp>(op)) {
    fold(op, {{*tensor, getDensePositions(tensor->shape)}});
  } else if (!tensor &&
             isa<tensor::CollapseShapeOp, tensor::ConcatOp,
                 tensor::ExpandShapeOp, tensor::InsertSliceOp, tensor::PadOp>(
                 op)) {
    if (std::optional<Placements> placements = getPlacements(op))
      fold(op, *placements);
  }
}

void ConstantFolder::eraseIfUnused(Operation *op) const {
  if (op->getNumResults() == 1 && op->use_empty() &&
      (known.contains(op->getResult(0)) ||
       (isTensor(op->getResult(0)) && isOpTriviallyDead(op) &&
        hasPureBody(op))))
    op->erase();
}

namespace {
struct FoldConstantsPass
    : arena::impl::ArenaFoldConstantsBase<FoldConstantsPass> {
  void runOnOperation() override {
    ConstantFolder folder;
    getOperation().walk([&](Operation *op) { folder.visit(op); });
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [&](Operation *op) { folder.eraseIfUnused(op); });
  }
};
} // namespace
