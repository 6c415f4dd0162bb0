//===- Stream.cpp - Schedules several ops row by row ----------------------===//
//
// Works backwards from the root. Each member leaves a demand for rows on the
// tensors that it reads, and the op that makes a tensor joins the stream if one
// clock can meet all the demands on it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Stream.h"

#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena::shrink;

using RowKind = RowAccess::Kind;

/// Each stride divides the period of the ops before it, so the root's has many
/// factors. A stream ends where they run out.
static constexpr int64_t kRootPeriod = int64_t(256) * 27 * 5 * 7;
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
      if (size < axis.extent && (!axis.cutsColumns || size >= kMinIterations))
        roots.push_back({position, static_cast<unsigned>(loop), size});
  }
  return roots;
}

StreamBuilder::Demand StreamBuilder::Demand::through(const RowMap &rows) const {
  Demand demand = *this;
  demand.dim = rows.dim;
  demand.first = first * rows.scale / rows.divisor + rows.shift;
  demand.stride = stride * rows.scale / rows.divisor;
  demand.count = rows.mapCount(count);
  return demand;
}

StreamBuilder::StreamBuilder(const Profile &profile, Root root)
    : profile(profile), rootPosition(root.position), begin(root.position),
      heldBytes(1) {
  Stage stage{{0, kRootPeriod}, root.rowsPerStep, 0};
  int64_t size = root.rowsPerStep;
  addCompute(root.loop, {stage.clock, 0, 0, size, size, size}, stage);
  // A reduction accumulates in its destination, which is counted by itself,
  // unless a member may still read that.
  bool isInPlace = !current().rows.axes[root.loop].resultDim &&
                   current().op->getOperands().back().hasOneUse();
  keptBytes = isInPlace ? current().newBytes : current().resultBytes;
}

bool StreamBuilder::grow() {
  // Members move down to the root, which must not take them past a write to a
  // buffer that one of their tensors stands for.
  if (requests.empty() || begin == 0 ||
      rootPosition - begin == kMaxStreamLength ||
      profile.getSteps()[begin - 1].hasSideEffects)
    return false;
  --begin;
  heldBytes.push_back(0);

  bool isMember = false;
  for (Value result : current().op->getResults()) {
    auto found = requests.find(result);
    if (found == requests.end())
      continue;
    Request request = std::move(found->second);
    requests.erase(found);
    isMember = tryAdd(std::move(request));
  }
  if (!isMember)
    keptBytes += current().resultBytes + current().innerBytes;
  return true;
}

bool StreamBuilder::tryAdd(Request request) {
  if (current().rows.kind == RowKind::Opaque || request.demands.empty())
    return false;
  unsigned numUses = 0;
  for (Operation *user : current().op->getUsers()) {
    if (profile.getPosition(user) > rootPosition)
      request.isNeededWhole = true;
    else if (++numUses > request.numUses)
      return false;
  }
  return current().rows.kind == RowKind::Compute ? tryAddCompute(request)
                                                 : tryAddRearrangement(request);
}

bool StreamBuilder::tryAddRearrangement(const Request &request) {
  RowKind kind = current().rows.kind;
  if ((kind != RowKind::View && request.isNeededWhole) ||
      request.demands.size() > kMaxDemands)
    return false;
  SmallVector<Demand, 2> demands;
  for (const Demand &demand : request.demands) {
    std::optional<RowMap> rows = getSourceRows(current().op, demand.dim);
    if (!rows || demand.grain % rows->divisor != 0)
      return false;
    Demand &source = demands.emplace_back(demand.through(*rows));
    source.grain = std::gcd(rows->mapCount(demand.grain), rows->shift);
    if (kind != RowKind::View)
      source.heldUntil = begin;
    if (kind == RowKind::Pad) {
      source.grain = 1;
      source.isPadded = true;
    }
  }

  if (kind != RowKind::View)
    for (const Demand &demand : request.demands)
      holdRows(demand);
  members.push_back({&current()});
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
    return axis.cutsColumns && rows < kMinIterations;
  };

  bool isReadOnce = request.demands.size() == 1 && !request.isNeededWhole &&
                    !demand.isPadded && demand.count == demand.grain;
  if (isReadOnce) {
    if (isTooThin(demand.count))
      return false;
    holdRows(demand);
    addCompute(*loop, demand, std::nullopt);
    return true;
  }

  std::optional<Stage> stage = schedule(request.demands);
  if (!stage || isTooThin(stage->rowsPerStep))
    return false;
  if (request.isNeededWhole || stage->ringRows >= axis.extent) {
    stage->ringRows = 0;
    keptBytes += current().resultBytes;
  } else {
    keptBytes += getTensorBytes(current().op->getResult(0).getType()) /
                 axis.extent * stage->ringRows;
    // A window that may wrap around the ring is copied out. A pad does that
    // anyway.
    for (const Demand &window : request.demands)
      if (!window.isPadded && window.count > stage->rowsPerStep)
        holdRows(window);
  }
  int64_t size = stage->rowsPerStep;
  addCompute(*loop, {stage->clock, 0, 0, size, size, size}, stage);
  return true;
}

/// Finds the latest schedule that meets all demands, and the ring that it
/// needs. Fails unless all readers move along one dimension at one speed.
std::optional<Stage> StreamBuilder::schedule(ArrayRef<Demand> demands) const {
  const Demand &front = demands.front();
  int64_t size = getShapeOf(current().op->getResult(0))[front.dim];
  for (const Demand &demand : demands)
    size = std::gcd(size, demand.grain);

  Clock clock{std::numeric_limits<int64_t>::max(),
              front.clock.period / (front.stride / size)};
  for (const Demand &demand : demands) {
    if (demand.dim != front.dim ||
        clock.period * (demand.stride / size) != demand.clock.period)
      return std::nullopt;
    int64_t lastNeeded = (demand.first + demand.count) / size - 1;
    clock.start =
        std::min(clock.start, demand.clock.start - lastNeeded * clock.period);
  }

  // Within a tick, an op runs before its readers.
  int64_t ringRows = 0;
  for (const Demand &demand : demands) {
    int64_t newest =
        llvm::divideFloorSigned(demand.clock.start - clock.start, clock.period);
    ringRows = std::max(ringRows, (newest + 1) * size - demand.first);
  }
  return Stage{clock, size, ringRows};
}

/// Adds the current op, of which each step computes `rows` along `loop`.
void StreamBuilder::addCompute(unsigned loop, const Demand &rows,
                               std::optional<Stage> stage) {
  const RowAccess &access = current().rows;
  members.push_back({&current(), loop, stage});

  // A sum of floats must keep its order, so its terms cannot fill a vector.
  bool isFloat =
      isa<FloatType>(getElementTypeOrSelf(current().op->getResult(0)));
  uint64_t iterations = 1;
  for (const Axis &axis : access.axes)
    if (!isFloat || axis.resultDim || &axis == &access.axes[loop])
      iterations = llvm::SaturatingMultiply<uint64_t>(iterations, axis.extent);
  numIterations = llvm::SaturatingAdd(numIterations, iterations);
  numPieces += access.axes[loop].extent / rows.count;

  for (auto [operand, map] :
       llvm::zip(current().op->getOpOperands(), access.axes[loop].operands)) {
    Request *request = map ? requestRows(operand.get()) : nullptr;
    bool isInit = &operand == &current().op->getOpOperands().back();
    if (!request || (isInit && !access.readsInit))
      continue;
    Demand &demand = request->demands.emplace_back(rows.through(*map));
    demand.grain =
        demand.count == rows.count && map->scale == 1 ? rows.grain : 1;
    // Rows of the destination become rows of the result.
    demand.heldUntil = isInit ? begin - 1 : begin;
  }
}

/// Notes one more use of `tensor`, if its op could still join.
StreamBuilder::Request *StreamBuilder::requestRows(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || op->getBlock() != current().op->getBlock() ||
      op->getNumOperands() == 0)
    return nullptr;
  Request &request = requests[tensor];
  ++request.numUses;
  return &request;
}

/// Counts a short-lived copy of some rows of the current op's result.
void StreamBuilder::holdRows(const Demand &demand) {
  Value result = current().op->getResult(0);
  int64_t bytes = getTensorBytes(result.getType()) /
                  getShapeOf(result)[demand.dim] * demand.count;
  for (unsigned position = begin; position <= demand.heldUntil; ++position) {
    int64_t &held = heldBytes[rootPosition - position];
    held += bytes;
    mostHeldBytes = std::max(mostHeldBytes, held);
  }
}

int64_t StreamBuilder::getPeak() const {
  return current().liveIn + keptBytes + mostHeldBytes;
}

bool StreamBuilder::isEfficient() const {
  return numIterations / numPieces >= kMinIterations;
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
