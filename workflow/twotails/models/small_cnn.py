"""Four convolutions, about 7 million multiply-adds at 32 pixels: a network for a CPU."""

from itertools import pairwise
from math import ceil

from torch import nn

from twotails.models.layers import conv_block

SMALLEST_MAP, LARGEST_LAST_MAP = 2, 4


def small_cnn(channels: int, side: int, classes: int, *, width: int = 24) -> nn.Module:
    widths = [channels, width, 2 * width, 4 * width, 4 * width]
    layers: list[nn.Module] = []
    for in_channels, out_channels in pairwise(widths):
        if layers and side >= 2 * SMALLEST_MAP - 1:
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
            side = (side + 1) // 2
        layers.append(conv_block(in_channels, out_channels))
    if side > LARGEST_LAST_MAP:
        window = ceil(side / LARGEST_LAST_MAP)
        layers.append(nn.AvgPool2d(window, ceil_mode=True))
        side = ceil(side / window)
    # With a global mean instead, the network needs a rate so high that easy examples keep
    # flickering between right and wrong, and learning time then measures the flicker.
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(widths[-1] * side**2, classes))
