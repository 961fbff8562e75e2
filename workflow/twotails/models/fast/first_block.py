"""Take a gradient back through a first convolution and its pooling, summed over colour channels.

Autograd fills the large maps between the two, three quarters with zeros, and a CPU's kernel then
pads three channels to eight. That is a fifth of the time that VoG takes over the small CNN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Self, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, max_pool2d

# A pool of 2 by 2 outputs of a 3 by 3 kernel sees a patch of 4 by 4 pixels.
PATCH = 4


@dataclass(frozen=True)
class FirstBlock:
    convolution: nn.Conv2d
    rest: nn.Module

    @classmethod
    def of(cls, network: Callable) -> Self | None:
        """None unless the network starts as the small CNN does once it is frozen."""
        if type(network) is not nn.Sequential:
            return None
        if [type(layer) for layer in network[:3]] != [nn.Conv2d, nn.MaxPool2d, nn.ReLU]:
            return None
        first, pool = cast(nn.Conv2d, network[0]), network[1]
        form = first.kernel_size, first.padding, first.stride, first.dilation, first.groups
        is_plain = form == ((3, 3), (1, 1), (1, 1), (1, 1), 1) and first.padding_mode == "zeros"
        window = pool.kernel_size, pool.stride, pool.padding, pool.dilation, pool.ceil_mode
        if not is_plain or window != (2, 2, 0, 1, True):
            return None
        # Not in place, since its input is what gets differentiated.
        return cls(first, nn.Sequential(nn.ReLU(), *network[3:]))

    def summed_gradient(self, images: Tensor, differentiate: Callable[..., Tensor]) -> Tensor:
        """Shape (examples, pixels). `differentiate` takes the rest of the network and its input."""
        count, _, height, width = images.shape
        maps, winners = max_pool2d(self.convolution(images), 2, ceil_mode=True, return_indices=True)
        by_maps = differentiate(self.rest, maps)

        # Each channel adds its kernel to the pool's patch, at the place of the pool's winner.
        channels, kernels = maps.shape[1], self.convolution.weight.sum(dim=1)
        placed = kernels.new_zeros(channels, width + 2, PATCH, PATCH)
        for down, across in product(range(2), range(min(2, width))):
            placed[:, down * width + across, down : down + 3, across : across + 3] = kernels
        firsts = _pool_corners(height, width, width)[:, None] - torch.arange(channels) * (width + 2)
        choices = _by_pool(winners).sub_(firsts).flatten(0, 1)
        weights = _by_pool(by_maps).flatten(0, 1).to(placed.dtype)
        table = placed.view(-1, PATCH**2)
        patches = embedding_bag(choices, table, per_sample_weights=weights, mode="sum")

        # The patches overlap, and reach one pixel past the image, or two where its side is odd.
        line, within = width + 3, torch.arange(PATCH)
        in_patch = (within[:, None] * line + within).flatten()
        places = (_pool_corners(height, width, line)[:, None] + in_patch).flatten()
        padded = patches.new_zeros(count, (height + 3) * line)
        padded.scatter_add_(1, places.expand(count, -1), patches.view(count, -1))
        return padded.view(count, -1, line)[:, 1:-2, 1:-2].flatten(1)


def _pool_corners(height: int, width: int, line: int) -> Tensor:
    """Where each pool starts, in an array whose lines have the length `line`."""
    return (torch.arange(0, height, 2)[:, None] * line + torch.arange(0, width, 2)).flatten()


def _by_pool(maps: Tensor) -> Tensor:
    """Shape (examples, pools, channels), which costs no copy of channels-last maps."""
    return maps.permute(0, 2, 3, 1).flatten(1, 2)
