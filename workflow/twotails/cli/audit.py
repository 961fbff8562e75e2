"""`twotails audit`: write a config into the output folder, and run the workflow there."""

import argparse
from pathlib import Path

from twotails.cli.options import in_flags, to_config
from twotails.cli.workflow import run_workflow
from twotails.config.experiment import Config
from twotails.data.ingest import list_data
from twotails.paths import Paths
from twotails.stamps import check_sources


def run(arguments: argparse.Namespace) -> None:
    given = to_config(arguments)
    config = Config.model_validate(given)
    experiment = config.experiments[0]
    check_sources(experiment.data, arguments.out)
    # Snakemake deletes a stage's outputs before it runs, so a typo would undo a finished audit.
    list_data(experiment.data)
    run_workflow(given, arguments.out, cores=arguments.cores, flags=arguments.snakemake_flags)
    if not arguments.snakemake_flags:
        folder = Path(config.results_dir, experiment.name)
        summary = Path(Paths(str(arguments.out / folder)).summary).read_text(encoding="utf-8")
        print(in_flags(summary.replace(f" {folder}", f" {arguments.out / folder}")), end="")
