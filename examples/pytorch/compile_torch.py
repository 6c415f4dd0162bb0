"""Compile a small PyTorch network, print the RAM that it needs, and compare its output with PyTorch's."""

import argparse
import sys

import numpy as np
import torch
from torch import nn
from torch_mlir import fx

from arena_compile import frontend, host
from arena_compile.settings import Settings


def make_network() -> nn.Module:
    """An image classifier with depthwise separable convolutions. Its weights are random."""
    layers = [nn.Conv2d(3, 16, 3, stride=2, padding=1), nn.BatchNorm2d(16), nn.ReLU()]
    for inputs, outputs in [(16, 32), (32, 64)]:
        layers += [nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs), nn.ReLU(),
                   nn.Conv2d(inputs, outputs, 1), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 * 8 * 8, 10)).eval()


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/pytorch/run", description=__doc__)
    Settings.add_arguments(parser)
    settings = Settings.from_arguments(parser.parse_args())

    torch.manual_seed(0)
    network, image = make_network(), torch.randn(1, 3, 64, 64)
    module = fx.export_and_import(network, image, output_type="linalg-on-tensors", func_name="classifier_invoke")
    model = frontend.compile_model(str(module).encode(), "classifier", settings)
    print(model)
    if not model.runs_here:
        return

    wanted = network(image).detach().numpy().ravel()
    got = np.frombuffer(host.invoke(model, [[image.numpy().tobytes()]])[0][0], np.float32)
    print(f"Largest difference from PyTorch: {np.abs(got - wanted).max():g}")
    if not np.allclose(got, wanted, rtol=1e-4, atol=1e-5):
        sys.exit("error: the outputs differ")


if __name__ == "__main__":
    main()
