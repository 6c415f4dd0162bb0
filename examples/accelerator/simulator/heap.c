//===- heap.c - The allocator that only an unplanned program needs --------===//

#include "machine.h"
#include "simulator.h"

#include <stdlib.h>
#include <string.h>

void ACCEL(alloc)(Row *result, intptr_t bytes) {
  size_t padded = (bytes + BurstBytes - 1) / BurstBytes * BurstBytes;
  void *block = aligned_alloc(DmaAlignment, padded);
  require(block != NULL, "out of memory");
  memset(block, Junk, padded);
  *result = (Row){block, block, 0, bytes, 1};
}

static void release(const Command *command) { free(command->target.allocated); }

void ACCEL(free)(const Row *tile) {
  submit((Command){.run = release, .target = *tile});
}
