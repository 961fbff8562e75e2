"""Four convolutions, about 7 million multiply-adds at 32 pixels: a network for a CPU."""

from itertools import pairwise

from torch import nn

from twotails.models.layers import GlobalMean, conv_block

SMALLEST_MAP = 2


def small_cnn(channels: int, side: int, classes: int, *, width: int = 24) -> nn.Module:
    widths = [channels, width, 2 * width, 4 * width, 4 * width]
    layers: list[nn.Module] = []
    for in_channels, out_channels in pairwise(widths):
        if layers and side >= 2 * SMALLEST_MAP - 1:
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
            side = (side + 1) // 2
        layers.append(conv_block(in_channels, out_channels))
    return nn.Sequential(*layers, GlobalMean(), nn.Linear(widths[-1], classes))
