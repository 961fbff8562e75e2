"""`twotails study`: write a preset into the output folder at one scale, and run it there."""

import argparse
import json

import yaml

from twotails.cli.options import with_assignments
from twotails.cli.workflow import print_summaries, run_workflow
from twotails.config.experiment import Config
from twotails.config.scales import at_scale
from twotails.errors import UserError
from twotails.store.paths import project_root


def run(arguments: argparse.Namespace) -> None:
    preset = project_root() / f"workflow/presets/{arguments.name}.yaml"
    scaled = at_scale(yaml.safe_load(preset.read_bytes()), arguments.scale)
    # An empty section for this scale alone, so that the written config refuses any other.
    scaled["study"]["scales"] = {arguments.scale: {}}
    # Through JSON, so that a --set does not reach every section that shares a YAML anchor.
    config = {"scale": arguments.scale} | json.loads(json.dumps(scaled))
    if arguments.data:
        config["data_dir"] = str(arguments.data)
    for key in (assignment.partition("=")[0] for assignment in arguments.set):
        if key == "scale":
            raise UserError("choose the scale with --scale.")
        if not config["experiments"] and key.partition(".")[0] not in Config.model_fields:
            raise UserError("this study has no experiments. Its settings start with study.linear.")
    config = with_assignments(config, arguments.set)
    run_workflow(
        config,
        arguments.out,
        cores=arguments.cores,
        flags=arguments.snakemake_flags,
        slurm=arguments.slurm,
    )
    if not arguments.snakemake_flags:
        print_summaries(config, arguments.out)
