"""A network as it is scored: in eval mode, without weight gradients, and rearranged for speed."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from twotails.models.layers import flatten_layers


@contextmanager
def frozen(model: nn.Module) -> Iterator[nn.Module]:
    """Yields a module that computes the same function. `model` keeps its weights."""
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    model.eval().requires_grad_(False)
    has_batch_norm = any(isinstance(layer, nn.BatchNorm2d) for layer in model.modules())
    # A user's model may hold what cannot be copied, or reach into its own layers by number.
    is_ours = all(
        type(layer).__module__.startswith(("torch.", "twotails.")) for layer in model.modules()
    )
    try:
        yield _streamline(copy.deepcopy(model)) if has_batch_norm and is_ours else model
    finally:
        for parameter in trainable:
            parameter.requires_grad_(True)


def _streamline(module: nn.Module) -> nn.Module:
    if type(module) is not nn.Sequential:
        for name, child in module.named_children():
            setattr(module, name, _streamline(child))
        return module
    layers: list[nn.Module] = []
    for layer in flatten_layers(module):
        last = layers[-1] if layers else None
        if type(last) is nn.Conv2d and type(layer) is nn.BatchNorm2d and layer.track_running_stats:
            layers[-1] = fuse_conv_bn_eval(last, layer)
        elif type(last) is nn.ReLU and type(layer) in (nn.MaxPool2d, nn.Flatten):
            # They commute. The ReLU then sees a quarter as much, or its gradient's memory order.
            layers.insert(-1, layer)
        else:
            layers.append(_streamline(layer))
    return nn.Sequential(*layers)
