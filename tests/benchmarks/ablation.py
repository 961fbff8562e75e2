"""What each part of `p_mislabeled` adds, from the tables of a finished audit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from twotails.checks.labels.posterior import infer_true_classes, wrong_share
from twotails.checks.labels.sources import gather_sources, ridge_evidence
from twotails.checks.neighbour_table import read_neighbours
from twotails.checks.spaces import open_spaces
from twotails.data.labels import encode
from twotails.data.packed_file import open_packed
from twotails.store.stored import InFile
from twotails.store.tables.runs import HELD_OUT
from twotails.store.tables.scores import NEIGHBOURS


def ablate(results):
    """Yields a name and the probabilities that are left, in the order of `example_id`."""
    rows, scores = (
        pd.read_parquet(results / f"{name}.parquet") for name in ("assignments", "scores")
    )
    examples = rows.merge(scores, on="example_id")
    labels, runs = encode(examples["label"])[0], results / "runs"
    spaces = open_spaces(examples, open_packed(results / "packed.parquet"), [])
    neighbours = read_neighbours(
        InFile(NEIGHBOURS, results / "neighbours.parquet"), examples["example_id"]
    )
    held_out = [InFile(HELD_OUT, file) for file in runs.rglob("held_out.parquet")]
    whole = gather_sources(examples, spaces, neighbours, held_out)
    blank = np.zeros_like(whole.votes)
    equal_trust = examples.assign(confidence_a=1.0, held_out_confidence=1.0)

    def infer(evidence, **options):
        posterior = infer_true_classes(
            evidence.linear(), evidence.sharp(), labels, resamples=0, **options
        )
        return pd.Series(wrong_share(posterior.probabilities, labels), examples["example_id"])

    confidence = scores.set_index("example_id")[
        ["confidence_a", "confidence_b", "held_out_confidence"]
    ]
    yield "everything", infer(whole)
    yield "no ambiguity term", infer(whole, allow_ambiguity=False)
    yield "no neighbours", infer(replace(whole, votes=blank, closeness=blank[:, :1]))
    yield "no refits", infer(replace(whole, ridges=[blank], likeness=blank))
    yield (
        "no dynamics",
        infer(replace(whole, ridges=ridge_evidence(equal_trust, spaces), networks=blank)),
    )
    yield "mean confidence alone", 1 - confidence.mean(axis=1)
