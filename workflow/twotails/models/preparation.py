"""How a model wants its images, learnt from what its own processor does to four flat colours.

Processors state their size, scale and order of colours in many ways, and some not at all.
"""

from math import isqrt
from typing import Any, NamedTuple

import torch
from PIL import Image

COLOURS = [(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)]
# Enough for any published mean, and few enough to undo the processor's rounding.
DECIMALS = 5


class Preparation(NamedTuple):
    """The network takes `(pixels[..., order] - mean) / std`, of a square with this `side`."""

    side: int
    order: list[int]
    mean: list[float]
    std: list[float]


def read_preparation(processor: Any) -> Preparation:
    images = [Image.new("RGB", (64, 64), colour) for colour in COLOURS]
    prepared = processor(images=images, return_tensors="pt")
    pixels = prepared["pixel_values"].double()
    if "spatial_shapes" in prepared:  # SigLIP 2 takes a list of patches.
        side = isqrt(pixels.shape[2] // 3) * int(prepared["spatial_shapes"][0, 0])
        colours = pixels[:, 0, :3]
    elif pixels.ndim == 4 and pixels.shape[1] == 3:
        side, colours = pixels.shape[3], pixels[:, :, pixels.shape[2] // 2, pixels.shape[3] // 2]
    else:
        raise ValueError(f"its processor turns an image into the shape {tuple(pixels.shape[1:])}")
    gains, order = (colours[1:] - colours[0]).max(dim=0)
    if sorted(order.tolist()) != [0, 1, 2] or not (gains > 0).all():
        raise ValueError("its processor does more to colours than scale them")
    mean, std = (
        (255 * each.round(decimals=DECIMALS).float()).tolist()
        for each in (-colours[0] / gains, 1 / gains)
    )
    return Preparation(side, order.tolist(), mean, std)


def to_patches(images: torch.Tensor, patch: int) -> dict[str, torch.Tensor]:
    """Square images, as SigLIP 2's processor hands them over."""
    count, across = len(images), images.shape[2] // patch
    patches = images.reshape(count, 3, across, patch, across, patch).permute(0, 2, 4, 3, 5, 1)
    return {
        "pixel_values": patches.reshape(count, across**2, -1),
        "pixel_attention_mask": images.new_ones(count, across**2, dtype=torch.int32),
        "spatial_shapes": images.new_full((count, 2), across, dtype=torch.int64),
    }
