# Check the config, share out this machine, and give each stage its settings.

import re
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from twotails.config.experiment import Config
from twotails.config.loading import validate
from twotails.pipeline.demands import Demands
from twotails.errors import ERROR_MARK, UserError
from twotails.pipeline.frozen_config import freeze
from twotails.pipeline.launch import Launcher
from twotails.store.paths import AUGMENTED, REMOVAL, RETRAIN, SPLIT_A, SPLIT_B, SUBSETS
from twotails.pipeline.plan import TABLES, Plan
from twotails.pipeline.stage_keys import STAGES, STUDY_STAGES
from twotails.pipeline.study_plan import StudyPlan

try:
    plan = Plan(validate(Config, freeze(config, is_job=not workflow.is_main_process), "config"))
    if workflow.is_main_process:
        plan.stamp_sources()
except UserError as error:
    sys.exit(f"{ERROR_MARK}{error}")

paths = plan.paths
study = StudyPlan(plan)
launcher = Launcher(
    plan,
    uses_conda=DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method,
    is_cluster=lambda: workflow.non_local_exec or not workflow.is_main_process,
)
demands = Demands(launcher)
WORKFLOW = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
SCRIPTS = WORKFLOW / "scripts"
NOTHING = "(?!)"  # An empty constraint would match anything.
CONDA = str(WORKFLOW.parent / "envs" / "conda.yaml")

# `--cores 8` would start eight jobs on two cores, so jobs also share out the real ones.
for resource, amount in {"real_cores": launcher.cores, "gpu": max(launcher.cards, 1)}.items():
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, amount)


resource_scopes:
    real_cores="local",
    gpu="local",


wildcard_constraints:
    experiment="|".join(map(re.escape, plan.experiments)) or NOTHING,
    study=plan.config.study.name or NOTHING,
    stage="|".join(STAGES | STUDY_STAGES),
    run=r"(split_a|augmented)/seed-\d+/[\w-]+",
    seed=r"\d+",
    half="0|1",
    policy="none|standard|rolling",
    target="loss|logit",
    shard=r"\d+",
    round=r"\d+",
    removed=r"\d+",


rule write_settings:
    """A stage reads its settings from this file, never from a config that may since have changed."""
    output:
        settings=paths.settings("{stage}"),
    log:
        paths.log("write_settings/{stage}"),
    priority: 100
    localrule: True
    conda:
        CONDA
    params:
        settings=plan.settings,
    shell:
        "printf '%s\\n' {params.settings:q} >{output.settings:q} 2>{log:q}"
