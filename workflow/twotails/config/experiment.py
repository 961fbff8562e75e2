"""A whole config: a list of experiments."""

from collections import Counter
from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from twotails.config.base import Settings
from twotails.config.data import Data, Stratify
from twotails.config.model import Model
from twotails.config.scores import Figures, Verdicts, Vog
from twotails.config.training import RECIPES, Augmented, Checkpoints, Phase, Retrain

Device = Literal["auto", "cpu", "cuda", "mps"]

SELF_CHECK_SHARE = 0.05


class Experiment(Settings):
    name: str = Field("audit", pattern=r"^\w[\w.-]*$")
    """Its folder under `results_dir`: letters, digits, `_`, `.` and `-`."""
    seeds: list[NonNegativeInt] = Field([0, 1], min_length=1)
    """The training seeds, or how many to use."""
    self_check: bool = False
    """Also audit a copy with flipped labels, and report the share of them that is found."""
    data: Data = Data()
    stratify: Stratify = Stratify()
    model: Model = Model()
    split_a: Phase = Phase()
    split_b: Phase = Phase()
    augmented: Augmented = Augmented()
    checkpoints: Checkpoints = Checkpoints()
    vog: Vog = Vog()
    verdicts: Verdicts = Verdicts()
    retrain: Retrain = Retrain()
    figures: Figures = Figures()

    @model_validator(mode="before")
    @classmethod
    def _follow_the_models_recipe(cls, given: Any) -> Any:
        try:
            model = Model.model_validate(given.get("model", {}))
        except (AttributeError, ValidationError):
            return given  # Validation proper says what is wrong, and where.
        recipe = RECIPES.get("head" if model.embeds else model.name, {})
        own = {key: given.get(key, {}) for key in recipe}
        return given | {key: recipe[key] | own[key] for key in own if isinstance(own[key], dict)}

    @property
    def retrains(self) -> bool:
        return self.model.embeds if self.retrain.enabled is None else self.retrain.enabled

    def self_check_copy(self) -> Self:
        changes = {
            "name": f"{self.name}-self-check",
            "self_check": False,
            "stratify": Stratify(
                kind="flips", flip_share=SELF_CHECK_SHARE, seed=self.stratify.seed
            ),
            "augmented": Augmented(),
            "retrain": Retrain(enabled=False),
        }
        return self.model_copy(update=changes)

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_seeds(cls, given: Any) -> Any:
        return list(range(int(given))) if str(given).isdecimal() else given


class StageSettings(Experiment):
    """What one stage is told: its slice of an experiment, and why else it might run again."""

    device: Device = "auto"
    revision: int = 0
    data_stamp: str = ""
    model_stamp: str = ""


class Config(Settings):
    results_dir: str = Field("results", pattern=r"^[^{}]+$")
    """Where the experiments' folders go."""
    device: Device = "auto"
    """`auto` takes CUDA, else MPS, else the CPU."""
    threads: PositiveInt | None = None
    """Threads of each training or scoring job. Unset: half the cores, up to 8."""
    cache_dir: str | None = None
    """Where embeddings are kept between runs. Unset: `$TWOTAILS_CACHE`, else the user's cache."""
    experiments: list[Experiment] = Field(min_length=1)

    @property
    def experiments_and_self_checks(self) -> list[Experiment]:
        return self.experiments + [
            each.self_check_copy() for each in self.experiments if each.self_check
        ]

    @model_validator(mode="after")
    def _check_experiments(self) -> Self:
        _refuse_repeats(
            "experiment names", [each.name for each in self.experiments_and_self_checks]
        )
        for each in self.experiments:
            _refuse_repeats(f"seeds of {each.name!r}", each.seeds)
            _refuse_repeats(f"policies of {each.name!r}", each.augmented.policies)
            if not (each.data.path or each.data.name):
                raise ValueError(f"experiment {each.name!r} needs `data.path` or `data.name`")
            if each.stratify.kind == "cscore_noise" and not each.data.cscore_column:
                raise ValueError(f"`cscore_noise` in {each.name!r} needs `data.cscore_column`")
        return self


def _refuse_repeats(what: str, values: list[Any]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"the {what} must differ, but {value!r} is there {count} times")
