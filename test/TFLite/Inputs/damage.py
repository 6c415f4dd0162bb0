"""Imports models with a few random bytes changed. Each must be accepted, or refused with a message."""

import argparse
import collections

import numpy as np
from interfaces import make_files
from stateful import Generator

from arena_compile.header import describe_custom_op, describe_value
from arena_compile.tflite import graphs
from arena_compile.tflite.importer import import_model
from arena_compile.tools import Error


def attempt(file):
    try:
        source = import_model(file, "model")
    except Error as error:
        return "damaged" if "damaged" in str(error) else "refused"
    for op in source.custom_ops:
        describe_custom_op(op)
    for signature in source.signatures:
        for value in signature.inputs + signature.outputs:
            describe_value("model", value)
    return "accepted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="of variants of each model")
    count, rng, fates = parser.parse_args().count, np.random.default_rng(0), collections.Counter()
    for file in [*make_files().values(), graphs.write(Generator(0, num_steps=4).model)]:
        for _ in range(count):
            damaged = np.frombuffer(file, np.uint8).copy()
            places = rng.integers(8, len(file), rng.integers(1, 4))
            damaged[places] = rng.choice([0, 1, 2, 3, 4, 8, 127, 128, 255, rng.integers(256)], len(places))
            fates[attempt(damaged.tobytes())] += 1
    print(*sorted(fates))


if __name__ == "__main__":
    main()
