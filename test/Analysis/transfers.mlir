// RUN: check-notes %plugin %s

// A tag may serve one transfer after another.
// SHARED: %a %b
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %b = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  memref.dma_wait %tag[%i], %n : !tag
  memref.dma_start %in[%i], %b[%i], %n, %tag[%i] : !tile, !tile, !tag
  memref.dma_wait %tag[%i], %n : !tag
  return
}

// -----

// With two at once, a wait does not say which is over.
// STAYS-ON-HEAP: escapes %a %b %tag
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %b = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  memref.dma_start %in[%i], %b[%i], %n, %tag[%i] : !tile, !tile, !tag
  memref.dma_wait %tag[%i], %n : !tag
  return
}

// -----

// A transfer that one path does not await may go on for ever.
// STAYS-ON-HEAP: escapes %a %tag
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  scf.if %c {
    memref.dma_wait %tag[%i], %n : !tag
  }
  return
}

// -----

// Each arm may await it by itself.
// DISJOINT: %a %early
// SHARED: %a %late
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  scf.if %c {
    memref.dma_wait %tag[%i], %n : !tag
    %late = memref.alloc() : !tile
    memref.copy %in, %late : !tile to !tile
  } else {
    %early = memref.alloc() : !tile
    memref.copy %in, %early : !tile to !tile
    memref.dma_wait %tag[%i], %n : !tag
  }
  return
}

// -----

// One tag stays, and the transfer of each iteration is awaited in the next.
// DISJOINT: %a %before %tag
// DISJOINT: %a %after
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  scf.for %k = %i to %n step %n {
    %before = memref.alloc() : !tile
    memref.copy %in, %before : !tile to !tile
    memref.dma_wait %tag[%i], %n : !tag
    memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  }
  %after = memref.alloc() : !tile
  memref.copy %in, %after : !tile to !tile
  memref.dma_wait %tag[%i], %n : !tag
  return
}

// -----

// The last transfer needs its wait too.
// STAYS-ON-HEAP: escapes %a %tag
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  scf.for %k = %i to %n step %n {
    memref.dma_wait %tag[%i], %n : !tag
    memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  }
  return
}

// -----

// A tile that is carried to its wait is held there, although no op reads it.
// So the next one needs another slot.
// SLOTS: %new 2
// DISJOINT: %new %t
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %first = memref.alloc() : !tile
  %firstTag = memref.alloc() : !tag
  memref.dma_start %in[%i], %first[%i], %n, %firstTag[%i] : !tile, !tile, !tag
  %last:2 = scf.for %k = %i to %n step %n iter_args(%old = %first, %oldTag = %firstTag) -> (!tile, !tag) {
    %new = memref.alloc() : !tile
    %newTag = memref.alloc() : !tag
    memref.dma_start %in[%i], %new[%i], %n, %newTag[%i] : !tile, !tile, !tag
    %t = memref.alloc() : !tile
    memref.copy %in, %t : !tile to !tile
    memref.dma_wait %oldTag[%i], %n : !tag
    scf.yield %new, %newTag : !tile, !tag
  }
  memref.dma_wait %last#1[%i], %n : !tag
  return
}

// -----

// If only its tag is carried, no value tells which slot is still in flight.
// STAYS-ON-HEAP: escapes %new
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %first = memref.alloc() : !tile
  %firstTag = memref.alloc() : !tag
  memref.dma_start %in[%i], %first[%i], %n, %firstTag[%i] : !tile, !tile, !tag
  %last = scf.for %k = %i to %n step %n iter_args(%oldTag = %firstTag) -> !tag {
    %new = memref.alloc() : !tile
    %newTag = memref.alloc() : !tag
    memref.dma_start %in[%i], %new[%i], %n, %newTag[%i] : !tile, !tile, !tag
    memref.dma_wait %oldTag[%i], %n : !tag
    scf.yield %newTag : !tag
  }
  memref.dma_wait %last[%i], %n : !tag
  return
}

// -----

// Two tags that may be one are two transfers at once.
// STAYS-ON-HEAP: escapes %a %b %one %other
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %b = memref.alloc() : !tile
  %one = memref.alloc() : !tag
  %other = memref.alloc() : !tag
  %either = arith.select %c, %one, %other : !tag
  memref.dma_start %in[%i], %a[%i], %n, %one[%i] : !tile, !tile, !tag
  memref.dma_start %in[%i], %b[%i], %n, %either[%i] : !tile, !tile, !tag
  memref.dma_wait %one[%i], %n : !tag
  memref.dma_wait %either[%i], %n : !tag
  return
}

// -----

// Blocks are followed as regions are.
// DISJOINT: %a %b %t
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %b = memref.alloc() : !tile
  %one = memref.alloc() : !tag
  %other = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %one[%i] : !tile, !tile, !tag
  cf.br ^loop(%a, %b, %one, %other : !tile, !tile, !tag, !tag)
^loop(%now: !tile, %next: !tile, %nowTag: !tag, %nextTag: !tag):
  memref.dma_start %in[%i], %next[%i], %n, %nextTag[%i] : !tile, !tile, !tag
  %t = memref.alloc() : !tile
  memref.copy %in, %t : !tile to !tile
  memref.dma_wait %nowTag[%i], %n : !tag
  cf.cond_br %c, ^loop(%next, %now, %nextTag, %nowTag : !tile, !tile, !tag, !tag), ^exit
^exit:
  memref.dma_wait %nextTag[%i], %n : !tag
  return
}

// -----

// In a loop that never ends, a transfer is never over.
// DISJOINT: %a %t
!tile = memref<8xi8>
!tag = memref<1xi32>
func.func @test(%in: !tile, %i: index, %n: index, %c: i1) {
  %a = memref.alloc() : !tile
  %tag = memref.alloc() : !tag
  memref.dma_start %in[%i], %a[%i], %n, %tag[%i] : !tile, !tile, !tag
  cf.br ^loop
^loop:
  %t = memref.alloc() : !tile
  memref.copy %in, %t : !tile to !tile
  cf.br ^loop
^never:
  return
}
