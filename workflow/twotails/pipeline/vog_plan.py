"""Which runs one job of `score_vog` scores."""

from typing import Any

from twotails.config.experiment import Experiment
from twotails.pipeline.plan import Plan
from twotails.store.paths import AUGMENTED, SPLIT_A

QUICK_MODELS = ("small_cnn", "mlp")


class VogPlan:
    """A quick model's runs of one seed share a job, which costs less than starting one for each.

    A rule has one list of outputs, so that needs all experiments to have the same runs.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        experiments = plan.experiments.values()
        shapes = {_runs_of_a_seed(each) for each in experiments}
        are_quick = all(
            each.model.embeds or each.model.name in QUICK_MODELS for each in experiments
        )
        is_shared = are_quick and len(shapes) == 1
        self.runs = shapes.pop() if is_shared else ("{run}",)
        self.log = plan.paths.log(
            f"score_vog/{'seed-{seed}' if is_shared else '{run}'}/{{target}}-{{shard}}"
        )
        self.outputs = [plan.paths.raw_vog(run, "{target}", "{shard}") for run in self.runs]

    def inputs(self, wildcards: Any) -> dict[str, Any]:
        paths = self.plan.paths_of(wildcards.experiment)
        runs = [run.format(**wildcards) for run in self.runs]
        return paths.named("packed", "packed_array", "assignments") | {
            "checkpoints": [paths.run_table(run, "checkpoints") for run in runs],
            "weights": list(map(paths.weights, runs)),
            # What a rolling run scored while it trained, to be reused.
            "rolling_vog": [
                paths.run_table(r, "rolling_vog") for r in runs if r.endswith("/rolling")
            ],
        }


def _runs_of_a_seed(experiment: Experiment) -> tuple[str, ...]:
    halves = [SPLIT_A.format(seed="{seed}", half=half) for half in (0, 1)] * experiment.second_split
    policies = sorted(experiment.augmented.policies)
    return (*halves, *(AUGMENTED.format(seed="{seed}", policy=policy) for policy in policies))
