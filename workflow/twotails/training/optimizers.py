"""SGD and AdamW through torch's fused functions.

The classes of `torch.optim` import the compiler, which adds seconds to each of a run's many jobs.
"""

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from twotails.config.training import Training


class Optimizer:
    def __init__(self, model: nn.Module, settings: Training) -> None:
        self.settings = settings
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.slots = {"momentum": [torch.zeros_like(weight) for weight in self.weights]}
        if settings.optimizer == "adamw":
            self.slots["squares"] = [torch.zeros_like(weight) for weight in self.weights]
            self.slots["steps"] = [weight.new_zeros(()) for weight in self.weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients, and clear them."""
        used = [index for index, weight in enumerate(self.weights) if weight.grad is not None]
        weights: list[Tensor] = [self.weights[index] for index in used]
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        slots = {name: [slot[index] for index in used] for name, slot in self.slots.items()}
        if self.settings.optimizer == "adamw":
            self._adamw(weights, gradients, slots, rate)
        else:
            self._sgd(weights, gradients, slots, rate)
        for weight in weights:
            weight.grad = None

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}.{index}": tensor
            for name, slot in self.slots.items()
            for index, tensor in enumerate(slot)
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        # In place: a fused step walks raw memory, so each slot must keep its weight's layout.
        for name, tensor in self.state().items():
            tensor.copy_(state[name])

    def _sgd(
        self, weights: list[Tensor], gradients: list[Tensor], slots: dict, rate: float
    ) -> None:
        momentum = self.settings.momentum
        sgd(
            weights,
            gradients,
            slots["momentum"] if momentum else [None] * len(weights),
            fused=True,
            lr=rate,
            momentum=momentum,
            nesterov=self.settings.nesterov and momentum > 0,
            weight_decay=self.settings.weight_decay,
            dampening=0,
            maximize=False,
        )

    def _adamw(
        self, weights: list[Tensor], gradients: list[Tensor], slots: dict, rate: float
    ) -> None:
        adamw(
            weights,
            gradients,
            slots["momentum"],
            slots["squares"],
            [],
            slots["steps"],
            fused=True,
            lr=rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=self.settings.weight_decay,
            amsgrad=False,
            maximize=False,
        )
