"""Make a pretrained network quicker at embedding."""

import platform
from functools import lru_cache

import torch
from torch import Tensor, nn

from twotails.models.fast.attention import attend_by_products
from twotails.models.fast.int8 import Int8Linear, find_divisors
from twotails.models.precision import has_bfloat16

# Padding, stride, dilation and groups of a 1 by 1 convolution.
POINTWISE = [0, 0], [1, 1], [1, 1], 1


class PackedLinear(nn.Module):
    """A linear layer as oneDNN's 1 by 1 convolution, with weights laid out in advance.

    With AVX2 that is quicker than oneDNN's own linear layer, and than torch's default, MKL. The
    layout suits one number of rows, so it is no use for text, whose batches vary in length.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self.packed_for = lru_cache(maxsize=2)(self._pack)  # Full batches, and a last one.

    def forward(self, rows: Tensor) -> Tensor:
        column = rows.to(self.weight.dtype).reshape(1, -1, 1, rows.shape[-1]).permute(0, 3, 1, 2)
        column = torch.ops.mkldnn._convolution_pointwise(
            column, self.packed_for(column.shape), self.bias, *POINTWISE, "none", [], ""
        )
        return column.permute(0, 2, 3, 1).reshape(*rows.shape[:-1], -1)

    def _pack(self, shape: torch.Size) -> Tensor:
        kernels = self.weight.detach()[:, :, None, None].to(memory_format=torch.channels_last)
        return torch.ops.mkldnn._reorder_convolution_weight(kernels, *POINTWISE, list(shape))


def narrow(
    network: nn.Module, device: torch.device, precision: torch.dtype, sample: Tensor | None = None
) -> None:
    """In place. Autocast would convert the linear layers' weights again for every batch.

    With a `sample` of the network's input, int8 is rounded with less error.
    """
    divisors = {}
    if precision == torch.int8 and sample is not None:
        divisors = find_divisors(network, sample)
    for path, layer in list(network.named_modules()):
        if type(layer) is nn.Linear and precision == torch.int8:
            network.set_submodule(path, Int8Linear(layer, divisors.get(layer)))
        elif type(layer) is nn.Linear:
            for name, weight in layer.named_parameters():  # New ones, as some are shared.
                setattr(layer, name, nn.Parameter(weight.to(precision), requires_grad=False))
    if device.type == "cpu" and precision != torch.float32 and has_bfloat16(device):
        attend_by_products(network)


def speed_up(network: nn.Module, device: torch.device, precision: torch.dtype) -> None:
    """In place. The network can no longer be trained, and yields only its pooled output."""
    narrow(network, device, precision)
    if type(network).__name__ == "Dinov2Model":
        # Only the class token is read, so the last layer's MLP can skip the others.
        last = network.get_submodule("encoder.layer")[-1]  # type: ignore[index]
        last.norm2.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])
    can_pack = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
    if precision == torch.bfloat16:
        can_pack = can_pack and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    if device.type == "cpu" and can_pack and hasattr(torch.ops.mkldnn, "_convolution_pointwise"):
        for name, layer in list(network.named_modules()):
            if type(layer) is nn.Linear:
                network.set_submodule(name, PackedLinear(layer))
