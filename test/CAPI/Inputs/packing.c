// Calls each packing function of the C API, and prints what it gives.

#include "ArenaPlanner-c/Packing.h"

#include <inttypes.h>
#include <stdio.h>

static void printError(MlirStringRef text, void *title) {
  printf("%s: error: %.*s\n", (const char *)title, (int)text.length, text.data);
}

static void pack(char *title, const ArenaPlannerProblem *problem,
                 const ArenaPlannerPackOptions *options) {
  uint64_t offsets[3];
  ArenaPlannerPackResult result;
  if (mlirLogicalResultIsFailure(arenaPlannerPack(problem, options, offsets,
                                                  &result, printError, title)))
    return;
  printf("%s: height %" PRIu64 ", bound %" PRIu64 ", offsets", title,
         result.height, result.lowerBound);
  for (intptr_t i = 0; i < problem->numBuffers; ++i)
    printf(" %" PRIu64, offsets[i]);
  printf("\n");
}

static void bound(char *title, const ArenaPlannerProblem *problem) {
  uint64_t bytes;
  if (mlirLogicalResultIsSuccess(
          arenaPlannerGetLowerBound(problem, &bytes, printError, title)))
    printf("%s: %" PRIu64 "\n", title, bytes);
}

static void verify(char *title, const ArenaPlannerProblem *problem,
                   const uint64_t *offsets, uint64_t height) {
  if (mlirLogicalResultIsSuccess(
          arenaPlannerVerify(problem, offsets, height, printError, title)))
    printf("%s: valid\n", title);
}

int main(void) {
  // The second buffer fits in the hole of the first. The third meets both.
  ArenaPlannerSegment segments[] = {{0, 1}, {2, 3}, {1, 2}, {0, 3}};
  ArenaPlannerBuffer buffers[] = {{32, 1, 2, &segments[0], false, 0},
                                  {32, 1, 1, &segments[2], false, 0},
                                  {16, 16, 1, &segments[3], false, 0}};
  ArenaPlannerRange reserved = {0, 16};
  ArenaPlannerProblem problem = {3, buffers, 0, NULL};
  ArenaPlannerPackOptions options = {ArenaPlannerAlgorithmTrivial, 0, 0};
  pack("auto", &problem, NULL);
  pack("trivial", &problem, &options);
  bound("bound", &problem);
  verify("good", &problem, (uint64_t[]){0, 0, 32}, 48);
  verify("overlap", &problem, (uint64_t[]){0, 0, 16}, 48);
  verify("too high", &problem, (uint64_t[]){0, 0, 32}, 47);

  problem.numReserved = 1;
  problem.reserved = &reserved;
  buffers[2].isPinned = true;
  buffers[2].pin = 16;
  pack("pinned", &problem, NULL);
  verify("reserved", &problem, (uint64_t[]){0, 32, 16}, 64);
  buffers[2].pin = 0;
  pack("bad pin", &problem, NULL);
  buffers[2].isPinned = false;

  options.algorithm = -1;
  pack("bad algorithm", &problem, &options);
  buffers[0].alignment = 3;
  bound("bad alignment", &problem);
  verify("no offsets", &problem, NULL, 0);
  buffers[1].segments = NULL;
  pack("no segments", &problem, NULL);
  problem.numBuffers = -1;
  pack("negative", &problem, NULL);
  pack("no problem", NULL, NULL);
  pack("empty", &(ArenaPlannerProblem){0, NULL, 0, NULL}, NULL);
  return mlirLogicalResultIsSuccess(
      arenaPlannerVerify(NULL, NULL, 0, NULL, NULL));
}
