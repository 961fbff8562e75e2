"""Average the rounds into C-scores, and compare those with any that came with the data."""

from pathlib import Path

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.data.cscores import agreement, estimate_cscores
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import CSCORES, EXAMPLES
from twotails.store.tables.runs import SUBSET_HITS


def main(settings: StageSettings, *, examples: Path, hits: list[Path], cscores: Path) -> None:
    table = estimate_cscores(pd.concat(map(SUBSET_HITS.read, hits)))
    spearman = agreement(table, EXAMPLES.read(examples, ["example_id", "cscore"]))
    CSCORES.write(cscores, table, {"rounds": len(hits), "spearman_with_published": spearman})


if __name__ == "__main__":
    run_stage(main)
