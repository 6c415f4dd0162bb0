//===- simulator.h - What the simulator's files share -------------*- C -*-===//

#ifndef ACCEL_SIMULATOR_H
#define ACCEL_SIMULATOR_H

#include <stdint.h>

/// The name under which MLIR calls `accel_NAME` with pointers to its memrefs.
#define ACCEL(NAME) _mlir_ciface_accel_##NAME

/// What memory holds when its contents are not defined.
enum { Junk = 0x5A };

/// MLIR's descriptor of a memref with one dimension.
typedef struct {
  void *allocated;
  int32_t *aligned;
  intptr_t offset, size, stride;
} Row;

typedef struct Command {
  void (*run)(const struct Command *);
  Row target, lhs, rhs;
} Command;

/// Adds `command` to the selected core's queue, or runs it if there is none.
void submit(Command command);

/// Ends the program with `message` unless `condition` holds.
void require(int condition, const char *message);

#endif // ACCEL_SIMULATOR_H
