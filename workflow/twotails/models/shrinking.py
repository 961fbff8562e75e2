"""Go on with smaller batches when the GPU runs out of memory."""

from collections.abc import Callable

import torch
from torch import Tensor

from twotails.errors import UserError
from twotails.progress import log


def is_out_of_memory(error: Exception) -> bool:
    """MPS raises a plain RuntimeError."""
    return isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)


class Shrinking:
    """Wraps a function that treats each row alone, so that cutting a batch changes no result."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self.function = function
        self.most_rows: int | None = None

    def __call__(self, *batch: Tensor) -> Tensor:
        while True:
            size = min(len(batch[0]), self.most_rows or len(batch[0]))
            try:
                if size == len(batch[0]):
                    return self.function(*batch)
                parts = zip(*(tensor.split(size) for tensor in batch), strict=True)
                return torch.cat([self.function(*part) for part in parts])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if size == 1:
                    raise UserError(
                        "the GPU runs out of memory on a single example. Free it, or choose a "
                        "smaller model or input size."
                    ) from None
            self.most_rows = size // 2
            log.info("the GPU is out of memory, so batches shrink to %d", self.most_rows)
