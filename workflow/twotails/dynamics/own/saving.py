"""A recorder's state as named tensors. What is not an array is JSON, in a tensor of bytes."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from os import PathLike

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from twotails.dynamics.own.recording import Recording
from twotails.errors import UserError

HEADER, VERSION = "twotails_recorder", 1


@dataclass(frozen=True)
class Saved:
    codes: np.ndarray
    classes: list[Hashable]
    first_rows: np.ndarray | None
    recording: Recording
    split: int
    epoch: int
    are_classes_open: bool


def storable(classes: list[Hashable]) -> list[Hashable]:
    """A class that JSON cannot hold is saved by its spelling."""
    return [name if type(name) in (str, int, float, bool) else str(name) for name in classes]


def pack(saved: Saved) -> dict[str, Tensor]:
    header = {name: getattr(saved, name) for name in ("split", "epoch", "are_classes_open")}
    header |= {"version": VERSION, "classes": storable(saved.classes)}
    arrays = {HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8), "codes": saved.codes}
    if saved.first_rows is not None:
        arrays["first_rows"] = saved.first_rows
    return {name: torch.tensor(array) for name, array in (arrays | saved.recording.arrays).items()}


def unpack(state: Mapping[str, Tensor]) -> Saved:
    if not isinstance(state, Mapping) or HEADER not in state:
        raise UserError("that is not a recorder's state. Give what `save` or `state_dict` made.")
    arrays = {name: tensor.cpu().numpy().copy() for name, tensor in state.items()}
    header = json.loads(arrays.pop(HEADER).tobytes())
    if header.pop("version") > VERSION:
        raise UserError("that recording was made by a newer twotails. Upgrade to read it.")
    codes, first_rows = arrays.pop("codes"), arrays.pop("first_rows", None)
    return Saved(codes, first_rows=first_rows, recording=Recording(len(codes), arrays), **header)


def read_file(path: str | PathLike) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load_file(path)
    except (OSError, safetensors.SafetensorError) as error:
        raise UserError(
            f"{path} cannot be read as a recording ({error}). Give a file that `save` wrote."
        ) from None
