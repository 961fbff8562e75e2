"""The user's own model, named as `module:function` or `path/to/file.py:function`."""

import importlib
import runpy
from collections.abc import Callable

import torch
from torch import nn

from twotails.config.model import Model
from twotails.errors import UserError


def find_builder(settings: Model) -> Callable[..., object]:
    module, _, function = settings.name.rpartition(":")
    try:
        file = settings.source_file
        names = runpy.run_path(str(file)) if file else vars(importlib.import_module(module))
        if function not in names:
            raise NameError(f"{module} defines no {function!r}")
    except Exception as error:
        raise UserError(
            f"the model {settings.name!r} cannot be used ({type(error).__name__}: {error})."
        ) from None
    return names[function]


def custom_model(settings: Model, shape: tuple[int, ...], classes: int) -> nn.Module:
    """Calls `function(input_shape, class_count)`, and checks that the result gives logits."""
    build, function = find_builder(settings), settings.name.rpartition(":")[2]
    try:
        model = build(shape, classes)
        if not isinstance(model, nn.Module):
            raise TypeError(f"it returned {type(model).__name__}")
        with torch.no_grad():
            logits = model.eval()(torch.zeros(2, *shape))
        if tuple(logits.shape) != (2, classes):
            raise ValueError(f"2 inputs gave the shape {tuple(logits.shape)}")
    except Exception as error:
        raise UserError(
            f"the model {settings.name!r} cannot be used ({type(error).__name__}: {error}). It is "
            f"called as {function}({shape}, {classes}) and must return a torch module that maps a "
            f"batch of such inputs to {classes} logits each."
        ) from None
    return model
