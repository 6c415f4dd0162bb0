/* QEMU's mps3-an547 starts from address 0, and has 2 GB at 0x60000000. Its loader fills in the data. */
ENTRY(start)
SECTIONS {
  .vectors 0 : { KEEP(*(.vectors)) }
  .text 0x60000000 : { *(.text*) *(.rodata*) }
  .data 0x70000000 : { *(.data*) }
  .bss (NOLOAD) : { *(.bss*) *(COMMON) }
  .stack (NOLOAD) : ALIGN(8) { stackBottom = .; . += 64K; stackTop = .; }
  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
