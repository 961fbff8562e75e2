"""Settings for reading data and planting noise in it."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from twotails.config.base import Settings
from twotails.config.names import DataName


class Data(Settings):
    path: str | None = None
    """An image folder, a table, or a folder of Parquet shards."""
    name: DataName | None = None
    """Instead of `path`: `digits`, `cifar10`, `cifar100`, `mnist`, `fashion_mnist`, `sst2`, or
    `cifar10+mnist` (four classes of each under shared labels)."""
    test: str | None = None
    """A test set, laid out like the data. It is never trained on and gets no verdicts."""
    test_share: float = Field(0.0, ge=0, lt=1)
    """Where there is no test set, hold out this share of the data as one."""
    label_column: str | None = None
    """The labels to audit. Like the next four, it is detected where that is unambiguous."""
    image_column: str | None = None
    """Images, or their paths relative to the table."""
    text_column: str | None = None
    """Text."""
    features_column: str | None = None
    """Ready-made embeddings."""
    id_column: str | None = None
    """Unique ids."""
    group_column: str | None = None
    """Rows that share a value here (one patient, one video) stay in one half and one fold."""
    truth_column: str | None = None
    """The right labels, where known. They only measure the verdicts."""
    cscore_column: str | None = None
    """Consistency scores, for CScore-Noise. `cifar10` has the published ones as `cscore`."""
    subgroup_column: str | None = None
    """The known subgroups of each class. They reach no score."""
    subgroup_sizes: list[PositiveInt] = []
    """Make a long tail: each class's subgroups keep this many examples, in a seeded order."""
    classes: list[str] = []
    """Read only the examples with these labels."""
    missing_labels: list[str] = []
    """Spellings that mean "no label", such as `NA`. All others are read literally."""
    minus_one_is_class: bool = False
    """Read the label -1 as a class even where it seems to mean unlabelled."""
    encoding: str | None = None
    """The encoding of a CSV, TSV or JSON Lines file, such as `cp1250`, if it is misdetected."""
    first: PositiveInt | None = None
    """Read only the first so many examples."""
    limit: PositiveInt | None = None
    """Read only a seeded sample of so many examples."""
    seed: NonNegativeInt = 0
    """Seeds `limit`, `test_share` and `subgroup_sizes`."""

    @property
    def downloads(self) -> list[str]:
        """The published data sets that `name` stands for."""
        if self.name == "cifar10" and self.cscore_column:
            return ["cifar10-cscores"]
        return self.name.split("+") if self.name and self.name != "digits" else []

    @field_validator("missing_labels", mode="before")
    @classmethod
    def _allow_just_one(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.path and self.name:
            raise ValueError("give `path` or `name`, not both")
        if self.subgroup_sizes and not self.subgroup_column:
            raise ValueError("`subgroup_sizes` needs `subgroup_column`")
        if self.test and self.test_share:
            raise ValueError("give `test` or `test_share`, not both")
        if sum(map(bool, (self.image_column, self.text_column, self.features_column))) > 1:
            raise ValueError("give one of `image_column`, `text_column` and `features_column`")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown `encoding` {self.encoding!r}; try `cp1252`") from None
        return self


class Stratify(Settings):
    kind: Literal["none", "flips", "frequency_noise", "cscore_noise"] = "none"
    """The noise to plant. An audit plants none."""
    flip_share: float = Field(0.1, gt=0, lt=1)
    """For `flips`: the share of labels that become another class."""
    noisy_share: float = Field(0.2, ge=0, lt=1)
    """For the two long-tail kinds: the share whose labels are shuffled."""
    atypical_share: float = Field(0.2, ge=0, lt=1)
    """For the two long-tail kinds: the share that is atypical."""
    seed: NonNegativeInt = 0
    """Seeds the noise, the halves and the folds."""

    @model_validator(mode="after")
    def _leave_room_for_typical(self) -> Self:
        if self.noisy_share + self.atypical_share >= 1:
            raise ValueError("`noisy_share` and `atypical_share` must add up to less than 1")
        return self
