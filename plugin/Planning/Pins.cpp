//===- Pins.cpp - The bytes that are spoken for ---------------------------===//
//
// A nested frame may go anywhere, but a pin counts from the start of the arena.
// So a pinned slot takes no room in its own frame. Its bytes are handed up from
// frame to frame, and the root packs everything else around them:
//
//   @main  | reserved | a | frame of @f |     | pin of @f |
//   @f                    | b | c |
//
//===----------------------------------------------------------------------===//

#include "Planning/Pins.h"

using namespace mlir;
using namespace mlir::arena;

SmallVector<packing::Range, 0> arena::findReserved(const Pool &pool,
                                                   const Settings &settings) {
  SmallVector<packing::Range, 0> ranges;
  for (const NamedRange &range : settings.reserved)
    if (range.name.empty() ||
        range.name == getMemorySpaceName(pool.memorySpace) ||
        (pool.tier && range.name == settings.tiers[*pool.tier].name))
      ranges.push_back({range.begin, range.end});
  return ranges;
}

static packing::Range getBytes(const packing::Buffer &pinned) {
  return {*pinned.pin, *pinned.pin + pinned.size};
}

namespace {
/// Pins whose bytes overlap.
struct PinGroup {
  packing::Range bytes;
  /// From the first point at which any is live to the last.
  Segment hull;
  /// The index of one of them.
  unsigned member;
};
} // namespace

/// Sorted by address.
static SmallVector<PinGroup> groupByBytes(ArrayRef<packing::Buffer> pinned) {
  auto order = llvm::to_vector(llvm::seq<unsigned>(pinned.size()));
  llvm::stable_sort(order, [&](unsigned a, unsigned b) {
    return pinned[a].pin < pinned[b].pin;
  });
  SmallVector<PinGroup> groups;
  for (unsigned index : order) {
    packing::Range bytes = getBytes(pinned[index]);
    const packing::Lifetime &lifetime = pinned[index].lifetime;
    if (groups.empty() || groups.back().bytes.end <= bytes.begin)
      groups.push_back({bytes, lifetime.front(), index});
    PinGroup &group = groups.back();
    group.bytes.end = std::max(group.bytes.end, bytes.end);
    group.hull =
        getHull(group.hull, {lifetime.front().begin, lifetime.back().end});
  }
  return groups;
}

Pins::Pins(const Facts &facts, const Settings &settings, const Layout &layout)
    : facts(facts), settings(settings), layout(layout) {
  for (const ProcedureFacts &procedure : facts.procedures)
    for (const SlotRequest &slot : procedure.slots)
      if (slot.pin)
        everyPin[slot.memorySpace].push_back(
            {*slot.pin, *slot.pin + slot.footprint.size});
}

bool Pins::needsAbsoluteOffsets(unsigned pool) const {
  return everyPin.contains(layout.pools[pool].memorySpace) ||
         !findReserved(layout.pools[pool], settings).empty();
}

void Pins::add(unsigned frame, unsigned pool, Tenant slot,
               const packing::Buffer &buffer) {
  List &list = lists[frame][pool];
  list.buffers.push_back(buffer);
  list.sites.emplace_back();
  facts.forEachSiteIn(
      slot.procedure,
      facts.procedures[slot.procedure].slots[slot.index].occupants,
      [&](unsigned site) { list.sites.back() = site; });
}

/// Pins that take turns in some bytes become one, so that the lists stay short
/// in a large call tree.
void Pins::inherit(unsigned frame, unsigned nested,
                   function_ref<Segment(Segment)> translate) {
  for (const auto &[pool, inner] : lists.lookup(nested)) {
    List &outer = lists[frame][pool];
    for (auto [bytes, hull, index] : groupByBytes(inner.buffers)) {
      outer.buffers.push_back(
          {bytes.end - bytes.begin, 1, {translate(hull)}, bytes.begin});
      outer.sites.push_back(inner.sites[index]);
    }
  }
}

LogicalResult Pins::emitPinError(const packing::PinError &error,
                                 const List &list,
                                 ArrayRef<packing::Range> reserved) const {
  auto getBuffer = [&](unsigned index) {
    return facts.program.sites[list.sites[index]].value;
  };
  auto describe = [&](Diagnostic &text, unsigned index) {
    packing::Range bytes = getBytes(list.buffers[index]);
    if (auto named = getBuffer(index).getLoc()->findInstanceOf<NameLoc>())
      text << "'" << named.getName().getValue() << "', a ";
    text << getBuffer(index).getType() << " at bytes " << bytes.begin << "-"
         << bytes.end;
  };
  InFlightDiagnostic diag = emitError(getBuffer(error.buffer).getLoc());
  Diagnostic &text = *diag.getUnderlyingDiagnostic();
  text << kOffsetAttrName << " cannot hold: ";
  describe(text, error.buffer);
  switch (error.kind) {
  case packing::PinError::Kind::Misaligned:
    return diag << " needs an alignment of "
                << list.buffers[error.buffer].alignment;
  case packing::PinError::Kind::Reserved:
    return diag << " touches the reserved bytes " << reserved[error.other].begin
                << "-" << reserved[error.other].end;
  case packing::PinError::Kind::Overlap:
    text << " is live together with ";
    describe(text, error.other);
    diag.attachNote(getBuffer(error.other).getLoc()) << "the other buffer";
    return diag;
  }
  llvm_unreachable("unknown kind of error");
}

LogicalResult Pins::check(unsigned frame) const {
  auto found = lists.find(frame);
  if (found == lists.end())
    return success();
  for (const auto &[pool, list] : found->second) {
    packing::Options options{packing::Algorithm::Trivial};
    options.reserved = findReserved(layout.pools[pool], settings);
    LogicalResult result = success();
    // Any other error is an overflow, which packing the root reports.
    llvm::consumeError(llvm::handleErrors(
        packing::pack(list.buffers, options).takeError(),
        [&, &list = list](const packing::PinError &error) {
          result = emitPinError(error, list, options.reserved);
        }));
    if (failed(result))
      return failure();
  }
  return success();
}

Obstacles Pins::getObstacles(unsigned frame, unsigned pool, uint64_t floor,
                             bool hasCallers) const {
  Obstacles obstacles;
  obstacles.reserved = findReserved(layout.pools[pool], settings);
  if (auto found = lists.find(frame); found != lists.end())
    if (auto list = found->second.find(pool); list != found->second.end())
      obstacles.pins = list->second.buffers;

  SmallVector<packing::Range, 0> others;
  if (hasCallers)
    others = everyPin.lookup(layout.pools[pool].memorySpace);
  others.push_back({0, floor});
  // The frames that share an arena with this one stay off its pins, or have
  // had their own checked against them.
  auto own = groupByBytes(obstacles.pins);
  for (packing::Range rest : others) {
    const auto *next = llvm::partition_point(
        own, [&](auto pin) { return pin.bytes.end <= rest.begin; });
    for (; next != own.end() && next->bytes.begin < rest.end; ++next) {
      if (rest.begin < next->bytes.begin)
        obstacles.reserved.push_back({rest.begin, next->bytes.begin});
      rest.begin = next->bytes.end;
    }
    if (rest.begin < rest.end)
      obstacles.reserved.push_back(rest);
  }
  return obstacles;
}
