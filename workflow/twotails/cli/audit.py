"""`twotails audit`: write a config into the output folder, and run the workflow there."""

import argparse
from pathlib import Path

from twotails.checks.reviewed.reviews import require_suggestions
from twotails.cli.options import to_config
from twotails.cli.workflow import print_summaries, run_workflow
from twotails.config.experiment import Config
from twotails.data.ingest import list_data
from twotails.data.readers.splits import open_splits
from twotails.data.sources import check_sources
from twotails.errors import UserError
from twotails.modalities.registry import MODALITIES
from twotails.pipeline.finished import Finished
from twotails.pipeline.warm import server
from twotails.review.applying import gather_decisions, require_readable

SHARD_ROWS, MOST_SHARDS = 20_000, 16
NETWORK_LIBRARIES = ("transformers.modeling_utils", "transformers.processing_utils")


def run(arguments: argparse.Namespace) -> None:
    given = to_config(arguments)
    config = Config.model_validate(given)
    experiment = config.experiments[0]
    check_sources(experiment.data, arguments.out)
    # Snakemake deletes a stage's outputs before it runs, so a typo would undo a finished audit.
    if experiment.decisions:
        _check_decisions(config, arguments.out)
    listing = list_data(experiment.data, open_splits(experiment.data))[0]
    modality = MODALITIES[listing.kind]
    modality.require_fit(experiment.model)
    # With or without --slurm, since another number of shards would run the audit again.
    if (shards := min(len(listing.rows) // SHARD_ROWS, MOST_SHARDS)) > 1:
        if not experiment.model.embeds:  # A head is scored in seconds.
            given["experiments"][0].setdefault("vog", {}).setdefault("shards", shards)
        elif modality.encoder:
            given.setdefault("embed_shards", shards)
    del listing
    flags = arguments.snakemake_flags
    is_plain_first_run = not (flags or arguments.slurm or arguments.out.exists())
    if is_plain_first_run and experiment.model.embeds and modality.encoder:
        # It imports these while Snakemake starts, and lasts as long as this name does.
        _server = server.start_unless_running("twotails.models.embedding", *NETWORK_LIBRARIES)
    run_workflow(given, arguments.out, cores=arguments.cores, flags=flags, slurm=arguments.slurm)
    if not flags:
        print_summaries(given, arguments.out)


def _check_decisions(config: Config, out: Path) -> None:
    """Against the finished audit, if there is one of the same data."""
    experiment = config.experiments[0]
    files = [Path(file) for file in experiment.decisions]
    require_readable(files)
    try:
        finished = Finished(out / Path(config.results_dir, experiment.name).expanduser())
        is_same = finished.unchanged_data() == experiment.data and not finished.planted
    except UserError:
        return
    if is_same:
        shelf = finished.shelf.only(["assignments", "inputs", "posteriors", "outliers"])
        accepted = gather_decisions(files, shelf).read().query("new_label.isna()")
        require_suggestions(accepted.merge(shelf.read("posteriors")).set_index("example_id"))
