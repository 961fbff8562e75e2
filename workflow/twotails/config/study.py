"""Settings for a study: several experiments, and the claims that they test."""

from typing import Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from twotails.config.base import Settings
from twotails.config.names import Scale, StudyName
from twotails.config.scores import Figures, Format


class Linear(Settings):
    repeats: int = Field(20, ge=2)
    """Simulations, each with data of its own."""
    seed: NonNegativeInt = 0
    """Of the first simulation. The others take the numbers after it."""
    dimensions: PositiveInt = 2000
    """d, the length of an input."""
    signal_dimensions: PositiveInt = 25
    """k, the coordinates on which a group has its signal."""
    signal: PositiveFloat = 2
    """μ, the mean of each of those coordinates."""
    noise: PositiveFloat = 1
    """The standard deviation of every coordinate."""
    complex_signal_share: float = Field(0.6, gt=0, le=1)
    """A complex group's signal, as a share of μ."""
    typical_size: PositiveInt = 30
    """Examples in a split from each class's typical group."""
    complex_size: PositiveInt = 20
    """The same for its complex group."""
    rare_groups: PositiveInt = 3
    """Groups of each class that have one example, in split A."""
    mislabeled_size: PositiveInt = 3
    """Further examples in a split from each typical group, with the other label."""
    learning_rate: PositiveFloat = 0.001
    """Of gradient descent, whose step is divided by the loss."""
    steps_a: PositiveInt = 100
    """T, the steps on split A."""
    steps_b: PositiveInt = 20_000
    """The steps on split B that stand for training without end."""


class StudyFigures(Figures):
    formats: list[Format] = Field(["png", "pdf"], min_length=1)
    """Each figure is saved in each of these."""


class Study(Settings):
    name: StudyName | None = None
    """The study whose claims the experiments test. Its results go to a folder of this name."""
    scales: dict[Scale, dict[str, Any]] = {}
    """For each scale, the settings of this section that differ."""
    linear: Linear = Linear()
    figures: StudyFigures = StudyFigures()
