"""`twotails audit`: write a config into the output folder, and run the workflow there."""

import argparse

from twotails.cli.options import to_config
from twotails.cli.workflow import print_summary, run_workflow
from twotails.config.experiment import Config
from twotails.data.ingest import list_data
from twotails.stamps import check_sources

SHARD_ROWS, MOST_SHARDS = 20_000, 16


def run(arguments: argparse.Namespace) -> None:
    given = to_config(arguments)
    config = Config.model_validate(given)
    experiment = config.experiments[0]
    check_sources(experiment.data, arguments.out)
    # Snakemake deletes a stage's outputs before it runs, so a typo would undo a finished audit.
    _, listing, _ = list_data(experiment.data)
    if arguments.slurm and (shards := min(len(listing.rows) // SHARD_ROWS, MOST_SHARDS)) > 1:
        given.setdefault("embed_shards", 1 if listing.kind == "features" else shards)
        if not experiment.model.embeds:  # A head is scored in seconds.
            given["experiments"][0].setdefault("vog", {}).setdefault("shards", shards)
    del listing
    run_workflow(
        given,
        arguments.out,
        cores=arguments.cores,
        flags=arguments.snakemake_flags,
        slurm=arguments.slurm,
    )
    if not arguments.snakemake_flags:
        print_summary(given, arguments.out, experiment.name)
