"""Weights in memory, or as safetensors files, listed in a Parquet manifest."""

from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from twotails.errors import UserError
from twotails.store.files import atomic, hash_file
from twotails.store.tables.runs import CHECKPOINTS
from twotails.store.tables.table import Notes


def save_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    # Copies, because safetensors takes neither channels-last nor shared memory.
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic(path) as draft:
        draft.write_bytes(safetensors.torch.save(plain))


class Checkpoints:
    """A run's weights by epoch. `notes` name the run: its `run`, `seed` and `half`."""

    def __init__(self, weights: dict[int, dict[str, Tensor]], notes: Notes) -> None:
        self.weights, self.notes, self.epochs = weights, notes, sorted(weights)

    def load_into(self, model: nn.Module, epoch: int) -> None:
        model.load_state_dict(self.weights[epoch])


class Manifest(Checkpoints):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = CHECKPOINTS.read(path).set_index("epoch").sort_index()
        self.notes = CHECKPOINTS.notes(path)
        self.epochs = self.table.index.tolist()
        self._checked: set[int] = set()

    def load_into(self, model: nn.Module, epoch: int) -> None:
        file = self.path.parent / self.table.loc[epoch, "file"]
        if epoch not in self._checked:
            if not file.is_file() or hash_file(file) != self.table.loc[epoch, "sha256"]:
                raise UserError(f"{file} is missing or damaged. Delete {self.path} and run again.")
            self._checked.add(epoch)
        try:
            model.load_state_dict(safetensors.torch.load_file(file))
        except RuntimeError:
            raise UserError(f"{file} was not saved by the `model` in these settings.") from None


def weight_bytes_of(model: nn.Module) -> int:
    return sum(tensor.nbytes for tensor in model.state_dict().values())
