// A tensor stays on the heap, and the program frees its realloc itself.
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

memref.global "private" @size : memref<index> = dense<8>
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %size = memref.get_global @size : memref<index>
  %n = memref.load %size[] : memref<index>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %ones = linalg.fill ins(%one : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %twos = linalg.add ins(%ones, %ones : tensor<?xi32>, tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %two = tensor.extract %twos[%c0] : tensor<?xi32>
  %list = memref.alloc() : memref<4xi32>
  memref.store %two, %list[%c0] : memref<4xi32>
  %longer = memref.realloc %list(%n) : memref<4xi32> to memref<?xi32>
  %v = memref.load %longer[%c0] : memref<?xi32>
  vector.print %v : i32
  memref.dealloc %longer : memref<?xi32>
  return
}
