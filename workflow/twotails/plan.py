"""What the Snakefile decides: which jobs an experiment has, and which settings each depends on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twotails.config.experiment import Config, Experiment
from twotails.paths import AUGMENTED, RETRAIN, SPLIT_A, Paths
from twotails.stage_keys import STAGES, slice_settings
from twotails.stamps import stamp_data, stamp_model

HALVES = (0, 1)
TABLES = ("detection", "verdict_counts", "accuracy", "separation", "proof", "confusions")


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.experiments = {each.name: each for each in config.experiments_and_self_checks}
        self.paths = self.paths_of("{experiment}")
        self._stamps = {
            name: {
                "data_stamp": stamp_data(each.data, self.paths_of(name)),
                "model_stamp": stamp_model(each.model),
            }
            for name, each in self.experiments.items()
        }

    def paths_of(self, experiment: str) -> Paths:
        return Paths(str(Path(self.config.results_dir).expanduser() / experiment))

    def settings(self, wildcards: Any) -> str:
        """One stage's slice of the settings, as JSON whose key order is fixed."""
        everything: dict[str, Any] = self._experiment(wildcards).model_dump(mode="json") | {
            "device": self.config.device,
            **self._stamps[wildcards.experiment],
        }
        chosen = slice_settings(everything, STAGES[wildcards.stage])
        return json.dumps(chosen, sort_keys=True, indent=2)

    def all_settings(self, wildcards: Any) -> str:
        alone = self.config.model_copy(update={"experiments": [self._experiment(wildcards)]})
        return json.dumps(
            alone.model_dump(mode="json", exclude={"threads", "cache_dir"}), sort_keys=True
        )

    def policy_settings(self, wildcards: Any) -> list[str]:
        """Only a rolling run depends on the settings of VoG."""
        stage = "train_rolling" if wildcards.policy == "rolling" else "train_augmented"
        return [self._paths(wildcards).settings(stage)]

    def embeddings(self, name: str) -> Callable[[Any], list[str]]:
        """An input function for `features` or `test_features`, where the model takes them."""
        return lambda wildcards: (
            [getattr(self._paths(wildcards), name)] * self._experiment(wildcards).model.embeds
        )

    def self_check_counts(self, wildcards: Any) -> list[str]:
        experiment = self._experiment(wildcards)
        copy = self.paths_of(experiment.self_check_copy().name)
        return [copy.table("verdict_counts")] * experiment.self_check

    def split_tables(self, split: str, name: str) -> Callable[[Any], list[str]]:
        """An input function for one table of every seed and half of a split."""
        return lambda wildcards: [
            self._paths(wildcards).run_table(run, name)
            for run in self._split_runs(split, wildcards)
        ]

    def test_predictions(self, wildcards: Any) -> list[str]:
        runs = self._augmented_runs(wildcards)
        return [self._paths(wildcards).run_table(run, "test_predictions") for run in runs]

    def retrained(self, wildcards: Any) -> list[str]:
        experiment = self._experiment(wildcards)
        runs = [RETRAIN.format(seed=seed) for seed in range(experiment.retrain.seeds)]
        tables = [self._paths(wildcards).run_table(run, "retrained") for run in runs]
        return tables if experiment.retrains else []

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
