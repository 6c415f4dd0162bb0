// Each kind of shape code, at the bound and below it. A buffer that is filled
// to its end would overwrite its neighbour if its slot were too small.
// RUN: %compare-runs 'builtin.module(arena-plan{arena-mode=global require-no-heap budget=1400})' %s --no-heap-limit 0
// EXPECT: no-heap

memref.global @lengths : memref<3xindex> = dense<[32, 1, 11]>

func.func private @print_sum(%x: memref<?x?xi32>) {
  %zero = arith.constant 0 : i32
  %sum = memref.alloca() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%sum : memref<i32>) dimensions = [0, 1]
  %0 = memref.load %sum[] : memref<i32>
  vector.print %0 : i32
  return
}

func.func private @pair(%h: index, %w: index) {
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %a = memref.alloc(%h, %w) : memref<?x?xi32>
  %b = memref.alloc(%h, %w) : memref<?x?xi32>
  linalg.fill ins(%one : i32) outs(%a : memref<?x?xi32>)
  linalg.fill ins(%seven : i32) outs(%b : memref<?x?xi32>)
  call @print_sum(%a) : (memref<?x?xi32>) -> ()
  call @print_sum(%b) : (memref<?x?xi32>) -> ()
  memref.dealloc %a : memref<?x?xi32>
  memref.dealloc %b : memref<?x?xi32>
  return
}

func.func @run(%n: index, %same: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %fits = arith.cmpi ule, %n, %c32 : index
  cf.assert %fits, "too long"
  %equal = arith.cmpi eq, %same, %n : index
  cf.assert %equal, "differs"
  call @pair(%c1, %same) : (index, index) -> ()
  call @pair(%n, %c1) : (index, index) -> ()

  // Six elements for each token, reshaped to (tokens, -1) by pairs.
  %infer = arith.constant -1 : i64
  %two = arith.constant 2 : i64
  %six = arith.constant 6 : i64
  %length = arith.index_cast %n : index to i64
  %total = arith.muli %length, %six : i64
  %is_inferred = arith.cmpi eq, %length, %infer : i64
  %first = arith.select %is_inferred, %total, %length : i64
  %known = arith.muli %first, %two : i64
  %groups = arith.divsi %total, %known : i64
  %shape = memref.alloc() : memref<2xi64>
  memref.store %known, %shape[%c0] : memref<2xi64>
  memref.store %groups, %shape[%c1] : memref<2xi64>
  %count = arith.index_cast %total : i64 to index
  %flat = memref.alloc(%count) : memref<?xi8>
  %split = memref.reshape %flat(%shape) : (memref<?xi8>, memref<2xi64>) -> memref<?x?xi8>
  %rows = memref.dim %split, %c1 : memref<?x?xi8>
  %loaded = memref.load %shape[%c0] : memref<2xi64>
  %columns = arith.index_cast %loaded : i64 to index
  call @pair(%rows, %n) : (index, index) -> ()
  call @pair(%c1, %columns) : (index, index) -> ()
  memref.dealloc %flat : memref<?xi8>
  memref.dealloc %shape : memref<2xi64>

  // 32 / 0.3 rounds up to 107.
  %step = arith.constant 0.3 : f32
  %end = arith.sitofp %length : i64 to f32
  %steps = arith.divf %end, %step : f32
  %rounded = math.ceil %steps : f32
  %whole = arith.fptoui %rounded : f32 to i64
  %positions = arith.index_cast %whole : i64 to index
  call @pair(%positions, %c1) : (index, index) -> ()
  return
}

func.func @main() {
  %lengths = memref.get_global @lengths : memref<3xindex>
  affine.for %i = 0 to 3 {
    %n = memref.load %lengths[%i] : memref<3xindex>
    func.call @run(%n, %n) : (index, index) -> ()
  }
  return
}
