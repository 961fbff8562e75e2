"""What the Snakefile decides: which jobs an experiment has, and which settings each depends on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twotails.config.experiment import Config, Experiment
from twotails.pipeline.stage_keys import STAGES, slice_settings
from twotails.pipeline.stamps import stamp_data, stamp_model
from twotails.store.paths import (
    AUGMENTED,
    RETRAIN,
    SPLIT_A,
    SUBSETS,
    Paths,
    removal_runs,
    runs_of_seed,
)

TABLES = ("detection", "verdict_counts", "accuracy", "separation", "proof", "confusions")


def split_runs(split: str, experiment: Experiment) -> list[str]:
    seeds = experiment.seeds * experiment.second_split
    return [run for seed in seeds for run in runs_of_seed(split, seed)]


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.experiments = {each.name: each for each in config.experiments_and_self_checks}
        self.paths = self.paths_of("{experiment}")
        self._stamps: dict[str, dict[str, str]] = {}

    def stamp_sources(self) -> None:
        """Look over the users' files. A job on a node has no need to: its settings are stored."""
        for name, each in self.experiments.items():
            self._stamps[name] = {
                "data_stamp": stamp_data(each.data, self.paths_of(name), self.config.data_dir),
                "model_stamp": stamp_model(each.model),
            }

    def targets(self, name: str) -> list[str]:
        """The files that people read of one experiment."""
        paths, experiment = self.paths_of(name), self.experiments[name]
        wanted = [paths.description, paths.disk, paths.table("accuracy"), paths.table("separation")]
        wanted += [
            paths.summary,
            paths.figures,
            paths.record,
            paths.report,
        ] * experiment.second_split
        removals = removal_runs(experiment.retrain.removal_counts, experiment.retrain.seeds)
        wanted += [paths.run_table(run, "retrained") for run in removals]
        return wanted + [paths.cscores] * experiment.estimates_cscores

    def paths_of(self, experiment: str) -> Paths:
        return Paths(str(Path(self.config.results_dir).expanduser() / experiment))

    def settings(self, wildcards: Any) -> str:
        experiment = self._experiment(wildcards)
        everything = experiment.model_dump(mode="json") | self._stamps[experiment.name]
        everything |= self.config.model_dump(include={"device", "embed_shards"})
        everything["data_dir"] = self._data_dir(experiment)
        return slice_settings(everything, STAGES[wildcards.stage])

    def all_settings(self, wildcards: Any) -> str:
        alone = self.config.model_copy(update={"experiments": [self._experiment(wildcards)]})
        unrelated = {"threads", "cache_dir", "study", "slurm", "embed_shards"}
        return json.dumps(alone.model_dump(mode="json", exclude=unrelated), sort_keys=True)

    def policy_settings(self, wildcards: Any) -> list[str]:
        """Only a rolling run depends on the settings of VoG."""
        stage = "train_rolling" if wildcards.policy == "rolling" else "train_augmented"
        return [self._paths(wildcards).settings(stage)]

    def downloaded(self, wildcards: Any) -> list[str]:
        is_needed = bool(self._experiment(wildcards).data.downloads) and not self.config.data_dir
        return [self._paths(wildcards).data_at_hand] * is_needed

    def model_at_hand(self, wildcards: Any) -> list[str]:
        model = self._experiment(wildcards).model
        return [self._paths(wildcards).model_at_hand] * (model.embeds or model.name == "finetune")

    def feature_shards(self, name: str) -> Callable[[Any], list[str]]:
        """An input function. With one shard, `embed` does the work itself."""
        shards = range(self.config.embed_shards if self.config.embed_shards > 1 else 0)
        return lambda wildcards: [self._paths(wildcards).feature_shard(name, n) for n in shards]

    def other_folders(self, wildcards: Any) -> list[str]:
        others = self.experiments.keys() - {wildcards.experiment}
        return [self.paths_of(name).folder for name in sorted(others)]

    def subset_hits(self, wildcards: Any) -> list[str]:
        rounds = range(self._experiment(wildcards).cscores.rounds)
        runs = [SUBSETS.format(round=number) for number in rounds]
        return [self._paths(wildcards).run_table(run, "subset_hits") for run in runs]

    def cscores_to_plant_by(self, wildcards: Any) -> list[str]:
        return [self._paths(wildcards).cscores] * self._experiment(wildcards).lacks_cscores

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

    def _data_dir(self, experiment: Experiment) -> str | None:
        if not experiment.data.downloads:
            return None
        if self.config.makes_up_data:
            return self.paths_of(experiment.name).stand_ins
        return str(Path(self.config.data_dir or self.config.cache_folder / "data").expanduser())

    def _experiment(self, wildcards: Any) -> Experiment:
        return self.experiments[wildcards.experiment]

    def _paths(self, wildcards: Any) -> Paths:
        return self.paths_of(wildcards.experiment)

    def _split_runs(self, split: str, wildcards: Any) -> list[str]:
        return split_runs(split, self._experiment(wildcards))

    def _augmented_runs(self, wildcards: Any) -> list[str]:
        experiment = self._experiment(wildcards)
        return [
            AUGMENTED.format(seed=seed, policy=policy)
            for seed in experiment.seeds
            for policy in experiment.augmented.policies
        ]
