//===- PartPacker.cpp - Packs frames within one step limit ----------------===//
//
// The only caller of the packer, and of its checker. Typed pools and the gaps
// of `sanitize` are expressed as sizes, so that the packer knows neither.
//
//===----------------------------------------------------------------------===//

#include "Planning/PartPacker.h"
#include "Planning/SanitizerRuntime.h"

using namespace mlir;
using namespace mlir::arena;

/// With `sanitize`, the least distance from a slot to anything else.
constexpr uint64_t kGap = 64;

LogicalResult arena::emitOverflowError(const Procedure &owner) {
  return emitError(owner.op->getLoc())
         << "the size of the arena overflows the target's "
         << owner.sizes->getIndexWidth() << "-bit index: it is over "
         << owner.sizes->getMaxSize() << " bytes";
}

PartPacker::PartPacker(const Facts &facts, const Settings &settings,
                       uint64_t effortFactor)
    : facts(facts), algorithm(settings.algorithm),
      effortInThousandths(settings.effortInThousandths * effortFactor),
      sanitize(settings.sanitize) {
  for (const ProcedureFacts &procedure : facts.procedures) {
    tenantsLeft += procedure.slots.size() - procedure.resultSlots.size();
    tenantsLeft += llvm::count_if(procedure.calls, [&](const CallFacts &call) {
      return facts.hierarchy.hosting[call.callee].isNestedInCaller();
    });
  }
  stepsLeft = getSteps(tenantsLeft);
}

uint64_t PartPacker::getSteps(size_t numTenants) const {
  return llvm::SaturatingMultiply(packing::getDefaultSteps(numTenants),
                                  effortInThousandths) /
         1000;
}

/// The buffers of `part` as the packer is to see them. A typed pool is packed
/// in elements, so that each offset is a whole number of them. With a `gap`,
/// each slot has that much before it, and keeps its bytes to itself throughout.
/// A pinned slot is among the obstacles of a root, and takes no room itself.
static std::vector<packing::Buffer> restate(const FramePart &part,
                                            uint64_t unit, uint64_t gap) {
  std::vector<packing::Buffer> buffers = part.buffers;
  for (auto [tenant, buffer] : llvm::zip_equal(part.tenants, buffers)) {
    assert(buffer.size % unit == 0 && "a typed pool holds whole elements");
    if (buffer.pin)
      buffer = {0, 1, buffer.lifetime};
    buffer.size /= unit;
    buffer.alignment /= std::gcd(buffer.alignment, unit);
    if (gap == 0 || tenant.kind != Tenant::Slot)
      continue;
    buffer.size += llvm::alignTo(gap, buffer.alignment);
    buffer.lifetime = {{part.segment.begin, part.segment.end}};
  }
  return buffers;
}

/// The overlaps that have both their slots in `part`.
static SmallVector<packing::Overlap, 0> listOverlaps(const Facts &facts,
                                                     const FramePart &part) {
  SetVector<unsigned> owners;
  DenseMap<std::pair<unsigned, unsigned>, unsigned> positions;
  for (auto [position, tenant] : llvm::enumerate(part.tenants)) {
    if (tenant.kind == Tenant::Slot &&
        !facts.procedures[tenant.procedure].overlaps.empty()) {
      owners.insert(tenant.procedure);
      positions[{tenant.procedure, tenant.index}] = position;
    }
  }
  SmallVector<packing::Overlap, 0> overlaps;
  for (unsigned owner : owners) {
    for (packing::Overlap overlap : facts.procedures[owner].overlaps) {
      auto producer = positions.find({owner, overlap.producer});
      auto consumed = positions.find({owner, overlap.consumed});
      if (producer != positions.end() && consumed != positions.end())
        overlaps.push_back({producer->second, consumed->second, overlap.lead});
    }
  }
  return overlaps;
}

LogicalResult PartPacker::pack(FramePart &part, const Pool &pool, uint64_t goal,
                               const Obstacles &obstacles,
                               const Procedure &owner) {
  uint64_t unit = pool.unit;
  uint64_t gap =
      sanitize && !pool.memorySpace ? llvm::divideCeil(kGap, unit) : 0;
  part.footprint.alignment = 1;
  part.segment = {INT64_MAX, 0};
  bool hasPins = !obstacles.pins.empty();
  for (packing::Buffer &buffer : part.buffers) {
    hasPins |= buffer.pin.has_value();
    if (gap != 0)
      buffer.alignment = std::max(buffer.alignment, kSanitizerGranule);
    part.footprint.alignment =
        std::max(part.footprint.alignment, buffer.alignment);
    part.segment = {std::min(part.segment.begin, buffer.lifetime.front().begin),
                    std::max(part.segment.end, buffer.lifetime.back().end)};
  }
  std::vector<packing::Buffer> restated;
  if (unit != 1 || gap != 0 || hasPins)
    restated = restate(part, unit, gap);
  llvm::append_range(restated, obstacles.pins);
  ArrayRef<packing::Buffer> buffers =
      restated.empty() ? part.buffers : restated;

  // Most problems spend nothing, so each may take more than its fair share.
  uint64_t count = part.buffers.size();
  uint64_t fairShare =
      stepsLeft / std::max({tenantsLeft, count, uint64_t(1)}) * count;
  uint64_t steps =
      count >= tenantsLeft ? stepsLeft : std::max(fairShare, stepsLeft / 4);
  packing::Options options{algorithm, std::min(steps, getSteps(count)),
                           goal / unit, obstacles.reserved};
  options.overlaps = part.overlaps = listOverlaps(facts, part);
  for (packing::Overlap &overlap : options.overlaps)
    overlap.lead = llvm::divideCeilSigned(overlap.lead, int64_t(unit));
  llvm::Expected<packing::Solution> solution = packing::pack(buffers, options);
  if (!solution) {
    llvm::consumeError(solution.takeError());
    return emitOverflowError(owner);
  }
  if (llvm::Error error = packing::verify(buffers, *solution, options.reserved,
                                          options.overlaps))
    return emitError(owner.op->getLoc())
           << "internal error: the plan is invalid: "
           << llvm::toString(std::move(error));
  uint64_t height = llvm::SaturatingAdd(solution->height, gap);
  if (height > owner.sizes->getMaxSize() / unit ||
      part.footprint.alignment > owner.sizes->getMaxSize())
    return emitOverflowError(owner);
  tenantsLeft -= std::min(tenantsLeft, count);
  stepsLeft -= std::min(stepsLeft, solution->steps);

  part.offsets = std::move(solution->offsets);
  part.offsets.resize(count);
  // A slot is at the end of what was packed for it.
  for (auto [offset, packed, buffer] :
       llvm::zip(part.offsets, buffers, part.buffers))
    offset = buffer.pin.value_or((offset + packed.size) * unit - buffer.size);
  part.footprint.size = height * unit;
  part.lowerBound = solution->lowerBound * unit;
  return success();
}
