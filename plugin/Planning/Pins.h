//===- Pins.h - The bytes that are spoken for -------------------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_PINS_H
#define ARENAPLANNER_PLANNING_PINS_H

#include "Planning/Layout.h"

#include <map>

namespace mlir::arena {

/// What a part of a frame is packed around.
struct Obstacles {
  /// Each has a `pin`.
  std::vector<packing::Buffer> pins;
  SmallVector<packing::Range, 0> reserved;
};

/// The ranges that the option `reserve` gives for `pool`.
SmallVector<packing::Range, 0> findReserved(const Pool &pool,
                                            const Settings &settings);

class Pins {
public:
  Pins(const Facts &facts, const Settings &settings, const Layout &layout);

  /// Whether frames in this pool count their offsets from the arena's start.
  bool needsAbsoluteOffsets(unsigned pool) const;

  void add(unsigned frame, unsigned pool, Tenant slot,
           const packing::Buffer &buffer);
  /// Lets `frame` know of the pins in a frame that it calls or contains.
  /// `translate` gives the time for which they hold their bytes.
  void inherit(unsigned frame, unsigned nested,
               function_ref<Segment(Segment)> translate);
  /// Fails with an error if a pin that `frame` knows of cannot hold.
  LogicalResult check(unsigned frame) const;

  /// For the frame of a root, which also has to leave alone the bytes below
  /// `floor`, and if it `hasCallers`, their pins.
  Obstacles getObstacles(unsigned frame, unsigned pool, uint64_t floor,
                         bool hasCallers) const;

private:
  struct List {
    std::vector<packing::Buffer> buffers;
    /// For each buffer, a site to name in an error.
    std::vector<unsigned> sites;
  };

  LogicalResult emitPinError(const packing::PinError &error, const List &list,
                             ArrayRef<packing::Range> reserved) const;

  const Facts &facts;
  const Settings &settings;
  const Layout &layout;
  /// By frame and pool.
  DenseMap<unsigned, std::map<unsigned, List>> lists;
  /// By memory space: the bytes of every pin in the program.
  DenseMap<Attribute, SmallVector<packing::Range, 0>> everyPin;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_PINS_H
