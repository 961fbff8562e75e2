"""Average the rounds into C-scores, and compare those with any that came with the data."""

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.data.cscores import agreement, estimate_cscores
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(settings: StageSettings, *, examples: InFile, hits: list[InFile], cscores: InFile) -> None:
    table = estimate_cscores(pd.concat(each.read() for each in hits))
    spearman = agreement(table, examples.read(["example_id", "cscore"]))
    cscores.write(table, {"rounds": len(hits), "spearman_with_published": spearman})


if __name__ == "__main__":
    run_stage(main)
