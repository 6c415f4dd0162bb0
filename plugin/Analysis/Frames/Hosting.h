//===- Hosting.h - Where each procedure's buffers can live ------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_FRAMES_HOSTING_H
#define ARENAPLANNER_ANALYSIS_FRAMES_HOSTING_H

#include "Analysis/Frames/Concurrency.h"

namespace mlir::arena {

/// The slots of one activation of a procedure make up its frame.
enum class FrameKind : uint8_t {
  /// It has storage of its own, or a fixed place in a global arena.
  Root,
  /// Each caller lends it a range of its own frame.
  Lent,
  /// An entry function with one caller, which lends it the same range of a
  /// global arena at each call.
  Fixed,
  /// Its slots are packed among those of its only caller.
  Merged,
  /// It has nowhere to put a frame.
  None
};

struct Hosting {
  FrameKind frame = FrameKind::Root;
  /// With no frame, why.
  SkipReason obstacle = SkipReason::NoArenaArgument;
  /// Whether its callers provide slots for the buffers that it returns.
  bool borrowsResultSlots = false;
  /// Whether nothing can call it, and its frame outlasts it. What it returns
  /// then stays in that frame.
  bool discardsResults = false;
  bool isRecursive = false;
  /// Procedures that may call each other have the same number.
  unsigned cycle = 0;
  /// The most copies of its frame that one arena holds for one call.
  uint64_t copies = 1;

  bool isNestedInCaller() const {
    return frame == FrameKind::Lent || frame == FrameKind::Fixed;
  }
};

struct CallHierarchy {
  /// By procedure.
  std::vector<Hosting> hosting;
  /// All procedures. Callees come before their callers, except in a cycle,
  /// whose members are adjacent.
  std::vector<unsigned> bottomUp;
  /// The cycle that an indirect call enters.
  unsigned indirectCycle = 0;
};

/// Decides how each procedure gets its frame, and skips the sites that none
/// can hold.
CallHierarchy assignFrames(Program &program, Concurrency &concurrency,
                           const Settings &settings);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_FRAMES_HOSTING_H
