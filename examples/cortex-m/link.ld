/* A small microcontroller, inside the larger memories of QEMU's mps2-an386. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  DTCM  (rw) : ORIGIN = 0x20000000, LENGTH = 16K
  SRAM  (rw) : ORIGIN = 0x20100000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH

  /* --data-sections gives each arena a section that is named after it. An arena
     need not be cleared at reset. */
  .dtcm (NOLOAD) : { *(.bss.arena_dtcm) } > DTCM
  .bss (NOLOAD) : { bssBegin = .; *(.bss*) bssEnd = .; } > SRAM

  .stack (NOLOAD) : ALIGN(8) { . += 8K; stackTop = .; } > SRAM

  .data : { dataBegin = .; *(.data*) dataEnd = .; } > SRAM AT > FLASH
  dataImage = LOADADDR(.data);

  /DISCARD/ : { *(.ARM.exidx*) }
}
