// filter.mlir in the form that addressing=offsets needs, where an allocation
// has one address. So tiles are allocated outside the loops and swapped, and
// each core takes its part of a larger buffer.

!host = memref<400xi32, strided<[1], offset: ?>>
!tile = memref<400xi32, #accel.space<sram>>
!part = memref<100xi32, strided<[1], offset: ?>, #accel.space<sram>>
!temps = memref<400xi32, #accel.space<scratch>>
!temp = memref<100xi32, strided<[1], offset: ?>, #accel.space<scratch>>

func.func @filter(%input: memref<3200xi32>, %output: memref<3600xi32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c100 = arith.constant 100 : index
  %c400 = arith.constant 400 : index
  %c3200 = arith.constant 3200 : index

  %ping = accel.alloc zeroed {arena.offset = 2048} : !tile
  %pong = accel.alloc : !tile
  %top = memref.subview %output[%c0] [400] [1] : memref<3600xi32> to !host
  %first = accel.dma %ping to %top : !tile to !host

  %last:3 = scf.for %i = %c0 to %c3200 step %c400
      iter_args(%tile = %pong, %previous = %ping, %sending = %first)
      -> (!tile, !tile, !accel.token) {
    %from = memref.subview %input[%i] [400] [1] : memref<3200xi32> to !host
    %loading = accel.dma %from to %tile : !host to !tile
    accel.wait %loading

    %squares = accel.alloc zeroed : !temps
    %spares = accel.alloc : !temps
    accel.cores 4 {
    ^bb0(%core: index):
      %start = arith.muli %core, %c100 : index
      %x = memref.subview %tile[%start] [100] [1] : !tile to !part
      %square = memref.subview %squares[%start] [100] [1] : !temps to !temp
      %spare = memref.subview %spares[%start] [100] [1] : !temps to !temp
      accel.mac %x, %x into %square : !part, !part, !temp
      %fourth, %third = accel.repeat 2 from (%square, %spare) {
      ^bb0(%power: !temp, %higher: !temp):
        accel.clear %higher : !temp
        accel.mac %power, %x into %higher : !temp, !part, !temp
        accel.yield %higher, %power : !temp, !temp
      } : (!temp, !temp) -> (!temp, !temp)
      accel.mac %fourth, %x into %x : !temp, !part, !part
    }
    accel.free %squares : !temps
    accel.free %spares : !temps
    %result = accel.relu %tile : !tile

    accel.wait %sending
    %j = arith.addi %i, %c400 : index
    %to = memref.subview %output[%j] [400] [1] : memref<3600xi32> to !host
    %next = accel.dma %result to %to : !tile to !host
    scf.yield %previous, %tile, %next : !tile, !tile, !accel.token
  }
  accel.wait %last#2
  accel.free %ping : !tile
  accel.free %pong : !tile
  return
}
