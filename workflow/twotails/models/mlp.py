"""A multilayer perceptron."""

from itertools import pairwise

from torch import nn


def mlp(dimensions: int, classes: int, *, depth: int = 2, width: int = 256) -> nn.Module:
    layers: list[nn.Module] = [nn.Flatten()]
    for fan_in, fan_out in pairwise([dimensions] + [width] * depth):
        layers += [nn.Linear(fan_in, fan_out), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(width, classes))
