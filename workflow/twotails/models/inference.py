"""Make a pretrained network quicker at embedding, without changing what it computes."""

import platform

import torch
from torch import Tensor, nn


class PackedLinear(nn.Linear):
    """Runs on oneDNN with weights laid out once. torch's default is MKL, which is slow on AMD."""

    packed: Tensor

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(input, self.packed, self.bias, "none", [], "")


def speed_up(network: nn.Module, device: torch.device) -> None:
    """In place. The network can no longer be trained, and yields only its pooled output."""
    if type(network).__name__ == "Dinov2Model":
        # Only the class token is read, so the last layer's MLP can skip the others.
        last = network.get_submodule("encoder.layer")[-1]  # type: ignore[index]
        last.norm2.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])
    can_pack = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
    if device.type == "cpu" and can_pack and hasattr(torch.ops.mkldnn, "_reorder_linear_weight"):
        for layer in network.modules():
            if type(layer) is nn.Linear:
                layer.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach())
                layer.__class__ = PackedLinear
