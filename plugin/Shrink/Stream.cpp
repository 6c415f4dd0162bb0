//===- Stream.cpp - Schedules several ops row by row ----------------------===//
//
// Works backwards from the root. Each member leaves a demand for rows on the
// tensors that it reads, and the op that makes a tensor joins the stream if one
// clock can meet all the demands on it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Stream.h"
#include "Support/Tensors.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

using RowKind = RowAccess::Kind;

/// Bounds the search, which tries every range of ops up to this length.
static constexpr unsigned kMaxStreamLength = 256;
/// Each place that reads a pad, view or concatenation gets a copy of its code,
/// and a concatenation of two slices doubles the places that read their source.
static constexpr size_t kMaxDemands = 16;
/// Fewer iterations than this cannot be vectorized, and pay for no loop.
static constexpr int64_t kMinIterations = 16;

/// If `tensor` is flattened from rows along its outermost dimension, returns
/// how many of them there are.
static int64_t countFlattenedRows(const Profile &profile, Value tensor,
                                  unsigned dim) {
  while (Operation *op = tensor.getDefiningOp()) {
    unsigned position = profile.getPosition(op);
    if (position == profile.getSteps().size() ||
        profile.getSteps()[position].op != op ||
        profile.getSteps()[position].rows.kind != RowKind::View)
      break;
    std::optional<RowMap> rows = getSourceRows(op, dim);
    if (!rows)
      break;
    tensor = op->getOperand(0);
    dim = rows->dim;
  }
  return getShapeOf(tensor)[dim];
}

SmallVector<Root> arena::shrink::getRoots(const Profile &profile,
                                          unsigned position) {
  const Profile::Step &step = profile.getSteps()[position];
  SmallVector<Root> roots;
  for (auto [loop, axis] : llvm::enumerate(step.rows.axes)) {
    if (!axis.isSplittable)
      continue;
    SmallVector<int64_t> sizes = {1};
    // Where one row is too little work, the next size that divides evenly.
    for (int64_t size = kMinIterations; size <= 64 * kMinIterations; ++size) {
      if (axis.extent % size == 0) {
        sizes.push_back(size);
        break;
      }
    }
    for (auto [operand, rows] :
         llvm::zip(step.op->getOperands(), axis.operands))
      if (rows)
        sizes.push_back(
            axis.extent /
            std::gcd(axis.extent,
                     countFlattenedRows(profile, operand, rows->dim)));
    llvm::sort(sizes);
    sizes.erase(llvm::unique(sizes), sizes.end());
    for (int64_t size : sizes)
      if (size < axis.extent)
        roots.push_back({position, static_cast<unsigned>(loop), size});
  }
  return roots;
}

static Demand mapDemand(Demand demand, const RowMap &rows) {
  demand.dim = rows.dim;
  demand.first = demand.first * rows.scale / rows.divisor + rows.shift;
  demand.stride = demand.stride * rows.scale / rows.divisor;
  demand.count = rows.mapCount(demand.count);
  return demand;
}

static Demand mapDemand(const Demand &rows, const Gather &gather) {
  Demand demand = mapDemand(
      rows, RowMap{gather.dim, gather.scale, 1, gather.shift, gather.halo});
  demand.grain = 1;
  demand.divisor = gather.divisor;
  demand.isGathered = true;
  return demand;
}

StreamBuilder::StreamBuilder(const Profile &profile, Root root)
    : profile(profile), root(root), begin(root.position), heldBytes(1) {
  const Axis &axis = current().rows.axes[root.loop];
  Stage stage{{0, kRootPeriod}, axis.resultDim, axis.extent, root.rowsPerStep};
  addCompute(root.loop, stage.getSteps(), stage);
  // A reduction accumulates in its destination, which is counted by itself,
  // unless a member may still read that.
  bool isInPlace =
      !axis.resultDim && current().op->getOperands().back().hasOneUse();
  keptBytes = isInPlace ? current().newBytes : current().resultBytes;
}

bool StreamBuilder::grow() {
  // Members move down to the root, which must not take them past a write to a
  // buffer that one of their tensors stands for.
  if (requests.empty() || begin == 0 ||
      root.position - begin == kMaxStreamLength ||
      profile.getSteps()[begin - 1].hasSideEffects)
    return false;
  --begin;
  heldBytes.push_back(0);

  // The results of one op have one shape, and are computed together.
  Request all;
  Overlap ifWhole = overlap;
  for (Value result : current().op->getResults()) {
    auto *found = requests.find(result);
    if (found == requests.end())
      continue;
    const Request &request = found->second;
    tryOverlap(result, request, ifWhole);
    all.demands.append(request.demands);
    all.numUses += request.numUses;
    all.isNeededWhole |= request.isNeededWhole;
    requests.erase(found);
  }
  if (!tryAdd(std::move(all))) {
    keptBytes += current().resultBytes + current().innerBytes;
    overlap = ifWhole;
  }
  return true;
}

bool StreamBuilder::tryAdd(Request request) {
  if (current().rows.kind == RowKind::Opaque || request.demands.empty())
    return false;
  // Bufferization would make that update on a copy, where it is lost.
  if (current().nextUpdate < root.position)
    return false;
  unsigned numUses = 0;
  for (Operation *user : current().op->getUsers()) {
    if (profile.getPosition(user) > root.position)
      request.isNeededWhole = true;
    else if (++numUses > request.numUses)
      return false;
  }
  return current().rows.kind == RowKind::Compute ? tryAddCompute(request)
                                                 : tryAddRearrangement(request);
}

/// A pad, view or concatenation is mostly done where it is read. It keeps rows
/// if they are gathered, if one row of its source gives several, as in
/// upsampling, or if it is a pad whose window can slide.
std::optional<Stage>
StreamBuilder::scheduleRearrangement(const Request &request) const {
  const Demand &front = request.demands.front();
  std::optional<RowMap> rows = getSourceRows(current().op, front.dim);
  if (!rows || request.isNeededWhole)
    return std::nullopt;
  bool isPad = current().rows.kind == RowKind::Pad;
  int64_t numRows = getShapeOf(current().op->getResult(0))[front.dim];
  std::optional<Stage> stage =
      schedule(request.demands, numRows, rows->divisor);
  if (!stage || stage->ringRows >= numRows ||
      (isPad && stage->rowsPerStep != 1))
    return std::nullopt;

  auto needsRing = [&](const Demand &demand) {
    return demand.isGathered || demand.grain % rows->divisor != 0;
  };
  Value source = current().op->getOperand(0);
  if (llvm::any_of(request.demands, needsRing))
    return source.getDefiningOp() ? stage : std::nullopt;
  return isPad && stage->slide != 0 && root.keepsPaddedWindows &&
                 source.hasOneUse()
             ? stage
             : std::nullopt;
}

bool StreamBuilder::tryAddRearrangement(const Request &request) {
  RowKind kind = current().rows.kind;
  if ((kind != RowKind::View && request.isNeededWhole) ||
      request.demands.size() > kMaxDemands)
    return false;
  std::optional<Stage> stage = scheduleRearrangement(request);
  SmallVector<Demand, 2> wanted = request.demands;
  if (stage)
    wanted = {stage->getSteps()};

  SmallVector<Demand, 2> demands;
  for (const Demand &demand : wanted) {
    std::optional<RowMap> rows = getSourceRows(current().op, demand.dim);
    if (!rows || demand.isGathered || demand.grain % rows->divisor != 0)
      return false;
    Demand &source = demands.emplace_back(mapDemand(demand, *rows));
    source.grain = std::gcd(rows->mapCount(demand.grain), rows->shift);
    if (kind == RowKind::Pad) {
      source.grain = 1;
      source.isPadded = !stage;
    }
    if (kind != RowKind::View || stage)
      source.heldUntil = begin;
  }

  if (stage) {
    keepRing(*stage, request.demands);
    hasPaddedWindow |= kind == RowKind::Pad && stage->slide != 0;
    wanted.front().heldUntil = kind == RowKind::Join ? begin : 0;
    // An op computes its row in the ring of a pad.
    if (kind == RowKind::Pad &&
        !isTensorView(current().op->getOperand(0).getDefiningOp()))
      demands.front().heldUntil = 0;
  }
  if (kind != RowKind::View)
    for (const Demand &demand : wanted)
      holdRows(demand);
  members.push_back({&current(), 0, stage});
  for (Value operand : current().op->getOperands()) {
    if (Request *source = requestRows(operand)) {
      source->demands.append(demands);
      source->isNeededWhole |= request.isNeededWhole;
    }
  }
  return true;
}

bool StreamBuilder::tryAddCompute(const Request &request) {
  const Demand &demand = request.demands.front();
  std::optional<unsigned> loop = current().rows.getLoopOf(demand.dim);
  if (!loop || !current().rows.axes[*loop].isSplittable)
    return false;
  const Axis &axis = current().rows.axes[*loop];
  auto isTooThin = [&](int64_t rows) {
    return rows < kMinIterations &&
           axis.columnBytes * kMinIterations > largestBytes;
  };

  if (request.demands.size() == 1 && !request.isNeededWhole &&
      demand.isReadOnce()) {
    if (isTooThin(demand.count))
      return false;
    holdRows(demand);
    addCompute(*loop, demand, std::nullopt);
    return true;
  }

  std::optional<Stage> stage = schedule(request.demands, axis.extent);
  if (!stage || isTooThin(stage->rowsPerStep))
    return false;
  if (request.isNeededWhole || stage->ringRows >= axis.extent) {
    stage->ringRows = stage->slide = 0;
    keptBytes += current().resultBytes;
  } else {
    keepRing(*stage, request.demands);
  }
  addCompute(*loop, stage->getSteps(), stage);
  return true;
}

void StreamBuilder::keepRing(const Stage &stage, ArrayRef<Demand> demands) {
  keptBytes += getRowBytes(demands.front().dim) * stage.ringRows;
  // A window that may wrap around the ring is copied out. A pad does that
  // anyway.
  for (const Demand &window : demands)
    if (!window.isPadded && !window.isGathered && stage.slide == 0 &&
        window.count > stage.grain)
      holdRows(window);
}

/// Adds the current op, of which each step computes `rows` along `loop`.
void StreamBuilder::addCompute(unsigned loop, const Demand &rows,
                               std::optional<Stage> stage) {
  Operation *op = current().op;
  const Axis &axis = current().rows.axes[loop];
  members.push_back({&current(), loop, stage});
  countWork(axis, rows.count);

  // The reduction of a layer runs within its epilogue.
  bool isNested = epilogue && epilogue->layer->reduction == op && !stage;
  unsigned position = isNested ? profile.getPosition(epilogue->op) : begin;
  if (current().layer)
    epilogue = &current();

  unsigned numInputs = op->getNumOperands() - op->getNumResults();
  for (auto [operand, map] : llvm::zip(op->getOpOperands(), axis.operands)) {
    if (!map) {
      readWhole.insert(getViewedTensor(operand.get()));
      continue;
    }
    Request *request = requestRows(operand.get());
    bool isInit = operand.getOperandNumber() >= numInputs;
    if (!request || (isInit && !keepsOldContents(operand)))
      continue;
    Demand &demand = request->demands.emplace_back(mapDemand(rows, *map));
    demand.grain =
        demand.count == rows.count && map->scale == 1 ? rows.grain : 1;
    // Rows of the destination become rows of the result.
    bool takesNoRoom = (isInit && (stage || isNested)) ||
                       (current().layer && current().layer->sums == &operand);
    demand.heldUntil = takesNoRoom ? 0 : position - isInit;
  }
  for (const Gather &gather : current().rows.gathers)
    if (gather.loop == loop)
      requestRows(gather.op->getOperand(0))
          ->demands.push_back(mapDemand(rows, gather));
}

void StreamBuilder::countWork(const Axis &split, int64_t count) {
  Operation *op = current().op;
  // A sum of floats must keep its order, so its terms cannot fill a vector.
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  uint64_t iterations = 1;
  for (const Axis &axis : current().rows.axes)
    if (!isFloat || axis.resultDim || &axis == &split)
      iterations = llvm::SaturatingMultiply<uint64_t>(iterations, axis.extent);
  numIterations = llvm::SaturatingAdd(numIterations, iterations);
  numPieces += split.extent / count;

  for (auto [type, rows] : llvm::zip(op->getOperandTypes(), split.operands))
    if (rows)
      largestBytes = std::max(largestBytes, getTensorBytes(type));
  if (count < kMinIterations)
    thinBytes = std::max(thinBytes, split.columnBytes);
}

/// Notes one more use of `tensor`, unless it is a constant, is empty or comes
/// from another block.
StreamBuilder::Request *StreamBuilder::requestRows(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (tensor.getParentBlock() != current().op->getBlock() ||
      (op && op->getNumOperands() == 0 && !isa<CallOpInterface>(op)))
    return nullptr;
  Request &request = (op ? requests : argumentRequests)[tensor];
  ++request.numUses;
  return &request;
}

/// The bytes in one row of all results of the current op.
int64_t StreamBuilder::getRowBytes(unsigned dim) const {
  int64_t bytes = 0;
  for (Value result : current().op->getResults())
    bytes += getTensorBytes(result.getType()) / getShapeOf(result)[dim];
  return bytes;
}

/// Counts a short-lived copy of some rows of the current op's results.
void StreamBuilder::holdRows(const Demand &demand) {
  int64_t bytes = getRowBytes(demand.dim) * demand.count;
  for (unsigned position = begin; position <= demand.heldUntil; ++position) {
    int64_t &held = heldBytes[root.position - position];
    held += bytes;
    mostHeldBytes = std::max(mostHeldBytes, held);
  }
}

/// The bytes from the start of one row of `tensor` to that of the next.
static int64_t getRowStride(Value tensor, unsigned dim) {
  return getTensorBytes(tensor.getType()) /
         ShapedType::getNumElements(getShapeOf(tensor).take_front(dim + 1));
}

/// The root's result must lie below `tensor` by as much as it ever runs ahead.
void StreamBuilder::tryOverlap(Value tensor, const Request &request,
                               Overlap &largest) const {
  const Profile::Step &step = *members.front().step;
  const Stage &stage = *members.front().stage;
  if (!stage.dim || request.demands.empty() || step.op->getNumResults() != 1 ||
      !profile.mayReplace(step.op->getResult(0), tensor) ||
      readWhole.contains(getViewedTensor(tensor)))
    return;
  int64_t firstStepEnd =
      step.resultBytes - getRowStride(step.op->getResult(0), *stage.dim) *
                             (stage.numRows - stage.rowsPerStep);
  int64_t lead = 0;
  for (const Demand &demand : request.demands) {
    if (demand.isGathered)
      return;
    auto getConsumed = [&](int64_t tick) {
      return getRowStride(tensor, demand.dim) *
             std::min(getFirstRowFrom(demand, tick),
                      getShapeOf(tensor)[demand.dim]);
    };
    lead = std::max({lead, firstStepEnd - getConsumed(stage.clock.start),
                     step.resultBytes - getConsumed(stage.getLastTick())});
  }
  int64_t bytes =
      std::min(step.resultBytes - lead, getTensorBytes(tensor.getType()));
  if (bytes > largest.bytes)
    largest = {tensor, lead, bytes};
}

Overlap StreamBuilder::getOverlap() const {
  Overlap largest = overlap;
  for (const auto *open : {&requests, &argumentRequests})
    for (const auto &[tensor, request] : *open)
      tryOverlap(tensor, request, largest);
  return largest;
}

int64_t StreamBuilder::getPeak() const {
  return current().liveIn + keptBytes + mostHeldBytes;
}

bool StreamBuilder::isEfficient() const {
  return numIterations / numPieces >= kMinIterations &&
         thinBytes * kMinIterations <= largestBytes;
}

Stream StreamBuilder::getStream() const {
  Stream stream;
  DenseSet<Operation *> taken;
  for (const Member &member : llvm::reverse(members)) {
    Operation *op = member.step->op;
    // A view of a tensor that exists whole can stay where it is.
    if (member.step->rows.kind == RowKind::View &&
        !taken.contains(op->getOperand(0).getDefiningOp()))
      continue;
    taken.insert(op);
    stream.push_back(member);
  }

  // Count ticks from zero, in the largest unit that fits all periods.
  int64_t unit = 0;
  int64_t origin = 0;
  for (const Member &member : stream) {
    if (member.stage) {
      unit = std::gcd(unit, member.stage->clock.period);
      origin = std::min(origin, member.stage->clock.start);
    }
  }
  for (Member &member : stream) {
    if (member.stage) {
      Clock &clock = member.stage->clock;
      clock = {(clock.start - origin) / unit, clock.period / unit};
    }
  }
  return stream;
}
