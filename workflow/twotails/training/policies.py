"""Which rows are augmented in which epoch: none, standard or rolling."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from twotails.config.scores import Vog
from twotails.config.training import Augmented, Policy, Rolling
from twotails.dynamics.ranks import z_score_by_class
from twotails.dynamics.vog import GradientSpread, update_vog
from twotails.errors import UserError
from twotails.models.rows import Rows
from twotails.store.tables.runs import RAW_VOG
from twotails.training.augmentation import Moves
from twotails.training.run import Run


class NoAugmentation:
    """The policy `none`, and the base of the others."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def mask(self, epoch: int) -> np.ndarray:
        return np.zeros(len(self.rows), dtype=bool)

    def transform(
        self, mask: np.ndarray, rng: np.random.Generator
    ) -> Callable[[Tensor, slice], Tensor]:
        return lambda batch, span: batch

    def after_epoch(self, model: nn.Module, epoch: int) -> None:
        pass

    def state(self) -> dict[str, Tensor]:
        return {}

    def restore(self, state: dict[str, Tensor]) -> None:
        pass


class StandardAugmentation(NoAugmentation):
    def __init__(self, rows: Rows, settings: Augmented) -> None:
        super().__init__(rows)
        self.settings = settings

    def mask(self, epoch: int) -> np.ndarray:
        return np.ones(len(self.rows), dtype=bool)

    def transform(
        self, mask: np.ndarray, rng: np.random.Generator
    ) -> Callable[[Tensor, slice], Tensor]:
        padding, flip = self.settings.crop_padding, self.settings.flip
        return Moves.draw(mask, rng, self.rows.device, padding=padding, flip=flip).apply


def rolling_percent(epoch: int, settings: Rolling) -> float:
    """X of section 2.2: with the paper's settings 100 up to epoch 4, then 98, 96 and on to 20."""
    steps_taken = max(epoch - settings.warmup_epochs - 1, 0)
    return max(100 - settings.step_percent * steps_taken, settings.floor_percent)


class RollingAugmentation(StandardAugmentation):
    """Augments the top X% by VoG, which it scores after every epoch."""

    def __init__(self, rows: Rows, settings: Augmented, vog: Vog, run: Run) -> None:
        super().__init__(rows, settings)
        self.vog = vog
        self.run = run
        self.spread = GradientSpread(vog.window)

    def mask(self, epoch: int) -> np.ndarray:
        count = round(len(self.rows) * rolling_percent(epoch, self.settings.rolling) / 100)
        if count == len(self.rows):
            return super().mask(epoch)
        raw = self.run.piece(RAW_VOG, epoch - 1).read()["raw_vog"].to_numpy()
        highest_first = np.argsort(-z_score_by_class(raw, self.rows.labels), kind="stable")
        mask = np.zeros(len(self.rows), dtype=bool)
        mask[highest_first[:count]] = True
        return mask

    def after_epoch(self, model: nn.Module, epoch: int) -> None:
        raw = update_vog(self.spread, model, self.rows, self.vog)
        piece = {"epoch": np.full(len(raw), epoch), "row_id": self.rows.row_ids, "raw_vog": raw}
        self.run.piece(RAW_VOG, epoch).write(piece)

    def state(self) -> dict[str, Tensor]:
        return self.spread.state()

    def restore(self, state: dict[str, Tensor]) -> None:
        self.spread.restore({name: tensor.to(self.rows.device) for name, tensor in state.items()})


def build_policy(
    name: Policy, rows: Rows, settings: Augmented, vog: Vog, run: Run
) -> NoAugmentation:
    if name == "none":
        return NoAugmentation(rows)
    if rows.inputs.packed.kind != "pixels":
        raise UserError(f"the policy {name!r} crops and flips, so it needs a model of pixels.")
    if name == "standard":
        return StandardAugmentation(rows, settings)
    return RollingAugmentation(rows, settings, vog, run)
