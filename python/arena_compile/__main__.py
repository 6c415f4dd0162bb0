"""Compile a TFLite model to an object file or C, with a header, and print the RAM and flash that it needs."""

import argparse
import io
import re
import signal
import sys
from pathlib import Path
from typing import NoReturn, cast

from arena_compile.frontend import Compilation, to_identifier
from arena_compile.outputs import STANDARD_OUTPUT
from arena_compile.progress import progress
from arena_compile.settings import Settings
from arena_compile.tools import Error, show


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {show(message)}; see {self.prog} --help\n")


def parse_arguments() -> argparse.Namespace:
    parser = Parser(prog="arena-compile", description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", help="a .tflite file")
    parser.add_argument("--name", help="of the files, and the prefix of the C names; by default, from the file's name")
    Settings.add_arguments(parser)
    parser.add_argument("--check", action="store_true", help="run the model here, and compare it with TFLite Micro")
    parser.add_argument("--profile", action="store_true",
                        help="print each layer's multiplications, flash and, for a Cortex-M, instructions under QEMU")
    parser.add_argument("--cmake-dir", action="store_true", help="print the folder for find_package(ArenaCompile)")
    args = parser.parse_args()
    if not args.model and not args.cmake_dir:
        parser.error("name a .tflite file")
    if args.name is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", args.name):
        parser.error(f"--name takes a C identifier that starts with a letter, such as {to_identifier(args.name)}")
    return args


def compile_file(args: argparse.Namespace) -> None:
    try:
        file = args.model.read_bytes()
    except OSError as error:
        raise Error(f"cannot read {show(args.model)}: {error.strerror}") from None
    name = args.name or to_identifier(args.model.stem)
    compilation = Compilation(name, Settings.from_arguments(args), (args.model,))
    if args.check and not (compilation.is_c or compilation.processor.is_host):
        raise Error(f"--check runs the model on this machine, so it excludes {compilation.processor}")

    with progress.shown():
        progress.begin("Reading the model")
        try:
            # These take long to load, and --help needs none of them.
            from arena_compile.profiling import profile
            from arena_compile.tflite.check import check
            from arena_compile.tflite.importer import import_model
        except ModuleNotFoundError as error:
            raise Error(f"the Python package {error.name} is missing") from None
        model = compilation.run(import_model(file, name))
        summary = str(model)
        if args.profile:
            progress.begin("Profiling")
            summary += f"\n{profile(compilation, model, file)}"
        if args.check:
            progress.begin("Checking")
            summary += f"\n{check(model, file)}"
    # A reader such as `head` may have gone.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    print(summary, file=sys.stderr if STANDARD_OUTPUT in compilation.reports.values() else sys.stdout)


def main() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    args = parse_arguments()
    if args.cmake_dir:
        print(Path(__file__).resolve().with_name("cmake"))
        return
    try:
        compile_file(args)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
