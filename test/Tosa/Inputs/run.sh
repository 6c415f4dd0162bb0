#!/usr/bin/env bash
# Usage: run.sh PLUGIN FILE EXECUTABLE. Runs FILE's `test` after arena-pipeline.
set -euo pipefail
mlir-opt --load-pass-plugin="$1" "$2" -p 'builtin.module(arena-pipeline)' |
  mlir-opt --convert-linalg-to-loops --convert-vector-to-scf --expand-strided-metadata --lower-affine \
    --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts |
  mlir-translate --mlir-to-llvmir | llc --relocation-model=pic --filetype=obj -o "$3.o"
cc "$3.o" "$(dirname "$0")/print.c" -lm -o "$3"
"$3"
