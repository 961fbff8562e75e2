"""From the states of a text's tokens to one vector, under sentence-transformers' names.

States have the shape (texts, tokens, dimensions), and padding follows the tokens.
"""

from collections.abc import Callable

import torch
from torch import Tensor


def _weighted(states: Tensor, weights: Tensor) -> Tensor:
    return (states * weights[..., None]).sum(dim=1) / weights.sum(dim=1, keepdim=True).clamp(min=1)


def _by_position(states: Tensor, is_token: Tensor) -> Tensor:
    return _weighted(states, is_token.cumsum(dim=1) * is_token)


def _last(states: Tensor, is_token: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), is_token.sum(dim=1) - 1]


def _largest(states: Tensor, is_token: Tensor) -> Tensor:
    return states.masked_fill(~is_token[..., None], -torch.inf).amax(dim=1)


def _by_root_of_length(states: Tensor, is_token: Tensor) -> Tensor:
    return _weighted(states, is_token) * is_token.sum(dim=1, keepdim=True).sqrt()


POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "cls": lambda states, is_token: states[:, 0],
    "max": _largest,
    "mean": _weighted,
    "mean_sqrt_len_tokens": _by_root_of_length,
    "weightedmean": _by_position,
    "lasttoken": _last,
}
