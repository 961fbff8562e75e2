"""Flip 10% of the labels of a table, of sounds and of pairs of texts, and look for them.

envs/run python tests/benchmarks/kinds.py --data DIR [--seeds 0 1 2] [CASE ...]

DIR holds adult/, fsdd/ and banking77/ (see docs/inputs.md).
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import normalize

import twotails
from twotails.data.stratify import flip_labels

FLIP_SHARE = 0.1


def intent_pairs(data, count=2000):
    """Two requests to a bank, labelled by whether they have one intent. None is used twice."""
    requests = pd.read_parquet(data / "banking77/train.parquet").sample(frac=1, random_state=0)
    mixed, rest = requests[:count], requests[count:]
    couples = rest.assign(couple=rest.groupby("label").cumcount() // 2)
    couples = couples[couples.duplicated(["label", "couple"], keep=False)]
    alike = couples.sort_values(["couple", "label"], kind="stable")[:count]
    both = pd.concat([mixed, alike])
    texts, intents = (both[name].to_numpy().reshape(-1, 2) for name in ("text", "label"))
    labels = np.where(intents[:, 0] == intents[:, 1], "same", "different")
    return pd.DataFrame({"text_a": texts[:, 0], "text_b": texts[:, 1], "label": labels})


def boosted_trees(table, result):
    """On the table's own columns: scikit-learn's defaults, and a more cautious setting."""
    columns = table.drop(columns="label")
    words = columns.select_dtypes(exclude="number").columns
    columns = columns.astype(dict.fromkeys(words, "category"))
    for options in ({}, {"max_leaf_nodes": 15, "l2_regularization": 5}):
        yield HistGradientBoostingClassifier(random_state=0, **options), columns


def logistic_regressions(table, result):
    """On the embeddings that the audit had."""
    features = np.stack(result.table("features")["features"])
    for c in (0.3, 1, 3, 10):
        yield LogisticRegression(C=c, max_iter=1000), normalize(features - features.mean(axis=0))


CASES = {
    "adult": (lambda data: pd.read_parquet(data / "adult/train.parquet"), boosted_trees),
    "adult-test": (lambda data: pd.read_parquet(data / "adult/test.parquet"), boosted_trees),
    "fsdd": (lambda data: pd.read_parquet(data / "fsdd/train.parquet"), logistic_regressions),
    "intent-pairs": (intent_pairs, logistic_regressions),
}


def cleanlab_at_its_best(models, labels, is_wrong):
    """The truth picks its model and its ranking for each figure; twotails gets no such help."""
    codes, precisions, f1s = pd.factorize(labels, sort=True)[0], [], []
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for model, inputs in models:
        probabilities = cross_val_predict(model, inputs, codes, cv=folds, method="predict_proba")
        f1s.append(f1_score(is_wrong, find_label_issues(codes, probabilities, n_jobs=1)))
        for method in ("self_confidence", "normalized_margin"):
            quality = get_label_quality_scores(codes, probabilities, method=method)
            precisions.append(average_precision_score(is_wrong, -quality))
    return {"cleanlab AP": max(precisions), "cleanlab F1": max(f1s)}


def measure(table, models, seed):
    labels = flip_labels(table["label"].to_numpy(), FLIP_SHARE, np.random.default_rng(seed))
    is_wrong, started = labels != table["label"].to_numpy(), time.process_time()
    result = twotails.audit(table.assign(label=labels), progress=False)
    seconds = time.process_time() - started
    is_flagged = (result.verdicts["verdict"] == "mislabeled").to_numpy()
    return {
        "AP": average_precision_score(is_wrong, result.verdicts["p_mislabeled"]),
        "F1": f1_score(is_wrong, is_flagged),
        **cleanlab_at_its_best(models(table, result), labels, is_wrong),
        "promised precision": result.notes["expected_precision"],
        "actual precision": is_wrong[is_flagged].mean(),
        "estimated rate": result.notes["noise_rate"],
        "CPU seconds": seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(CASES)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="of the flips")
    given = parser.parse_args()
    for name in given.cases or CASES:
        read, models = CASES[name]
        for seed in given.seeds:
            figures = {f"{name}, seed {seed}": measure(read(given.data), models, seed)}
            print(pd.DataFrame(figures).to_markdown(floatfmt=".3f"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
