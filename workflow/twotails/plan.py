"""What the Snakefile decides: which jobs an experiment has, and which settings each depends on."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twotails.config.experiment import Config, Experiment
from twotails.paths import AUGMENTED, SPLIT_A, Paths
from twotails.stamps import stamp_data

HALVES = (0, 1)
TABLES = ("detection", "verdict_counts", "accuracy", "separation")


@dataclass(frozen=True)
class Stage:
    """A stage runs again when one of its `keys` changes, or its `revision` is raised.

    Snakemake does not see edits to the library: raise the revision when results change.
    """

    keys: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    revision: int = 1


_NETWORK = ("device", "model")
_AUGMENTED = (*_NETWORK, "checkpoints", "augmented")
_VOG = ("vog.label", "vog.window", "vog.batch_size")

STAGES = {
    "ingest": Stage(("data", "data_stamp")),
    "pack": Stage(("model.name", "model.image_size")),
    "stratify": Stage(("stratify",)),
    "train_split_a": Stage((*_NETWORK, "checkpoints", "split_a")),
    "finetune_split_b": Stage((*_NETWORK, "split_b")),
    "train_augmented": Stage(_AUGMENTED, without=("augmented.policies", "augmented.rolling")),
    "train_rolling": Stage((*_AUGMENTED, *_VOG, "vog.target"), without=("augmented.policies",)),
    "score_vog": Stage((*_NETWORK, *_VOG, "vog.shards")),
    "rank_vog": Stage(),
    "score_dynamics": Stage(),
    "find_neighbours": Stage(),
    "diagnose": Stage(("verdicts", "vog.target")),
    "evaluate": Stage(),
    "draw_figures": Stage(("figures",)),
    "render_tables": Stage(("name",)),
    "record_run": Stage(),
}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.experiments = {each.name: each for each in config.experiments}
        self.paths = self.paths_of("{experiment}")
        self._data_stamps = {each.name: stamp_data(each.data) for each in config.experiments}

    def paths_of(self, experiment: str) -> Paths:
        return Paths(str(Path(self.config.results_dir).expanduser() / experiment))

    def settings(self, wildcards: Any) -> str:
        """One stage's slice of the settings, as JSON whose key order is fixed."""
        stage = STAGES[wildcards.stage]
        everything: dict[str, Any] = self._experiment(wildcards).model_dump(mode="json") | {
            "device": self.config.device,
            "data_stamp": self._data_stamps[wildcards.experiment],
        }
        chosen: dict[str, Any] = {"revision": stage.revision}
        for key in stage.keys:
            group, _, member = key.partition(".")
            if member:
                chosen.setdefault(group, {})[member] = everything[group][member]
            else:
                chosen[group] = everything[group]
        for key in stage.without:
            group, _, member = key.partition(".")
            del chosen[group][member]
        return json.dumps(chosen, sort_keys=True, indent=2)

    def all_settings(self, wildcards: Any) -> str:
        alone = self.config.model_copy(update={"experiments": [self._experiment(wildcards)]})
        return json.dumps(alone.model_dump(mode="json", exclude={"threads"}), sort_keys=True)

    def policy_settings(self, wildcards: Any) -> list[str]:
        """Only a rolling run depends on the settings of VoG."""
        stage = "train_rolling" if wildcards.policy == "rolling" else "train_augmented"
        return [self._paths(wildcards).settings(stage)]

    def split_tables(self, split: str, name: str) -> Callable[[Any], list[str]]:
        """An input function for one table of every seed and half of a split."""
        return lambda wildcards: [
            self._paths(wildcards).run_table(run, name)
            for run in self._split_runs(split, wildcards)
        ]

    def test_predictions(self, wildcards: Any) -> list[str]:
        runs = self._augmented_runs(wildcards)
        return [self._paths(wildcards).run_table(run, "test_predictions") for run in runs]

    def raw_vog(self, wildcards: Any) -> list[str]:
        vog = self._experiment(wildcards).vog
        return [
            self._paths(wildcards).raw_vog(run, target, str(shard))
            for run in self._split_runs(SPLIT_A, wildcards) + self._augmented_runs(wildcards)
            for target in vog.targets
            for shard in range(vog.shards)
        ]

    def rolling_vog(self, wildcards: Any) -> list[str]:
        """What a rolling run scored while it trained, for `score_vog` to reuse."""
        is_rolling = wildcards.run.endswith("/rolling")
        return [self._paths(wildcards).run_table(wildcards.run, "rolling_vog")] * is_rolling

    def _experiment(self, wildcards: Any) -> Experiment:
        return self.experiments[wildcards.experiment]

    def _paths(self, wildcards: Any) -> Paths:
        return self.paths_of(wildcards.experiment)

    def _split_runs(self, split: str, wildcards: Any) -> list[str]:
        seeds = self._experiment(wildcards).seeds
        return [split.format(seed=seed, half=half) for seed in seeds for half in HALVES]

    def _augmented_runs(self, wildcards: Any) -> list[str]:
        experiment = self._experiment(wildcards)
        return [
            AUGMENTED.format(seed=seed, policy=policy)
            for seed in experiment.seeds
            for policy in experiment.augmented.policies
        ]
