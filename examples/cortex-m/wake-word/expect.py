"""Prints what main.c should, from TFLite Micro's outputs for the same noise."""

import sys
from collections.abc import Iterator

import numpy as np
from tflite_micro.python.tflite_micro import runtime

NUM_STREAMS, NUM_FRAMES = 2, 40


def make_noise() -> Iterator[int]:
    noise = 1
    while True:
        noise = (noise * 1664525 + 1013904223) % 2**32
        yield noise >> 24


def main() -> None:
    noise = make_noise()
    for _ in range(NUM_STREAMS):
        micro = runtime.Interpreter.from_file(sys.argv[1], arena_size=1 << 20)
        port = micro.get_input_details(0)
        features, scores = np.empty(port["shape"], port["dtype"]), []
        for _ in range(NUM_FRAMES):
            features.view(np.uint8).flat = np.fromiter(noise, np.uint8, features.nbytes)
            micro.set_input(features, 0)
            micro.invoke()
            scores.append(micro.get_output(0).tobytes().hex())
        print("scores:", *scores)


if __name__ == "__main__":
    main()
