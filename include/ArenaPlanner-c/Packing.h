//===- Packing.h - C API: sizes and lifetimes in, offsets out -----*- C -*-===//
//
// The functions of ArenaPlanner/Packing.h. They keep no pointer and no state.
// One that fails writes no result, and calls `onError`, unless that is null,
// once with the reason. Zero is the default of every option.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_C_PACKING_H
#define ARENAPLANNER_C_PACKING_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The half-open range of time [begin, end).
typedef struct ArenaPlannerSegment {
  int64_t begin;
  int64_t end;
} ArenaPlannerSegment;

/// The half-open range of bytes [begin, end).
typedef struct ArenaPlannerRange {
  uint64_t begin;
  uint64_t end;
} ArenaPlannerRange;

/// Two buffers may share bytes only if their lifetimes do not meet.
typedef struct ArenaPlannerBuffer {
  uint64_t size;
  /// A power of two that divides the offset.
  uint64_t alignment;
  /// Its lifetime: sorted, disjoint, non-empty segments.
  intptr_t numSegments;
  const ArenaPlannerSegment *segments;
  /// Whether its offset has to be `pin`.
  bool isPinned;
  uint64_t pin;
} ArenaPlannerBuffer;

typedef struct ArenaPlannerProblem {
  intptr_t numBuffers;
  const ArenaPlannerBuffer *buffers;
  /// Bytes that no buffer may touch, in any order.
  intptr_t numReserved;
  const ArenaPlannerRange *reserved;
} ArenaPlannerProblem;

typedef enum ArenaPlannerAlgorithm {
  ArenaPlannerAlgorithmAuto,
  ArenaPlannerAlgorithmSkyline,
  ArenaPlannerAlgorithmBestFit,
  ArenaPlannerAlgorithmFirstFit,
  ArenaPlannerAlgorithmTrivial
} ArenaPlannerAlgorithm;

typedef struct ArenaPlannerPackOptions {
  /// An `ArenaPlannerAlgorithm`.
  int32_t algorithm;
  /// If not zero, the steps that `Auto` may take after its first solution.
  uint64_t steps;
  /// If not zero, `Auto` stops at the first solution that is no higher.
  uint64_t goal;
} ArenaPlannerPackOptions;

typedef struct ArenaPlannerPackResult {
  /// The highest end of a buffer. Reserved ranges do not count.
  uint64_t height;
  /// No solution is lower. This one is proved optimal if that is `height`.
  uint64_t lowerBound;
} ArenaPlannerPackResult;

/// Writes one offset for each buffer. `options` may be null. Fails on a
/// malformed problem, a pin that cannot hold, and a height beyond 63 bits.
MLIR_CAPI_EXPORTED MlirLogicalResult arenaPlannerPack(
    const ArenaPlannerProblem *problem, const ArenaPlannerPackOptions *options,
    uint64_t *offsets, ArenaPlannerPackResult *result,
    MlirStringCallback onError, void *userData);

/// Writes a height that no solution can beat, without a search. Fails on a
/// malformed problem, a pin that cannot hold, and sizes whose sum is beyond 63
/// bits.
MLIR_CAPI_EXPORTED MlirLogicalResult arenaPlannerGetLowerBound(
    const ArenaPlannerProblem *problem, uint64_t *lowerBound,
    MlirStringCallback onError, void *userData);

/// Fails unless `offsets`, one for each buffer, solve the problem within
/// `height` bytes. Shares no code with the solvers.
MLIR_CAPI_EXPORTED MlirLogicalResult
arenaPlannerVerify(const ArenaPlannerProblem *problem, const uint64_t *offsets,
                   uint64_t height, MlirStringCallback onError, void *userData);

#ifdef __cplusplus
}
#endif

#endif // ARENAPLANNER_C_PACKING_H
