//===- machine.h - What the compiler and the simulator agree on ---*- C -*-===//

#ifndef ACCEL_MACHINE_H
#define ACCEL_MACHINE_H

enum {
  /// The size of the SRAM, and of the scratchpad.
  MemoryBytes = 4096,
  /// The firmware owns the start of the SRAM.
  FirmwareBytes = 100,
  /// A transfer's tile must start at a multiple of this.
  DmaAlignment = 64,
  /// A transfer writes whole bursts to the SRAM, even past its last element.
  BurstBytes = 256
};

#endif // ACCEL_MACHINE_H
