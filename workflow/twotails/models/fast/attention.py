"""Attention as plain products in bfloat16, which on a CPU beat torch's fused kernel."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import eager_mask

NAME = "twotails_products"
# Those whose attention takes nothing but a scale and a mask.
FAMILIES = ("BertModel", "Dinov2Model")
# The scores of longer inputs outgrow the cache, and the fused kernel never holds them all.
MOST_TOKENS = 260


def attend_by_products(network: nn.Module) -> None:
    """In place, where the network's family allows it."""
    AttentionInterface.register(NAME, _attend)
    AttentionMaskInterface.register(NAME, eager_mask)
    for part in network.modules():
        if isinstance(part, PreTrainedModel) and type(part).__name__ in FAMILIES:
            part.set_attn_implementation(NAME)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **given: Any
) -> tuple[Tensor, None]:
    """From (inputs, heads, tokens, width) to (inputs, tokens, heads, width)."""
    if key.shape[2] > MOST_TOKENS:
        return sdpa_attention_forward(module, query, key, value, mask, **given)
    queries, keys, values = (
        each.to(torch.bfloat16, memory_format=torch.contiguous_format).contiguous()
        for each in (query, key, value)
    )
    scores = (queries @ keys.mT).float().mul_(given["scaling"])
    if mask is not None:
        scores += mask
    mixed = scores.softmax(dim=-1).bfloat16() @ values
    return mixed.transpose(1, 2).to(query.dtype, memory_format=torch.contiguous_format), None
