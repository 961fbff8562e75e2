"""Make the batches of an existing loader say which rows they hold."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from torch.utils.data import DataLoader

from twotails.errors import UserError

ROWS_KEY = "twotails_rows"


def number_batches(loader: DataLoader, rows: Tensor) -> None:
    """Each batch gains `ROWS_KEY`, which holds `rows[index]` for each of its items."""
    dataset, collate = loader.dataset, loader.collate_fn
    if isinstance(collate, _Collate):  # A Trainer may hand out the same loader again.
        dataset, collate = vars(dataset)["items"], collate.collate
    # A loader refuses a new data set, since its sampler would be stale. This one is just as long.
    vars(loader).update(dataset=_Numbered(dataset), collate_fn=_Collate(collate, rows))


@dataclass
class _Numbered:
    items: Any

    def __len__(self) -> int:
        return len(self.items)

    def __getitems__(self, indices: list[int]) -> tuple[list[int], list]:
        if fetch := getattr(self.items, "__getitems__", None):
            return indices, fetch(indices)
        return indices, [self.items[index] for index in indices]


@dataclass
class _Collate:
    collate: Callable
    rows: Tensor

    def __call__(self, numbered: tuple[list[int], list]) -> Any:
        indices, items = numbered
        if not isinstance(batch := self.collate(items), MutableMapping):
            raise UserError("the data collator must return a dict, for the rows to travel in.")
        batch[ROWS_KEY] = self.rows[indices]
        return batch
