"""What the Snakefile decides for a study: its settings, and the files that its claims rest on."""

from typing import Any

from twotails.pipeline.plan import Plan, split_runs
from twotails.pipeline.stage_keys import STUDY_STAGES, slice_settings
from twotails.store.paths import SPLIT_A, SPLIT_B


class StudyPlan:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.paths = plan.paths_of("{study}")
        name = plan.config.study.name
        self.targets = [plan.paths_of(name).report, plan.paths_of(name).summary] if name else []

    def settings(self, stage: str, wildcards: Any) -> str:
        config = self.plan.config
        everything = {
            "study": config.study.model_dump(mode="json"),
            "experiments": [each.model_dump(mode="json") for each in config.experiments],
            "scale": config.scale,
            "is_made_up": config.makes_up_data and bool(config.experiments),
        }
        return slice_settings(everything, STUDY_STAGES[stage])

    def settings_file(self, stage: str, wildcards: Any) -> str:
        return self.plan.paths_of(wildcards.study).settings(stage)

    def simulation(self, wildcards: Any) -> list[str]:
        return [self.plan.paths_of(wildcards.study).simulation] * (wildcards.study == "linear")

    def fitted_networks(self, wildcards: Any) -> dict[str, list[str]]:
        paths = self.plan.paths_of(wildcards.experiment)
        runs = split_runs(SPLIT_A, self.plan.experiments[wildcards.experiment])
        manifests = [paths.run_table(run, "checkpoints") for run in runs]
        return {"checkpoints": manifests, "weights": list(map(paths.weights, runs))}

    def evidence(self, wildcards: Any) -> list[str]:
        files = []
        for experiment in self.plan.config.repeated_experiments:
            paths = self.plan.paths_of(experiment.name)
            files += [paths.examples, paths.inputs, paths.test_examples, paths.assignments]
            files += [paths.truth, paths.vog, *[paths.scores] * experiment.second_split]
            files += [
                paths.run_table(run, "dynamics")
                for split in (SPLIT_A, SPLIT_B)
                for run in split_runs(split, experiment)
            ]
            if wildcards.study == "spurious" and experiment.second_split:
                files.append(paths.of("accuracy_by_border"))
            files += [paths.table("detection")] * experiment.second_split
            files += [
                file for file in self.plan.targets(experiment.name) if file.endswith(".parquet")
            ]
        return files
