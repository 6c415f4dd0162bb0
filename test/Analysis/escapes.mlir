// RUN: check-notes %plugin %s

// After an escape, a buffer lives until its dealloc.
// DISJOINT: %a %t
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// Its life ends there.
// SHARED: %a %t
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  memref.dealloc %a : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// With no dealloc, the callee may keep or free it.
// STAYS-ON-HEAP: escapes %a
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// So it may where one path has none.
// STAYS-ON-HEAP: escapes %a
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8, %flag: i1) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  scf.if %flag {
    memref.dealloc %a : memref<8xi8>
  }
  return
}

// -----

// In a CFG, each path needs one.
// DISJOINT: %a %t
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8, %flag: i1) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  cf.cond_br %flag, ^early, ^late
^early:
  memref.dealloc %a : memref<8xi8>
  return
^late:
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// A path that never ends has none.
// STAYS-ON-HEAP: escapes %a
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8, %flag: i1) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  cf.cond_br %flag, ^spin, ^late
^spin:
  cf.br ^spin
^late:
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// An ownership-based dealloc with a true condition will do.
// DISJOINT: %a %t
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %true = arith.constant true
  bufferization.dealloc (%a : memref<8xi8>) if (%true)
  return
}

// -----

// An unknown op may do anything with an operand.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  "unknown.op"(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// It may run its region at any later time, and any number of times at once.
// DISJOINT: %a %t
// STAYS-ON-HEAP: concurrent-region %inner
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  "unknown.launch"() ({
    %inner = memref.alloc() : memref<8xi8>
    memref.copy %a, %inner : memref<8xi8> to memref<8xi8>
    "unknown.end"() : () -> ()
  }) : () -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// A cast to another dialect is an escape.
// STAYS-ON-HEAP: escapes %a
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %0 = builtin.unrealized_conversion_cast %a : memref<8xi8> to i64
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// A launch that blocks is done with its buffers. Its threads keep the heap.
// SHARED: %a %t
// STAYS-ON-HEAP: concurrent-region %inner
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %i, %gy = %i, %gz = %i)
             threads(%tx, %ty, %tz) in (%sx = %i, %sy = %i, %sz = %i) {
    %inner = memref.alloc() : memref<8xi8>
    memref.copy %a, %inner : memref<8xi8> to memref<8xi8>
    gpu.terminator
  }
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// An asynchronous one is not.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %token = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %i, %gy = %i, %gz = %i)
             threads(%tx, %ty, %tz) in (%sx = %i, %sy = %i, %sz = %i) {
    memref.store %x, %a[%tx] : memref<8xi8>
    gpu.terminator
  }
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  gpu.wait [%token]
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// Device memory is reported, and left alone.
// STAYS-ON-HEAP: other-allocator %device
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %device = gpu.alloc () : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// Code that never runs is left alone.
// STAYS-ON-HEAP: not-in-control-flow %never
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  cf.br ^next
^unreachable:
  %never = memref.alloc() : memref<8xi8>
  %cycle = memref.cast %cycle : memref<8xi8> to memref<8xi8>
  memref.dealloc %cycle : memref<8xi8>
  cf.br ^next
^next:
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// Each region has its own unreachable blocks, and they may have predecessors.
// STAYS-ON-HEAP: not-in-control-flow %inner
// STAYS-ON-HEAP: not-in-control-flow %nested
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8, %flag: i1) {
  cf.br ^next
^next:
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  scf.execute_region {
    cf.br ^last
  ^self:
    %inner = memref.alloc() : memref<8xi8>
    cf.cond_br %flag, ^self, ^last
  ^last:
    %t = memref.alloc() : memref<8xi8>
    memref.store %x, %t[%i] : memref<8xi8>
    scf.yield
  }
  memref.store %x, %a[%i] : memref<8xi8>
  return
^cycle:
  scf.if %flag {
    %nested = memref.alloc() : memref<8xi8>
  }
  cf.br ^cycle
}

// -----

// The dealloc may be that of a merge.
// DISJOINT: %then %t
func.func private @external(memref<8xi8>)
func.func @test(%i: index, %x: i8, %flag: i1) {
  %0 = scf.if %flag -> memref<8xi8> {
    %then = memref.alloc() : memref<8xi8>
    scf.yield %then : memref<8xi8>
  } else {
    %else = memref.alloc() : memref<8xi8>
    scf.yield %else : memref<8xi8>
  }
  func.call @external(%0) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %0 : memref<8xi8>
  return
}

// -----

// What is retained may be the buffer itself, loaded back.
// STAYS-ON-HEAP: escapes %a
func.func @test(%box: memref<memref<8xi8>>) {
  %true = arith.constant true
  %a = memref.alloc() : memref<8xi8>
  memref.store %a, %box[] : memref<memref<8xi8>>
  %again = memref.load %box[] : memref<memref<8xi8>>
  %owned = bufferization.dealloc (%a : memref<8xi8>) if (%true) retain (%again : memref<8xi8>)
  return
}

// -----

// An external callee can promise to only borrow its argument.
// SHARED: %a %t
func.func private @external(memref<8xi8> {llvm.nocapture, llvm.nofree})
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  func.call @external(%a) : (memref<8xi8>) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// A dealloc in every arm of a branch is certain.
// DISJOINT: %both %during
// STAYS-ON-HEAP: escapes %one
func.func private @keep(memref<8xi8>)
func.func @freed_in_arms(%flag: i1, %other: i1, %x: i8) {
  %both = memref.alloc() : memref<8xi8>
  %one = memref.alloc() : memref<8xi8>
  call @keep(%both) : (memref<8xi8>) -> ()
  call @keep(%one) : (memref<8xi8>) -> ()
  scf.if %flag {
    memref.dealloc %both : memref<8xi8>
    memref.dealloc %one : memref<8xi8>
  } else {
    %during = memref.alloc() : memref<8xi8>
    linalg.fill ins(%x : i8) outs(%during : memref<8xi8>)
    scf.if %other {
      memref.dealloc %both : memref<8xi8>
      memref.dealloc %one : memref<8xi8>
    } else {
      memref.dealloc %both : memref<8xi8>
    }
  }
  return
}
