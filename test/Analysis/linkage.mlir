// RUN: check-notes %plugin %s

// Another body may keep, use or free an argument that this one ignores.
// STAYS-ON-HEAP: escapes %weak %linkonce %weakOdr %linkonceOdr %elsewhere %unprefixed
func.func private @weak(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<weak>} { return }
func.func @linkonce(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<linkonce>} { return }
func.func @weak_odr(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<weak_odr>} { return }
func.func @linkonce_odr(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} { return }
func.func @elsewhere(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<available_externally>} { return }
func.func @unprefixed(%x: memref<8xi8>) attributes {linkage = #llvm.linkage<weak>} { return }
func.func private @outlined(%x: memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} { return }
func.func @promises(%x: memref<8xi8> {llvm.nocapture, llvm.nofree}) attributes {llvm.linkage = #llvm.linkage<weak>} {
  return
}
func.func @arguments() {
  %weak = memref.alloc() : memref<8xi8>
  call @weak(%weak) : (memref<8xi8>) -> ()
  %linkonce = memref.alloc() : memref<8xi8>
  call @linkonce(%linkonce) : (memref<8xi8>) -> ()
  %weakOdr = memref.alloc() : memref<8xi8>
  call @weak_odr(%weakOdr) : (memref<8xi8>) -> ()
  %linkonceOdr = memref.alloc() : memref<8xi8>
  call @linkonce_odr(%linkonceOdr) : (memref<8xi8>) -> ()
  %elsewhere = memref.alloc() : memref<8xi8>
  call @elsewhere(%elsewhere) : (memref<8xi8>) -> ()
  %unprefixed = memref.alloc() : memref<8xi8>
  call @unprefixed(%unprefixed) : (memref<8xi8>) -> ()
  %trusted = memref.alloc() : memref<8xi8>
  call @outlined(%trusted) : (memref<8xi8>) -> ()
  call @promises(%trusted) : (memref<8xi8>) -> ()
  return
}

// -----

// It may also return another size, or a buffer from the heap.
// STAYS-ON-HEAP: unbounded-size %sized
// STAYS-ON-HEAP: freed-with-foreign-buffer %ours
memref.global @fallback : memref<8xi8> = uninitialized
func.func private @configure() -> (index, memref<8xi8>) attributes {llvm.linkage = #llvm.linkage<weak>} {
  %c4 = arith.constant 4 : index
  %0 = memref.get_global @fallback : memref<8xi8>
  return %c4, %0 : index, memref<8xi8>
}
func.func @results(%flag: i1) {
  %n, %theirs = call @configure() : () -> (index, memref<8xi8>)
  %sized = memref.alloc(%n) : memref<?xi8>
  %ours = memref.alloc() : memref<8xi8>
  %either = arith.select %flag, %ours, %theirs : memref<8xi8>
  memref.dealloc %either : memref<8xi8>
  return
}

// -----

// Callers that we do not see may pass any size.
// STAYS-ON-HEAP: unbounded-size %a %b %c %d %e %f %g %h
// BYTES: %seen 4 1
func.func private @c_interface(%n: index) attributes {llvm.emit_c_interface} {
  %a = memref.alloc(%n) : memref<?xi8>
  return
}
func.func nested @nested(%n: index) {
  %b = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @exported(%n: index) attributes {llvm.linkage = #llvm.linkage<external>} {
  %c = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @on_allocation(%n: index) {
  %d = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @in_properties(%n: index) {
  %e = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @as_text(%n: index) {
  %f = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @declared_within(%n: index) {
  %g = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @kernel(%n: index) attributes {gpu.kernel} {
  %h = memref.alloc(%n) : memref<?xi8>
  return
}
func.func private @internal(%n: index) attributes {llvm.linkage = #llvm.linkage<internal>} {
  %seen = memref.alloc(%n) {on_failure = @on_allocation} : memref<?xi8>
  return
}
module {
  func.func private @declared_within(index)
  func.func @inner(%n: index) {
    call @declared_within(%n) : (index) -> ()
    return
  }
}
func.func @callers(%x: memref<i8>) {
  %c4 = arith.constant 4 : index
  "other.start"() <{handler = @in_properties}> : () -> ()
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = [], library_call = "as_text"}
      outs(%x : memref<i8>) {
  ^body(%old: i8):
    linalg.yield %old : i8
  }
  call @c_interface(%c4) : (index) -> ()
  call @nested(%c4) : (index) -> ()
  call @exported(%c4) : (index) -> ()
  call @on_allocation(%c4) : (index) -> ()
  call @in_properties(%c4) : (index) -> ()
  call @as_text(%c4) : (index) -> ()
  call @declared_within(%c4) : (index) -> ()
  call @kernel(%c4) : (index) -> ()
  call @internal(%c4) : (index) -> ()
  return
}

// -----

// Each stage of a coroutine's lowering, and setjmp.
// OPTIONS: arena-mode=global
// STAYS-ON-HEAP: coroutine %unlowered %runtime %intrinsic %named %marked %jumps
// STAYS-ON-HEAP: concurrent-function %below
// STAYS-ON-HEAP: escapes %lent
async.func @unlowered() -> !async.token {
  %unlowered = memref.alloc() : memref<8xi8>
  async.return
}
func.func private @runtime() {
  %runtime = memref.alloc() : memref<8xi8>
  %id = async.coro.id
  return
}
func.func private @intrinsic(%handle: !llvm.ptr) {
  %intrinsic = memref.alloc() : memref<8xi8>
  %0 = llvm.intr.coro.save %handle : (!llvm.ptr) -> !llvm.token
  return
}
func.func private @named(%handle: !llvm.ptr) {
  %named = memref.alloc() : memref<8xi8>
  %0 = llvm.call_intrinsic "llvm.coro.save"(%handle) : (!llvm.ptr) -> !llvm.token
  return
}
func.func private @below() {
  %below = memref.alloc() : memref<8xi8>
  return
}
func.func private @marked(%x: memref<8xi8>) attributes {passthrough = ["presplitcoroutine"]} {
  %marked = memref.alloc() : memref<8xi8>
  call @below() : () -> ()
  return
}
func.func private @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
func.func @jumps(%state: !llvm.ptr) {
  %jumps = memref.alloc() : memref<8xi8>
  %0 = call @setjmp(%state) : (!llvm.ptr) -> i32
  return
}
func.func @starts() {
  %lent = memref.alloc() : memref<8xi8>
  call @marked(%lent) : (memref<8xi8>) -> ()
  return
}
