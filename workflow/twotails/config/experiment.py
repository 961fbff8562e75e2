"""A whole config: a list of experiments."""

from collections import Counter
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from twotails.config.base import Settings
from twotails.config.data import Data, Stratify
from twotails.config.scores import Figures, Verdicts, Vog
from twotails.config.training import Augmented, Checkpoints, Model, Phase

Device = Literal["auto", "cpu", "cuda", "mps"]


class Experiment(Settings):
    name: str = Field("audit", pattern=r"^\w[\w.-]*$")
    """Its folder under `results_dir`: letters, digits, `_`, `.` and `-`."""
    seeds: list[NonNegativeInt] = Field([0, 1], min_length=1)
    """The training seeds, or how many to use."""
    data: Data = Data()
    stratify: Stratify = Stratify()
    model: Model = Model()
    split_a: Phase = Phase()
    split_b: Phase = Phase()
    augmented: Augmented = Augmented()
    checkpoints: Checkpoints = Checkpoints()
    vog: Vog = Vog()
    verdicts: Verdicts = Verdicts()
    figures: Figures = Figures()

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_seeds(cls, given: Any) -> Any:
        return list(range(int(given))) if str(given).isdecimal() else given


class StageSettings(Experiment):
    """What one stage is told: its slice of an experiment, and why else it might run again."""

    device: Device = "auto"
    revision: int = 0
    data_stamp: str = ""


class Config(Settings):
    results_dir: str = Field("results", pattern=r"^[^{}]+$")
    """Where the experiments' folders go."""
    device: Device = "auto"
    """`auto` takes CUDA, else MPS, else the CPU."""
    threads: PositiveInt | None = None
    """Threads of each training or scoring job. Unset: half the cores, up to 8."""
    experiments: list[Experiment] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_experiments(self) -> Self:
        _refuse_repeats("experiment names", [each.name for each in self.experiments])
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
