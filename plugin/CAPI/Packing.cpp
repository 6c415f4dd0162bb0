//===- Packing.cpp - C API to the packer ----------------------------------===//
//
// Checks the pointers and counts, and copies the problem. The packer checks all
// the rest.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner-c/Packing.h"
#include "ArenaPlanner/Packing.h"
#include "CAPI/Host.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::arena;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Twine;
using packing::Algorithm;

static Error refuse(const Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

static Error checkArray(const Twine &name, const void *data, intptr_t count) {
  if (count < 0)
    return refuse("the number of " + name + " is negative");
  if (count != 0 && !data)
    return refuse("the pointer to the " + name + " is null");
  return Error::success();
}

static Error copyProblem(const ArenaPlannerProblem *problem,
                         std::vector<packing::Buffer> &buffers,
                         packing::Options &options) {
  if (!problem)
    return refuse("the pointer to the problem is null");
  auto [numBuffers, sources, numReserved, reserved] = *problem;
  if (Error error = checkArray("buffers", sources, numBuffers))
    return error;
  if (Error error = checkArray("reserved ranges", reserved, numReserved))
    return error;
  for (ArenaPlannerRange range : ArrayRef(reserved, numReserved))
    options.reserved.push_back({range.begin, range.end});
  for (const ArenaPlannerBuffer &source : ArrayRef(sources, numBuffers)) {
    if (Error error = checkArray("segments of buffer " + Twine(buffers.size()),
                                 source.segments, source.numSegments))
      return error;
    packing::Buffer &buffer = buffers.emplace_back();
    buffer.size = source.size;
    buffer.alignment = source.alignment;
    for (auto [begin, end] : ArrayRef(source.segments, source.numSegments))
      buffer.lifetime.push_back({begin, end});
    if (source.isPinned)
      buffer.pin = source.pin;
  }
  return Error::success();
}

static Error copyOptions(ArenaPlannerPackOptions source,
                         packing::Options &options) {
  // In the order of ArenaPlannerAlgorithm.
  constexpr Algorithm algorithms[] = {Algorithm::Auto, Algorithm::Skyline,
                                      Algorithm::BestFit, Algorithm::FirstFit,
                                      Algorithm::Trivial};
  if (uint32_t(source.algorithm) >= std::size(algorithms))
    return refuse("there is no algorithm " + Twine(source.algorithm));
  options.algorithm = algorithms[source.algorithm];
  if (source.steps != 0)
    options.steps = source.steps;
  options.goal = source.goal;
  return Error::success();
}

/// Calls `work(buffers, options)` on a copy of `problem`.
template <typename Work>
static MlirLogicalResult withProblem(const ArenaPlannerProblem *problem,
                                     MlirStringCallback onError, void *userData,
                                     Work work) {
  if (checkHost && !checkHost(/*needsMLIR=*/false, onError, userData))
    return mlirLogicalResultFailure();
  std::vector<packing::Buffer> buffers;
  packing::Options options;
  Error error = copyProblem(problem, buffers, options);
  if (!error)
    error = work(buffers, options);
  if (error)
    return reportToC(toString(std::move(error)).c_str(), onError, userData);
  return mlirLogicalResultSuccess();
}

MlirLogicalResult arenaPlannerPack(const ArenaPlannerProblem *problem,
                                   const ArenaPlannerPackOptions *options,
                                   uint64_t *offsets,
                                   ArenaPlannerPackResult *result,
                                   MlirStringCallback onError, void *userData) {
  auto work = [&](ArrayRef<packing::Buffer> buffers,
                  packing::Options &copy) -> Error {
    if (Error error = checkArray("offsets", offsets, buffers.size()))
      return error;
    if (Error error = checkArray("result", result, 1))
      return error;
    if (Error error = options ? copyOptions(*options, copy) : Error::success())
      return error;
    llvm::Expected<packing::Solution> solution = packing::pack(buffers, copy);
    if (!solution)
      return solution.takeError();
    llvm::copy(solution->offsets, offsets);
    *result = {solution->height, solution->lowerBound};
    return Error::success();
  };
  return withProblem(problem, onError, userData, work);
}

MlirLogicalResult arenaPlannerGetLowerBound(const ArenaPlannerProblem *problem,
                                            uint64_t *lowerBound,
                                            MlirStringCallback onError,
                                            void *userData) {
  auto work = [&](ArrayRef<packing::Buffer> buffers,
                  packing::Options &options) -> Error {
    if (Error error = checkArray("lower bound", lowerBound, 1))
      return error;
    // This gives the bound of `getLowerBound`, but rejects what is malformed.
    options.algorithm = Algorithm::Trivial;
    llvm::Expected<packing::Solution> stack = packing::pack(buffers, options);
    if (!stack)
      return stack.takeError();
    *lowerBound = stack->lowerBound;
    return Error::success();
  };
  return withProblem(problem, onError, userData, work);
}

MlirLogicalResult arenaPlannerVerify(const ArenaPlannerProblem *problem,
                                     const uint64_t *offsets, uint64_t height,
                                     MlirStringCallback onError,
                                     void *userData) {
  auto work = [&](ArrayRef<packing::Buffer> buffers,
                  packing::Options &options) -> Error {
    if (Error error = checkArray("offsets", offsets, buffers.size()))
      return error;
    return packing::verify(buffers, {ArrayRef(offsets, buffers.size()), height},
                           options.reserved);
  };
  return withProblem(problem, onError, userData, work);
}
