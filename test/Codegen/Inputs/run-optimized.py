"""Usage: run-optimized.py PLUGIN FILE PASSES...

Runs FILE as it is, and then after each of PASSES in two ways: at -O3, where a false `noalias` can
change the output, and with a check of every `noalias` parameter against the other pointers.
"""

import re
import subprocess
import sys
from pathlib import Path

LOWERING = (
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-to-llvm,reconcile-unrealized-casts"
)
RUNTIME = r"""
@format = constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @print(i32 %value) noinline {
  %wide = sext i32 %value to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %wide)
  ret void
}
define void @check(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %broken, label %kept
broken:
  call void @print(i32 -1)
  br label %kept
kept:
  ret void
}
define i32 @main() {
  call void @program()
  ret i32 0
}
"""


def run(command, stdin):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def lower(passes):
    pipeline = f"--pass-pipeline=builtin.module({passes},{LOWERING})"
    lowered = run(["mlir-opt", f"--load-pass-plugin={plugin}", pipeline], source)
    ir = run(["mlir-translate", "--mlir-to-llvmir"], lowered)
    return re.sub(r"declare void @print\(.*", "", ir.replace("@main(", "@program(")) + RUNTIME


def add_checks(definition):
    pointers = re.findall(r"ptr (noalias )?(%\d+)", definition[0])
    return definition[0] + "".join(
        f"\n  call void @check(ptr {p}, ptr {q})"
        for noalias, p in pointers
        for _, q in pointers
        if noalias and p != q
    )


def execute(ir):
    return run(["lli", "-O0"], ir)


plugin, path, *variants = sys.argv[1:]
source = Path(path).read_text()
expected = execute(lower("cse"))
assert expected, "the program prints nothing"
for passes in variants:
    ir = lower(passes)
    checked = re.sub(r"^define .*@arena_nest.*\{$", add_checks, ir, flags=re.MULTILINE)
    if "call void @check" not in checked:
        sys.exit(f"{passes}: no parameter is noalias")
    if execute(checked) != expected:
        sys.exit(f"{passes}: a noalias parameter has an alias, or the output differs")
    optimized = run(["opt", "-O3", "-S"], ir)
    if "@arena_nest" in optimized:
        sys.exit(f"{passes}: a nest was not inlined")
    if execute(optimized) != expected:
        sys.exit(f"{passes}: the output differs at -O3")
