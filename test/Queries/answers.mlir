// RUN: mlir-opt --load-pass-plugin=%test-plugin %s -split-input-file -o /dev/null \
// RUN:   -allow-unregistered-dialect -p 'builtin.module(test-print-analyses)' \
// RUN:   | FileCheck %s --match-full-lines

// A chain: a meets b, b meets c, and c takes the bytes of a.
// CHECK:      a: is a; conflicts b; slots [[#A:]]+64
// CHECK-NEXT: view: is a; conflicts b; slots [[#A]]+64
// CHECK-NEXT: b: is b; conflicts a view c; slots [[#]]+64
// CHECK-NEXT: c: is c; conflicts b; slots [[#A]]+64
// CHECK-NEXT: at fill: live a
// CHECK-NEXT: at first: live a b
// CHECK-NEXT: at second: live b c
// CHECK-NEXT: at end: live none
// CHECK-NEXT: peak of arena: 128 bytes in 2 slots at memref.copy(first) memref.copy(second)
func.func @chain(%x: i8) {
  %a = memref.alloc() : memref<64xi8> loc("a")
  %view = memref.cast %a : memref<64xi8> to memref<?xi8> loc("view")
  %b = memref.alloc() : memref<64xi8> loc("b")
  %c = memref.alloc() : memref<64xi8> loc("c")
  linalg.fill ins(%x : i8) outs(%a : memref<64xi8>) loc("fill")
  memref.copy %view, %b : memref<?xi8> to memref<64xi8> loc("first")
  memref.copy %b, %c : memref<64xi8> to memref<64xi8> loc("second")
  return loc("end")
}

// -----

// Of an argument, a skipped buffer, and a merge with either, nothing is known.
// CHECK-NEXT: arg: is unknown; conflicts arg kept own mixed late; slots unknown
// CHECK-NEXT: kept: is kept; conflicts arg kept own mixed late; slots unknown
// CHECK-NEXT: own: is own; conflicts arg kept mixed; slots 0+8
// CHECK-NEXT: mixed: is unknown; conflicts arg kept own mixed late; slots unknown
// CHECK-NEXT: late: is late; conflicts arg kept mixed; slots 0+8
// CHECK-NEXT: at end: live kept
func.func private @keep(memref<8xi8>)
func.func @unknown(%arg: memref<8xi8> loc("arg"), %if: i1, %x: i8) {
  %kept = memref.alloc() : memref<8xi8> loc("kept")
  call @keep(%kept) : (memref<8xi8>) -> ()
  %own = memref.alloc() : memref<8xi8> loc("own")
  %mixed = arith.select %if, %own, %arg : memref<8xi8> loc("mixed")
  linalg.fill ins(%x : i8) outs(%mixed : memref<8xi8>)
  %late = memref.alloc() : memref<8xi8> loc("late")
  linalg.fill ins(%x : i8) outs(%late : memref<8xi8>)
  return loc("end")
}

// -----

// A buffer that escapes is live until its dealloc, also at ops that name no buffer.
// An unknown region may run at any time.
// CHECK:      lent: is lent; conflicts none; slots 0+8
// CHECK-NEXT: next: is next; conflicts none; slots 0+8
// CHECK-NEXT: at unseen: live lent
// CHECK-NEXT: at deferred: live lent next
func.func private @keep(memref<8xi8>)
func.func private @use_kept()
func.func @escape(%x: i8) {
  %lent = memref.alloc() : memref<8xi8> loc("lent")
  call @keep(%lent) : (memref<8xi8>) -> ()
  call @use_kept() : () -> () loc("unseen")
  memref.dealloc %lent : memref<8xi8>
  "other.defer"() ({
    "other.work"() : () -> () loc("deferred")
  }) : () -> ()
  %next = memref.alloc() : memref<8xi8> loc("next")
  linalg.fill ins(%x : i8) outs(%next : memref<8xi8>)
  return
}

// -----

// What goes round a loop conflicts with itself. Scratch does not.
// CHECK:      first: is first; conflicts {{.*}}new; slots {{.*}}
// CHECK-NEXT: last: is first new; conflicts {{.*}}
// CHECK-NEXT: scratch: is scratch; conflicts first last new; slots [[#]]+16
// CHECK-NEXT: new: is new; conflicts first last scratch new; slots [[#]]+16 [[#]]+16
func.func @carried(%n: index, %x: i8) {
  %first = memref.alloc() : memref<16xi8> loc("first")
  linalg.fill ins(%x : i8) outs(%first : memref<16xi8>)
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<16xi8> {
    %scratch = memref.alloc() : memref<16xi8> loc("scratch")
    %new = memref.alloc() : memref<16xi8> loc("new")
    linalg.fill ins(%x : i8) outs(%scratch : memref<16xi8>)
    linalg.add ins(%old, %scratch : memref<16xi8>, memref<16xi8>) outs(%new : memref<16xi8>)
    scf.yield %new : memref<16xi8>
  } loc("last")
  return
}

// -----

// Iterations that run at once conflict, whatever the order within one, and so do their callees.
// CHECK:      called: is called; conflicts called own; slots [[#]]+8 [[#]]+8
// CHECK-NEXT: own: is own; conflicts called own; slots [[#]]+8 [[#]]+8
// CHECK-NEXT: after: is after; conflicts none; slots [[#]]+8
// CHECK-NEXT: at work: live called own
func.func private @work(%x: i8) {
  %called = memref.alloc() : memref<8xi8> loc("called")
  linalg.fill ins(%x : i8) outs(%called : memref<8xi8>) loc("work")
  return
}
func.func @parallel(%x: i8) {
  scf.forall (%i) in (2) {
    %own = memref.alloc() : memref<8xi8> loc("own")
    linalg.fill ins(%x : i8) outs(%own : memref<8xi8>)
    func.call @work(%x) : (i8) -> ()
  }
  %after = memref.alloc() : memref<8xi8> loc("after")
  linalg.fill ins(%x : i8) outs(%after : memref<8xi8>)
  return
}

// -----

// A task runs beside all that comes before its wait.
// CHECK:      task: is task; conflicts beside; slots [[#]]+8
// CHECK-NEXT: beside: is beside; conflicts task; slots [[#]]+8
// CHECK-NEXT: after: is after; conflicts none; slots [[#]]+8
// CHECK-NEXT: at inside: live task beside
func.func @task(%x: i8) {
  %token = async.execute {
    %task = memref.alloc() : memref<8xi8> loc("task")
    linalg.fill ins(%x : i8) outs(%task : memref<8xi8>) loc("inside")
    async.yield
  }
  %beside = memref.alloc() : memref<8xi8> loc("beside")
  linalg.fill ins(%x : i8) outs(%beside : memref<8xi8>)
  async.await %token : !async.token
  %after = memref.alloc() : memref<8xi8> loc("after")
  linalg.fill ins(%x : i8) outs(%after : memref<8xi8>)
  return
}

// -----

// Two results of one allocation are live together. The argument dies before the
// second call makes its own. The peak is in the callee.
// CHECK:      parameter: is in; conflicts scratch made one two; slots [[#IN:]]+32
// CHECK-NEXT: scratch: is scratch; conflicts parameter made in one two; slots [[#]]+32 [[#]]+32
// CHECK-NEXT: made: is made; conflicts parameter scratch made in one two; slots [[#]]+32 [[#]]+32
// CHECK-NEXT: in: is in; conflicts scratch made one two; slots [[#IN]]+32
// CHECK-NEXT: one: is made; {{.*}}
// CHECK-NEXT: two: is made; {{.*}}
// CHECK-NEXT: at read: live scratch made in
// CHECK-NEXT: at write: live scratch made in
// CHECK-NEXT: at both: live made
// CHECK-NEXT: peak of arena: 96 bytes in 3 slots at memref.copy(write) memref.copy(read)
func.func private @make(%from: memref<32xi8> loc("parameter")) -> memref<32xi8> {
  %scratch = memref.alloc() : memref<32xi8> loc("scratch")
  memref.copy %from, %scratch : memref<32xi8> to memref<32xi8> loc("read")
  %made = memref.alloc() : memref<32xi8> loc("made")
  memref.copy %scratch, %made : memref<32xi8> to memref<32xi8> loc("write")
  return %made : memref<32xi8>
}
func.func @calls(%x: i8) {
  %in = memref.alloc() : memref<32xi8> loc("in")
  linalg.fill ins(%x : i8) outs(%in : memref<32xi8>)
  %one = call @make(%in) : (memref<32xi8>) -> memref<32xi8> loc("one")
  %two = call @make(%in) : (memref<32xi8>) -> memref<32xi8> loc("two")
  memref.copy %one, %two : memref<32xi8> to memref<32xi8> loc("both")
  return
}

// -----

// One address serves a recursion only if the buffer is dead at the call.
// CHECK-NEXT: before: is before; conflicts across; slots [[#]]+8
// CHECK-NEXT: across: is across; conflicts before across; slots [[#]]+8
func.func @recursive(%x: i8) {
  %before = memref.alloc() : memref<8xi8> loc("before")
  linalg.fill ins(%x : i8) outs(%before : memref<8xi8>)
  %across = memref.alloc() : memref<8xi8> loc("across")
  linalg.fill ins(%x : i8) outs(%across : memref<8xi8>)
  call @recursive(%x) : (i8) -> ()
  linalg.fill ins(%x : i8) outs(%across : memref<8xi8>)
  return
}

// -----

// An indirect call may enter any function whose address is taken.
// CHECK:      target: is target; conflicts held; slots 0+8
// CHECK-NEXT: held: is held; conflicts target; slots 0+8
// CHECK-NEXT: after: is after; conflicts none; slots 0+8
func.func private @target(%x: i8) {
  %target = memref.alloc() : memref<8xi8> loc("target")
  linalg.fill ins(%x : i8) outs(%target : memref<8xi8>)
  return
}
func.func @indirect(%x: i8) {
  %f = constant @target : (i8) -> ()
  %held = memref.alloc() : memref<8xi8> loc("held")
  linalg.fill ins(%x : i8) outs(%held : memref<8xi8>)
  call_indirect %f(%x) : (i8) -> ()
  linalg.fill ins(%x : i8) outs(%held : memref<8xi8>)
  %after = memref.alloc() : memref<8xi8> loc("after")
  linalg.fill ins(%x : i8) outs(%after : memref<8xi8>)
  return
}

// -----

// Workgroup memory is reused only across a barrier, and a kernel may run at any time.
// CHECK:      a: is a; conflicts b host; slots [[#]]+8
// CHECK-NEXT: b: is b; conflicts a host; slots [[#]]+8
// CHECK-NEXT: c: is c; conflicts host; slots [[#]]+8
// CHECK-NEXT: host: is host; conflicts a b c; slots 0+8
!shared = memref<8xi8, #gpu.address_space<workgroup>>
gpu.module @device {
  gpu.func @kernel(%x: i8, %i: index) kernel {
    %a = memref.alloc() : !shared loc("a")
    %b = memref.alloc() : !shared loc("b")
    %c = memref.alloc() : !shared loc("c")
    memref.store %x, %a[%i] : !shared
    memref.store %x, %b[%i] : !shared
    gpu.barrier
    memref.store %x, %c[%i] : !shared
    gpu.return
  }
}
func.func @host(%x: i8) {
  %host = memref.alloc() : memref<8xi8> loc("host")
  linalg.fill ins(%x : i8) outs(%host : memref<8xi8>)
  return
}
