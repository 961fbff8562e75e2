"""Pieces that the convolutional networks share."""

from collections.abc import Iterator

from torch import nn


def conv_block(
    in_channels: int, out_channels: int, *, kernel: int = 3, stride: int = 1, padding: int = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True),
    )


def flatten_layers(layers: nn.Sequential) -> Iterator[nn.Module]:
    for layer in layers:
        yield from flatten_layers(layer) if type(layer) is nn.Sequential else [layer]
