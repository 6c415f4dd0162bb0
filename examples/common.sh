# shellcheck shell=bash
# Sourced by each example's `run` script.
#
# With ARENA_PLANNER_BUILD set to a finished build folder, and its MLIR on PATH,
# nothing is installed or built. EXAMPLE_OUTPUT says where the files go.

examples=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$examples/../cmake/setup.sh"

# Usage: start_example NAME [LEAST-MLIR-MAJOR]
# Installs and builds what is needed, and enters the example's output folder.
start_example() {
  if [[ ${ARENA_PLANNER_BUILD:-} ]]; then
    build=$(realpath "$ARENA_PLANNER_BUILD")
  else
    need_toolchain
    install_missing
    build_project ArenaPlannerExample
    PATH=$mlir_prefix/bin:$PATH
  fi
  local version output=${EXAMPLE_OUTPUT:-$root/build/examples/$1}
  version=$(llvm-config --version)
  ((${version%%.*} >= ${2:-0})) || fail "this example needs MLIR $2, not $version"
  mkdir -p "$output"
  cd "$output" || exit
}

# Usage: run_passes PASSES [FILE]. Runs a stock mlir-opt with the plugin loaded.
run_passes() {
  mlir-opt --load-pass-plugin="$build/lib/libArenaPlanner.so" \
    --pass-pipeline="builtin.module($1)" "${2:--}"
}

# Usage: to_llvm_ir INDEX-BITS <MLIR >LLVM-IR. Memrefs are passed as pointers.
to_llvm_ir() {
  run_passes "arena-to-llvm{index-bitwidth=$1 bare-pointers}" | mlir-translate --mlir-to-llvmir
}

# Usage: run_on_host NAME. Links the network in NAME.o with its driver and runs
# it. The scores go to NAME.txt; calls of malloc and peak bytes to NAME.heap.
run_on_host() {
  gcc -O2 "$1.o" "$examples"/kws/{main,host,memref-copy}.c \
    -Wl,--wrap=malloc,--wrap=free -o "$1"
  "./$1" >"$1.txt" 2>"$1.heap"
}

# Usage: compile_and_run_on_host NAME <MLIR
compile_and_run_on_host() {
  to_llvm_ir 64 | llc -O1 --relocation-model=pic --filetype=obj -o "$1.o"
  run_on_host "$1"
}

# Usage: expect_stock_scores FILE
# Fails unless FILE has the scores that the unplanned network gives on the host.
expect_stock_scores() {
  compile_and_run_on_host stock <"$build/examples/kws.mlir"
  diff stock.txt "$1" || fail "the scores differ from the unplanned network's"
  cat "$1"
  echo "Same scores as the unplanned network on the host."
}
