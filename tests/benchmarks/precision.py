"""What embedding in lower precision does to the verdicts.

envs/run python tests/benchmarks/precision.py --data DIR

Any small change moves AP and F1 by some thousandths, so each figure is a mean over many splits.
bfloat16 is left out where the processor would have to emulate it.
"""

import argparse
from pathlib import Path

import pandas as pd
import torch
from own_model_runs import flip, read_sst2
from panel_cases import AGGREGATE, RANDOM1, cifar10, texts
from sklearn.metrics import average_precision_score, f1_score

import twotails
from twotails.models.precision import has_bfloat16


def sst2(data):
    rows = read_sst2(data, range(10_000))
    return rows.assign(truth=rows["label"], label=flip(rows["label"], 0.1))


CASES = {
    "cifar10-aggregate": lambda data: cifar10(data, AGGREGATE, 3000),
    "cifar10-random1": lambda data: cifar10(data, RANDOM1, 3000),
    "sst2": sst2,
    "news": lambda data: texts(data, "noisy_ag_news"),
}


def measure(rows, precision, split):
    options = {"model": {"precision": precision}, "stratify": {"seed": split}}
    result = twotails.audit(rows.drop(columns="truth"), progress=False, **options)
    verdicts = result.verdicts
    is_wrong = (rows["label"] != rows["truth"]).to_numpy()[verdicts["example_id"].astype(int)]
    return {
        "AP": average_precision_score(is_wrong, verdicts["p_mislabeled"]),
        "F1": f1_score(is_wrong, verdicts["verdict"] == "mislabeled"),
    }


def compare(rows, precisions, splits):
    """The means in float32, and each other precision's change from them, with its error."""
    found = {
        precision: pd.DataFrame(measure(rows, precision, split) for split in range(splits))
        for precision in precisions
    }
    columns = {"float32": found["float32"].mean()}
    for precision in precisions[1:]:
        changes = found[precision] - found["float32"]
        columns |= {precision: changes.mean(), f"{precision} error": changes.sem()}
    return pd.DataFrame(columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--splits", type=int, default=10)
    given = parser.parse_args()
    precisions = ["float32", "int8", *["bfloat16"] * has_bfloat16(torch.device("cpu"))]
    for name in given.cases:
        table = compare(CASES[name](given.data), precisions, given.splits)
        print(name, table.to_markdown(floatfmt=".4f"), sep="\n", flush=True)
