"""Join the shards of raw VoG, and normalise them within classes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from twotails.scores.ranks import unit_rank, z_score_by_class
from twotails.tables.runs import RAW_VOG


def normalise_runs(shards: list[Path], assignments: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Pieces of the VoG table. The halves stop at different epochs, so each is scored alone."""
    labels = assignments.set_index("row_id")["label"]
    runs = defaultdict(list)
    for shard in shards:
        notes = RAW_VOG.notes(shard)
        runs[notes["run"], notes["target"], notes["seed"], notes["half"] or 0].append(shard)
    for (run, target, seed, _), files in sorted(runs.items()):
        raw = pd.concat(map(RAW_VOG.read, files)).sort_values(["epoch", "row_id"])
        for _, scored in raw.groupby("epoch"):
            classes = pd.factorize(labels.loc[scored["row_id"]])[0]
            vog = z_score_by_class(scored["raw_vog"].to_numpy(), classes)
            yield scored.assign(run=run, target=target, seed=seed, vog=vog, rank=unit_rank(vog))


def final_vog(vog: pd.DataFrame, assignments: pd.DataFrame) -> pd.DataFrame:
    """Each example's VoG at the end of each `run` and `target`, over seeds and copies."""
    last = vog.sort_values("epoch", kind="stable").drop_duplicates(
        ["run", "target", "seed", "row_id"], keep="last"
    )
    named = last.merge(assignments[["row_id", "example_id"]], on="row_id")
    return named.groupby(["run", "target", "example_id"], as_index=False)["vog"].mean()
