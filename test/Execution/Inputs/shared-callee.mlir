func.func private @g(%x: i8) {
  %g = memref.alloc() : memref<16xi8>
  linalg.fill ins(%x : i8) outs(%g : memref<16xi8>)
  return
}
func.func private @f(%a: memref<64xi8>, %x: i8) {
  call @g(%x) : (i8) -> ()
  linalg.fill ins(%x : i8) outs(%a : memref<64xi8>)
  %b = memref.alloc() : memref<64xi8>
  linalg.fill ins(%x : i8) outs(%b : memref<64xi8>)
  return
}
func.func @run(%x: i8) {
  call @g(%x) : (i8) -> ()
  %a = memref.alloc() : memref<64xi8>
  call @f(%a, %x) : (memref<64xi8>, i8) -> ()
  %c = memref.alloc() : memref<64xi8>
  call @f(%c, %x) : (memref<64xi8>, i8) -> ()
  return
}
