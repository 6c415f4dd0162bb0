# shellcheck shell=bash
# Shorthands for use in the folder where `run` has left its files.

# Usage: with_plugins PASSES [FILE]. Runs a stock mlir-opt with both plugins.
with_plugins() {
  local planner=(installed/lib*/libArenaPlanner.so) accel=build/libAccelPlugin.so
  mlir-opt --load-pass-plugin="${planner[0]}" \
    --load-dialect-plugin=$accel --load-pass-plugin=$accel \
    --pass-pipeline="builtin.module($1)" "${2:--}"
}

# Usage: simulate NAME [C-FILE...] <LOWERED-MLIR. The output goes to NAME.txt.
# Unless heap.c is given, a call of the allocator fails to link.
simulate() {
  with_plugins arena-to-llvm | mlir-translate --mlir-to-llvmir |
    llc -O0 --relocation-model=pic --filetype=obj -o "$1.o" &&
    gcc "$1.o" accelerator/simulator/{main,simulator}.c "${@:2}" -o "$1" &&
    "./$1" >"$1.txt"
}
