"""What a spot check buys, and how good the annotators' consensus is. Answers come from the truth.

envs/run python tests/benchmarks/reviewing.py --data DIR [CASE ...]

DIR holds the data sets of docs/results-audits.md.
"""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator
from panel_cases import AGGREGATE, cifar10, texts
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize

import twotails
from twotails.checks.evidence import Evidence
from twotails.checks.spot_check.check import draw_spot_check
from twotails.checks.spot_check.draw import draw_sample
from twotails.checks.spot_check.estimate import estimate_share
from twotails.config.experiment import Experiment
from twotails.store.shelf import Shelf

ANSWERS, DRAWS, APPLIED_DRAWS = 200, 200, 10
ANNOTATORS = ["annotator_1", "annotator_2", "annotator_3"]


def coverage(first, is_wrong):
    p = first.table("posteriors").set_index("example_id")["p_mislabeled"]
    found = []
    for seed in range(DRAWS):
        sample, notes = draw_sample(p, size=ANSWERS, examples=len(p), seed=seed)
        found.append(estimate_share(sample, notes, is_wrong[sample["example_id"]].astype(float)))
    share, low, high, _ = np.array(found).T
    holds = (low <= is_wrong.mean()) & (is_wrong.mean() <= high)
    figures = {"wrong": is_wrong.mean(), "estimate": share.mean(), "width": np.mean(high - low)}
    return figures | {"coverage": holds.mean()}


def redrawn(first, seed):
    """The same audit with another `spot_check.seed`, without weighing the labels again."""
    record = copy.deepcopy(first._record())
    record["config"]["experiments"][0]["spot_check"]["seed"] = seed
    settings = Experiment.model_validate(record["config"]["experiments"][0])
    shelf = Shelf(dict(first._shelf.items))
    shelf.put(spot_check=draw_spot_check(Evidence(settings, shelf)))
    return twotails.Audit(shelf, lambda: record, first._source)


def answered(ids, truth):
    return pd.DataFrame({"example_id": ids, "decision": "relabel", "new_label": ids.map(truth)})


def after_answers(first, truth, is_wrong, seed):
    decisions = answered((drawn := redrawn(first, seed)).spot_check()["example_id"], truth)
    started = time.process_time()
    second = drawn.review(decisions)
    figures = {"CPU seconds": time.process_time() - started}
    is_open = second.verdicts["review"].isna().to_numpy()
    wrong = is_wrong.to_numpy()[is_open]
    for when, result in (("before", first), ("after", second)):
        rest = result.verdicts[is_open]
        is_flagged = (rest["verdict"] == "mislabeled").to_numpy()
        figures[f"AP {when}"] = average_precision_score(wrong, rest["p_mislabeled"])
        figures[f"F1 {when}"] = f1_score(wrong, is_flagged)
    promised, real = second.notes["expected_precision"], wrong[is_flagged].mean()
    figures |= {"promised": promised, "precision": real, "gap": abs(promised - real)}
    return figures | {"said left": second.notes["review"]["left"], "left": wrong.sum()}


def spot_check(rows):
    first = twotails.audit(rows.drop(columns="truth"), progress=False)
    truth = rows["truth"].astype(str).rename(str)
    is_wrong = (rows["label"] != rows["truth"]).rename(str)
    draws = [after_answers(first, truth, is_wrong, seed) for seed in range(APPLIED_DRAWS)]
    return coverage(first, is_wrong) | pd.DataFrame(draws).mean().to_dict()


def cleanlabs_consensus(result, votes):
    """CROWDLAB on the same embeddings and majority, at each C of a logistic regression."""
    features = np.stack(result.table("features")["features"])
    features = features - features.mean(axis=0)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    labels, classes = pd.factorize(result.verdicts["label"], sort=True)
    codes = votes.apply(lambda column: column.map({name: n for n, name in enumerate(classes)}))
    for c in (0.3, 1, 3, 10):
        model = LogisticRegression(C=c, max_iter=1000)
        chances = cross_val_predict(model, features, labels, cv=5, method="predict_proba")
        found = get_label_quality_multiannotator(codes, chances, verbose=False)["label_quality"]
        yield f"cleanlab, C={c}", classes[found["consensus_label"].to_numpy(dtype=int)]


def word_features(rows):
    """A weaker model than the default: latent semantic analysis."""
    words = TfidfVectorizer(sublinear_tf=True, min_df=2, stop_words="english")
    vectors = TruncatedSVD(128, random_state=0).fit_transform(words.fit_transform(rows["text"]))
    return rows.drop(columns="text").assign(embedding=list(normalize(vectors)))


def consensus(rows):
    votes, truth = rows[ANNOTATORS], rows["true_label"]
    result = twotails.audit(
        rows.drop(columns="true_label"), annotator_columns=ANNOTATORS, progress=False
    )
    table, is_known = result.table("consensus"), truth.notna().to_numpy()
    labels = {"majority": result.verdicts["label"], "consensus": table["consensus_label"]}
    labels |= dict(cleanlabs_consensus(result, votes))
    is_right = {name: (np.array(each) == truth)[is_known] for name, each in labels.items()}
    figures = {name: each.mean() for name, each in is_right.items()}
    figures["promised"] = table.loc[is_known, "probability"].mean()
    neediest = table.loc[is_known, "priority"].nsmallest(is_known.sum() // 10).index
    figures["right among the neediest tenth"] = is_right["consensus"][neediest].mean()
    said = result.table("annotators").set_index("annotator")["accuracy"]
    for name in ANNOTATORS:
        figures |= {f"{name} said": said[name], name: (votes[name] == truth)[is_known].mean()}
    return figures | {"rows": len(rows), "with a truth": is_known.sum()}


CASES = {
    "news": lambda data: spot_check(texts(data, "noisy_ag_news")),
    "hausa": lambda data: spot_check(texts(data, "hausa_news")),
    "cifar10-aggregate": lambda data: spot_check(cifar10(data, AGGREGATE, 10_000)),
    "annotators": lambda data: consensus(pd.read_parquet(data / "noisy_ag_annotators")),
    "annotators-words": lambda data: consensus(
        word_features(pd.read_parquet(data / "noisy_ag_annotators"))
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE")
    given = parser.parse_args()
    for case in given.cases:
        print(case, pd.Series(CASES[case](given.data)).round(3).to_string(), sep="\n", flush=True)
