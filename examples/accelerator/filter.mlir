// Writes a row of zeros, and then max(0, x + x^5) for eight rows of 400. Each
// row is sent back while the next one is computed. Buffers are allocated where
// they are needed, and it is for the planner to find that two tiles will do.

!host = memref<400xi32, strided<[1], offset: ?>>
!tile = memref<400xi32, #accel.space<sram>>
!part = memref<100xi32, strided<[1], offset: ?>, #accel.space<sram>>
!temp = memref<100xi32, #accel.space<scratch>>

func.func @filter(%input: memref<3200xi32>, %output: memref<3600xi32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c100 = arith.constant 100 : index
  %c400 = arith.constant 400 : index
  %c3200 = arith.constant 3200 : index

  %zeros = accel.alloc zeroed : !tile
  %top = memref.subview %output[%c0] [400] [1] : memref<3600xi32> to !host
  %first = accel.dma %zeros to %top : !tile to !host

  %last:2 = scf.for %i = %c0 to %c3200 step %c400
      iter_args(%previous = %zeros, %sending = %first) -> (!tile, !accel.token) {
    %tile = accel.alloc : !tile
    %from = memref.subview %input[%i] [400] [1] : memref<3200xi32> to !host
    %loading = accel.dma %from to %tile : !host to !tile
    accel.wait %loading

    accel.cores 4 {
    ^bb0(%core: index):
      %start = arith.muli %core, %c100 : index
      %x = memref.subview %tile[%start] [100] [1] : !tile to !part
      %square = accel.alloc zeroed : !temp
      accel.mac %x, %x into %square : !part, !part, !temp
      %fourth = accel.repeat 2 from (%square) {
      ^bb0(%power: !temp):
        %higher = accel.alloc zeroed : !temp
        accel.mac %power, %x into %higher : !temp, !part, !temp
        accel.free %power : !temp
        accel.yield %higher : !temp
      } : (!temp) -> !temp
      accel.mac %fourth, %x into %x : !temp, !part, !part
      accel.free %fourth : !temp
    }
    %result = accel.relu %tile : !tile

    // Up to here, only the transfer in flight has needed the previous tile.
    accel.wait %sending
    accel.free %previous : !tile
    %j = arith.addi %i, %c400 : index
    %to = memref.subview %output[%j] [400] [1] : memref<3600xi32> to !host
    %next = accel.dma %result to %to : !tile to !host
    scf.yield %tile, %next : !tile, !accel.token
  }
  accel.wait %last#1
  accel.free %last#0 : !tile
  return
}
