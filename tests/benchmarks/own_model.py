"""Audit from the user's own model, beside cleanlab and the area under the margin.

envs/run python tests/benchmarks/own_model.py --data DIR --out DIR [CASE ...]

DIR holds cifar10/, sst2/, noisy_ag_news/ and hausa_news/. Probabilities and recordings are reused.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import own_model_runs as runs
import pandas as pd
import pyarrow.parquet as pq
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict

import twotails
from twotails.api.options import settings_of
from twotails.api.reading import read
from twotails.models.features import Shard, features_of
from twotails.store.embedding_cache import EmbeddingCache

C_VALUES = (1, 10)
RUNS = {
    "cnn-random1": partial(
        runs.cnn_on_cifar, column="human_random1", rows=range(10_000, 15_000), epochs=15
    ),
    "cnn-aggregate-short": partial(
        runs.cnn_on_cifar, column="human_aggregate", rows=range(15_000, 20_000), epochs=6
    ),
    "cnn-second-split": partial(
        runs.cnn_on_cifar,
        column="human_random1",
        rows=range(20_000, 24_000),
        epochs=10,
        second_split=True,
    ),
    "trainer-sst2": partial(runs.trainer_on_sst2, rows=range(40_000, 41_500)),
    "trainer-news": partial(runs.trainer_on_news, rows=range(4_000, 5_200)),
}


def record(name, data, folder):
    if not (folder / "run.npz").exists():
        recorder, is_wrong, added = RUNS[name](data, folder)
        recorder.save(folder / "recorder.safetensors")
        np.savez(folder / "run.npz", is_wrong=is_wrong, added=added)
    run = np.load(folder / "run.npz")
    return twotails.Recorder.load(folder / "recorder.safetensors"), run["is_wrong"], run["added"]


def embed(inputs, labels):
    """With the default backbone; centred, and of unit length."""
    reading = read(inputs, labels, None, {})
    settings = settings_of(reading.config.experiments[0], reading.config)
    cache = EmbeddingCache(reading.config.cache_folder)
    (table,) = features_of([reading.shelf["inputs"]], settings, cache, 1, Shard())
    features = np.stack(table.read()["features"])
    features -= features.mean(axis=0)
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def cifar10(data, column, rows):
    table = pq.read_table(sorted(data.glob("cifar10/train*"))).slice(rows.start, len(rows))
    labels = table[column].to_numpy()
    return embed(table["img"], labels), labels, table["label"].to_numpy()


def sst2(data, share, rows, describe):
    table = runs.read_sst2(data, rows)
    truth = table["label"].to_numpy()
    return describe(table["sentence"], truth), runs.flip(truth, share), truth


def noisy_texts(data, name):
    table = pd.read_parquet(data / name / "train.parquet")
    labels, truth = (table[column].to_numpy(dtype=str) for column in ("label", "true_label"))
    classes = np.union1d(labels, truth)
    return embed(table["text"], labels), classes.searchsorted(labels), classes.searchsorted(truth)


FIRST, LATER, SST2 = range(3_000), range(40_000, 41_200), range(50_000, 53_000)
WORDS = {"rows": range(30_000), "describe": TfidfVectorizer().fit_transform}
HELD_OUT = {
    "cifar10-aggregate": partial(cifar10, column="human_aggregate", rows=FIRST),
    "cifar10-random1": partial(cifar10, column="human_random1", rows=FIRST),
    "cifar10-aggregate-later": partial(cifar10, column="human_aggregate", rows=LATER),
    "cifar10-random1-later": partial(cifar10, column="human_random1", rows=LATER),
    "sst2-flips-10": partial(sst2, share=0.1, rows=SST2, describe=embed),
    "sst2-flips-20": partial(sst2, share=0.2, rows=SST2, describe=embed),
    "sst2-words-flips-10": partial(sst2, share=0.1, **WORDS),
    "news": partial(noisy_texts, name="noisy_ag_news"),
    "hausa": partial(noisy_texts, name="hausa_news"),
}


def cross_validate(name, data, file):
    """Five-fold probabilities for each of `C_VALUES`, the labels, and which of them are wrong."""
    if not file.exists():
        features, labels, truth = HELD_OUT[name](data)
        predict = partial(cross_val_predict, X=features, y=labels, cv=5, method="predict_proba")
        tables = [predict(LogisticRegression(C=c, max_iter=1000)) for c in C_VALUES]
        np.savez(file, tables=tables, labels=labels, is_wrong=labels != truth)
    return np.load(file).values()


def measure(result, is_wrong):
    verdicts, (low, high) = result.verdicts, result.notes["noise_rate_interval"]
    return {
        "wrong": is_wrong.mean(),
        "estimate": f"{result.notes['noise_rate']:.3f} ({low:.3f} to {high:.3f})",
        "F1": f1_score(is_wrong, verdicts["verdict"] == "mislabeled"),
        "AP": average_precision_score(is_wrong, verdicts["p_mislabeled"]),
    }


def against_cleanlab(probabilities, labels, is_wrong):
    result = twotails.audit(labels=labels, probabilities=probabilities, progress=False)
    rankings = (
        -get_label_quality_scores(labels, probabilities, method=method)
        for method in ("self_confidence", "normalized_margin")
    )
    return measure(result, is_wrong) | {
        "cleanlab F1": f1_score(is_wrong, find_label_issues(labels, probabilities, n_jobs=1)),
        "cleanlab AP": max(average_precision_score(is_wrong, each) for each in rankings),
    }


def against_area_under_margin(recorder, is_wrong, added):
    """An example's area is its mean margin in the split that trained on it."""
    first, second = (recorder.recording().curve("margin", split) for split in (0, 1))
    area = first.mean(axis=0)
    if len(second):
        area = np.where(np.isnan(area), second.mean(axis=0), area)
    figures = measure(twotails.audit(recorder=recorder, progress=False), is_wrong)
    return figures | {"AUM AP": average_precision_score(is_wrong, -area), "added": f"{added:.1%}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: {', '.join([*HELD_OUT, *RUNS])}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    held_out, recorded = {}, {}
    for name in given.cases or [*HELD_OUT, *RUNS]:
        if name in RUNS:
            recorded[name] = against_area_under_margin(*record(name, given.data, given.out / name))
        else:
            tables, *case = cross_validate(name, given.data, given.out / f"{name}.npz")
            for c, table in zip(C_VALUES, tables, strict=True):
                held_out[f"{name}, C={c}"] = against_cleanlab(table, *case)
    for figures in filter(None, (held_out, recorded)):
        print(pd.DataFrame(figures).T.to_markdown(floatfmt=".3f"), end="\n\n")


if __name__ == "__main__":
    main()
