"""How much disk an experiment's checkpoints will take."""

import shutil
from math import ceil
from pathlib import Path

from twotails.config.experiment import Experiment
from twotails.errors import UserError
from twotails.training.state import STATES_KEPT

# A state holds the weights and up to two of the optimiser's slots, and one more is being written.
WEIGHTS_IN_STATES = 3 * (STATES_KEPT + 1)


def checkpoint_count(experiment: Experiment) -> int:
    """At most: a split that is fitted early keeps fewer."""
    every, augmented = experiment.checkpoints.every, experiment.augmented
    per_seed = 2 * ceil(experiment.split_a.epochs / every) * experiment.second_split
    per_seed += len(augmented.policies) * ceil(augmented.epochs / every)
    return len(experiment.seeds) * per_seed


def require_room(experiment: Experiment, weight_bytes: int, folder: Path) -> str:
    """Say what the checkpoints under `folder` will take, and refuse if that does not fit."""
    count = checkpoint_count(experiment)
    stored = sum(file.stat().st_size for file in folder.rglob("epoch-*.safetensors"))
    needed = (count + WEIGHTS_IN_STATES) * weight_bytes - stored
    free = shutil.disk_usage(folder).free
    forecast = f"{count:,} checkpoints will take up to {_size(count * weight_bytes)}"
    if needed > free:
        raise UserError(
            f"{forecast}. That and the training state need {_size(needed)} more in {folder}, where "
            f"{_size(free)} is free. Make room, or raise `checkpoints.every`."
        )
    return f"Disk: {forecast}, and {_size(free)} is free."


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
