"""Settings for scores, verdicts and figures. Only `vog` can retrain anything: a rolling run."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from twotails.config.base import Settings

Target = Literal["loss", "logit"]
Format = Literal["png", "pdf", "svg"]


class Vog(Settings):
    target: Target = "loss"
    """What to differentiate. It drives rolling augmentation and fills the verdicts' `vog`."""
    both_targets: bool = False
    """Also score the other target, to compare them."""
    label: Literal["given", "predicted"] = "given"
    """The label whose logit or loss is differentiated."""
    window: int | None = Field(None, ge=2)
    """Use the last so many checkpoints. Unset: all so far."""
    batch_size: PositiveInt | None = None
    """Changes speed and memory, not the scores. Unset: 128, or 1,024 on CUDA or embeddings."""
    shards: PositiveInt = 1
    """Jobs to cut each run's scoring into."""

    @property
    def targets(self) -> list[Target]:
        return ["loss", "logit"] if self.both_targets else [self.target]


class Verdicts(Settings):
    mislabeled_cut: float | None = Field(None, gt=0, lt=1)
    """`mislabeled` needs a `p_mislabeled` above this. Unset: the cut with the best expected F1,
    which is between 0.4 and 0.5."""
    late_rank: float = Field(0.85, gt=0, lt=1)
    """An example is learnt late when this share of the trusted ones is learnt before it."""
    rarity_cut: float = 1.35
    """`rare` needs a `rarity` above this, or above twice this if the example is easy."""


class SpotCheck(Settings):
    size: int = Field(200, ge=20, le=1000)
    """Examples to draw for a person to check. Four times as many halve the interval."""
    seed: NonNegativeInt = 0
    """Another seed draws another sample."""


class Figures(Settings):
    formats: list[Format] = Field(["png"], min_length=1)
    """Each figure is saved in each of these."""
    dpi: int = Field(150, ge=30, le=1200)
    """Dots per inch."""
    gallery_size: int = Field(24, ge=1, le=200)
    """Examples in each verdict's gallery."""
