"""Linear layers that multiply in 8-bit integers, through torch's oneDNN."""

import torch
from torch import Tensor, nn

LARGEST, ZERO_POINT = 127, 128


class Int8Linear(nn.Module):
    """Each token has a scale of its own, so a text's embedding does not depend on its batch.

    One scale for all would also be set by the few tokens whose activations are huge.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight  # Some networks look at its type.
        self.in_features, self.out_features = layer.in_features, layer.out_features
        integers, scales = _quantise(layer.weight.detach())
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.scales = scales[:, 0], torch.zeros(layer.out_features, dtype=torch.int64)
        self.bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        integers, scales = _quantise(rows.reshape(-1, self.in_features))
        # oneDNN wants them unsigned, and torch converts to signed ten times as fast.
        unsigned = integers.view(torch.uint8).add_(ZERO_POINT), 1.0, ZERO_POINT
        products = torch.ops.onednn.qlinear_pointwise(
            *unsigned, self.packed, *self.scales, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, products, scales, out=products)
        return products.view(*rows.shape[:-1], self.out_features)


def _quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    reach = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    scales = reach.clamp_(min=1e-12) / LARGEST
    return (rows * (1 / scales)).round_().to(torch.int8), scales
