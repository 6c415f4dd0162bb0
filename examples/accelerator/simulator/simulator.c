//===- simulator.c - The accelerator, at its least forgiving --------------===//
//
// Takes every liberty that the dialect allows, so that a wrong plan gives a
// wrong result. A transfer spoils its target at once, and reads its source only
// when it is awaited. The cores take turns, one command each.
//
//===----------------------------------------------------------------------===//

#include "simulator.h"
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MaxCores = 8, MaxCommands = 64, MaxTransfers = 4 };

void require(int condition, const char *message) {
  if (condition)
    return;
  fprintf(stderr, "simulator: %s\n", message);
  exit(EXIT_FAILURE);
}

//===----------------------------------------------------------------------===//
// Memories
//===----------------------------------------------------------------------===//

// Only a program that was planned with addressing=offsets uses these.
_Alignas(DmaAlignment) char accel_sram[MemoryBytes];
_Alignas(DmaAlignment) char accel_scratch[MemoryBytes];

/// Returns the start of `row`, from which `bytes` are about to be accessed.
static int32_t *locate(Row row, size_t bytes) {
  int32_t *start = row.aligned + row.offset;
  uintptr_t inSram = (uintptr_t)start - (uintptr_t)accel_sram;
  uintptr_t inScratch = (uintptr_t)start - (uintptr_t)accel_scratch;
  require(inSram >= FirmwareBytes, "access to the firmware's bytes");
  require((inSram >= MemoryBytes || inSram + bytes <= MemoryBytes) &&
              (inScratch >= MemoryBytes || inScratch + bytes <= MemoryBytes),
          "access past the end of a memory");
  return start;
}

static size_t countBytes(Row row) { return row.size * sizeof(int32_t); }
static int32_t *getElements(Row row) { return locate(row, countBytes(row)); }

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

typedef struct {
  /// Null if the channel is idle.
  int32_t *target;
  const int32_t *source;
  size_t bytes, spoiledBytes;
} Transfer;

static Transfer channels[MaxTransfers];

static intptr_t start(Row source, Row target, Row tile, size_t spoiledBytes) {
  require((uintptr_t)getElements(tile) % DmaAlignment == 0,
          "misaligned transfer");
  intptr_t token = 0;
  while (channels[token].target)
    require(++token < MaxTransfers, "too many transfers in flight");
  channels[token] =
      (Transfer){locate(target, spoiledBytes), getElements(source),
                 countBytes(source), spoiledBytes};
  memset(channels[token].target, Junk, spoiledBytes);
  return token;
}

intptr_t ACCEL(load)(const Row *host, const Row *tile) {
  size_t bursts = (countBytes(*tile) + BurstBytes - 1) / BurstBytes;
  return start(*host, *tile, *tile, bursts * BurstBytes);
}

intptr_t ACCEL(store)(const Row *tile, const Row *host) {
  return start(*tile, *host, *tile, countBytes(*host));
}

void ACCEL(wait)(intptr_t token) {
  Transfer *transfer = &channels[token];
  require(transfer->target != NULL, "wait for no transfer");
  memset(transfer->target, Junk, transfer->spoiledBytes);
  memcpy(transfer->target, transfer->source, transfer->bytes);
  transfer->target = NULL;
}

//===----------------------------------------------------------------------===//
// Cores
//===----------------------------------------------------------------------===//

typedef struct {
  Command commands[MaxCommands];
  int length;
} Queue;

static Queue queues[MaxCores];
static Queue *selected;

void submit(Command command) {
  if (!selected) {
    command.run(&command);
    return;
  }
  require(selected->length < MaxCommands, "a core's queue is full");
  selected->commands[selected->length++] = command;
}

void ACCEL(select_core)(intptr_t core) {
  require(core < MaxCores, "no such core");
  selected = &queues[core];
}

void ACCEL(run_cores)(void) {
  for (int turn = 0; turn < MaxCommands; ++turn)
    for (Queue *queue = queues; queue < queues + MaxCores; ++queue)
      if (turn < queue->length)
        queue->commands[turn].run(&queue->commands[turn]);
  for (int core = 0; core < MaxCores; ++core)
    queues[core].length = 0;
  selected = NULL;
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

static void clear(const Command *command) {
  memset(getElements(command->target), 0, countBytes(command->target));
}

static void mac(const Command *command) {
  int32_t *sum = getElements(command->target);
  const int32_t *lhs = getElements(command->lhs);
  const int32_t *rhs = getElements(command->rhs);
  // Unsigned, since the product of junk overflows.
  for (intptr_t i = 0; i < command->target.size; ++i)
    sum[i] = (int32_t)(sum[i] + (uint32_t)lhs[i] * rhs[i]);
}

static void relu(const Command *command) {
  int32_t *row = getElements(command->target);
  for (intptr_t i = 0; i < command->target.size; ++i)
    row[i] = row[i] < 0 ? 0 : row[i];
}

void ACCEL(clear)(const Row *row) {
  submit((Command){.run = clear, .target = *row});
}

void ACCEL(mac)(const Row *lhs, const Row *rhs, const Row *sum) {
  submit((Command){.run = mac, .target = *sum, .lhs = *lhs, .rhs = *rhs});
}

void ACCEL(relu)(const Row *row) {
  submit((Command){.run = relu, .target = *row});
}
