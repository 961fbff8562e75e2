"""Variance of Gradients: equations 3 to 5 of A Tale of Two Long Tails."""

from collections import deque

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from twotails.config.scores import Vog
from twotails.models.devices import autocast
from twotails.models.rows import Rows


def input_gradients(model: nn.Module, inputs: Tensor, labels: Tensor, settings: Vog) -> Tensor:
    """Equation 3: S = dA_p/dx, summed over colour channels. Shape (examples, pixels).

    In eval mode no example affects another, so one backward pass gives every gradient. Features
    have no channels: each dimension is a pixel.
    """
    inputs = inputs.detach().requires_grad_()
    with autocast(inputs.device):
        logits = model(inputs).float()
    if settings.label == "predicted":
        labels = logits.argmax(dim=1)
    if settings.target == "logit":
        objective = logits.gather(1, labels[:, None]).sum()
    else:
        objective = cross_entropy(logits, labels, reduction="sum")
    (gradients,) = torch.autograd.grad(objective, inputs)
    return (gradients.sum(dim=1) if gradients.ndim == 4 else gradients).flatten(1)


class GradientSpread:
    """Equation 4 for each pixel, sqrt(1/K sum_t (S_t - mu)^2), one checkpoint at a time.

    Over all checkpoints it streams (Welford's method), so memory does not grow with K. Over a
    window it keeps that many gradients.
    """

    def __init__(self, window: int | None) -> None:
        self.window = window
        self.recent: deque[Tensor] = deque(maxlen=window)
        self.count = 0
        self.mean = self.squares = torch.zeros(())

    def add(self, gradients: Tensor) -> None:
        if self.window:
            self.recent.append(gradients)
            return
        self.count += 1
        deviation = gradients - self.mean
        self.mean = self.mean + deviation / self.count
        self.squares = self.squares + deviation * (gradients - self.mean)

    def per_pixel(self) -> Tensor:
        if self.window:
            return torch.stack(list(self.recent)).std(dim=0, correction=0)
        return (self.squares / self.count).clamp_(min=0).sqrt_()

    def state(self) -> dict[str, Tensor]:
        if self.window:
            return {"recent": torch.stack(list(self.recent))}
        return {"count": torch.tensor(self.count), "mean": self.mean, "squares": self.squares}

    def restore(self, state: dict[str, Tensor]) -> None:
        if self.window:
            self.recent.extend(state["recent"].unbind())
        else:
            self.count = int(state["count"])
            self.mean, self.squares = state["mean"], state["squares"]


def update_vog(spread: GradientSpread, model: nn.Module, rows: Rows, settings: Vog) -> np.ndarray:
    """Add the model as one more checkpoint, and return equation 5: the mean over pixels.

    Shape (rows,), before the z-score within classes. Higher is harder.
    """
    model.eval()
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    model.requires_grad_(False)
    gradients = [
        input_gradients(model, rows.inputs.normalise(batch.stored), batch.labels, settings)
        for batch in rows.batches(settings.batch_size)
    ]
    for parameter in trainable:
        parameter.requires_grad_(True)
    spread.add(torch.cat(gradients))
    return spread.per_pixel().mean(dim=1).cpu().numpy()
