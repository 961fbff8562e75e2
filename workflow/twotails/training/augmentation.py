"""A random crop and a horizontal flip for a whole batch, as one gather."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad


@dataclass(frozen=True)
class Moves:
    """For each row of an epoch: where its crop starts in the padded image, and whether it flips."""

    corners: Tensor
    flips: Tensor
    padding: int

    @classmethod
    def draw(
        cls,
        mask: np.ndarray,
        rng: np.random.Generator,
        device: torch.device,
        *,
        padding: int,
        flip: bool,
    ) -> Self:
        """Rows outside the mask get the central crop and no flip, which changes nothing."""
        corners = rng.integers(0, 2 * padding + 1, (len(mask), 2))
        corners[~mask] = padding
        flips = (rng.random(len(mask)) < 0.5) & mask & flip
        return cls(
            torch.tensor(corners, device=device), torch.tensor(flips, device=device), padding
        )

    def apply(self, images: Tensor, span: slice) -> Tensor:
        """`images` are the rows in `span`: uint8, shape (rows, height, width, channels)."""
        count, height, width, channels = images.shape
        padded = pad(images, (0, 0, *[self.padding] * 4))
        tops, lefts = self.corners[span, :1], self.corners[span, 1:]
        across = torch.arange(width, device=images.device)
        columns = lefts + torch.where(self.flips[span, None], across.flip(0), across)
        first_lines = torch.arange(count, device=images.device)[:, None] * padded.shape[1]
        lines = first_lines + tops + torch.arange(height, device=images.device)
        pixels = lines[:, :, None] * padded.shape[2] + columns[:, None, :]
        return padded.reshape(-1, channels).index_select(0, pixels.flatten()).view(images.shape)
