"""Compile a TFLite model to an object file and a header, and print the RAM that it needs."""

import argparse
from pathlib import Path

from arena_compile import frontend, tools
from arena_compile.tflite.check import check
from arena_compile.tflite.importer import import_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/tflite/run", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--check", action="store_true", help="compare outputs with TFLite Micro's")
    frontend.add_arguments(parser)
    args = parser.parse_args()
    if args.check and args.target:
        parser.error("--check runs the model on this machine, so it excludes --target")

    try:
        file = args.model.read_bytes()
    except OSError as error:
        raise tools.Error(f"cannot read {args.model}: {error.strerror}") from None
    name = frontend.to_identifier(args.model.stem)
    model = frontend.compile_model(import_model(file, f"{name}_invoke"), name, args)
    print(model)
    if args.check:
        print(check(model, file))


if __name__ == "__main__":
    main()
