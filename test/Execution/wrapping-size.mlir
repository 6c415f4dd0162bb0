// min(x, 4) * 4 is 24 for this x.

// RUN: %compare-runs 'builtin.module(arena-plan)' %s

memref.global "private" @hash : memref<index> = dense<-9223372036854775802>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %hash = memref.get_global @hash : memref<index>
  %x = memref.load %hash[] : memref<index>
  %groups = arith.minsi %x, %c4 : index
  %n = arith.muli %groups, %c4 : index
  %kept = memref.alloc() : memref<4xi32>
  %a = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%nine : i32) outs(%kept : memref<4xi32>)
  linalg.fill ins(%seven : i32) outs(%a : memref<?xi32>)
  %v = memref.load %kept[%c0] : memref<4xi32>
  vector.print %v : i32
  memref.dealloc %a : memref<?xi32>
  memref.dealloc %kept : memref<4xi32>
  return
}
