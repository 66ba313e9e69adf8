"""An epoch on MNIST in PyTorch, in as little memory as it can: the pixels stay bytes.

python -m waits.torch_mnist IMAGES_FILE dense|cnn
"""

import gzip
import sys

import torch
from torch import nn


def read(path: str, header: int, size: int) -> torch.Tensor:
    with gzip.open(path) as file:
        count = int.from_bytes(file.read(header)[4:8])
        values = torch.empty(count, size, dtype=torch.uint8)
        for piece in values.split(1000):
            file.readinto(piece.numpy())
    return values


def main(path: str, name: str) -> None:
    x = read(path, 16, 784).view(-1, 1, 28, 28)
    y = read(path.replace("images-idx3", "labels-idx1"), 8, 1).ravel().long()
    layers, inputs, units = [], 784, 128
    if name == "cnn":
        for channels, filters in ((1, 16), (16, 32)):
            layers += [nn.Conv2d(channels, filters, 3), nn.ReLU(True), nn.MaxPool2d(2)]
        inputs, units = 800, 64
    layers += [nn.Flatten(), nn.Linear(inputs, units), nn.ReLU(True), nn.Linear(units, 10)]
    network = nn.Sequential(*layers)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for rows in torch.randperm(len(x)).split(64):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(x[rows] / 255), y[rows]).backward()
        optimiser.step()


if __name__ == "__main__":
    main(*sys.argv[1:])
