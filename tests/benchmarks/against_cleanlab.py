"""Audit real data with the defaults, and measure the verdicts beside cleanlab's.

envs/run python tests/benchmarks/against_cleanlab.py --data DIR --out DIR [CASE ...]

DIR holds cifar10/, cifar100/, mnist/ and sst2/. Finished audits are reused.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from ablation import ablate
from cases import CASES
from cleaning import compare_cleaning
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

from twotails.checks.verdicts import choose_cut
from twotails.cli.workflow import run_workflow
from twotails.config.scores import Verdicts
from twotails.store.tables.scores import VERDICTS

ABLATED = ("cifar10-aggregate", "cifar10-random1", "cifar100-tail", "sst2", "sst2-flips-40")


def cleanlab_attempts(features, labels):
    """Its flags and both of its rankings, at each C, on the features that the audit had."""
    centred = np.stack(features)
    centred -= centred.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    labels = pd.factorize(labels, sort=True)[0]
    for c in (0.3, 1, 3, 10):
        model = LogisticRegression(C=c, max_iter=1000)
        probabilities = cross_val_predict(model, unit, labels, cv=5, method="predict_proba")
        rankings = [
            -get_label_quality_scores(labels, probabilities, method=method)
            for method in ("self_confidence", "normalized_margin")
        ]
        yield find_label_issues(labels, probabilities, n_jobs=1), rankings


def best_of_cleanlab(features, labels, is_wrong):
    """Its figures and flags. The truth picks its best C for each; twotails gets no such help."""
    flags, rankings = zip(*cleanlab_attempts(features, labels), strict=True)
    best = max(flags, key=lambda f: (f1_score(is_wrong, f, zero_division=0), -f.sum()))
    figures = {"cleanlab flagged": best.mean()}
    if is_wrong.any():
        precisions = [[average_precision_score(is_wrong, r) for r in pair] for pair in rankings]
        figures["cleanlab AP"], figures["cleanlab AP, margin"] = np.max(precisions, axis=0)
        figures["cleanlab F1"] = f1_score(is_wrong, best)
    return figures, best


def measure(folder):
    results = folder / "results/audit"
    table = pd.read_parquet(results / "verdicts.parquet").set_index("example_id")
    truth = pd.read_parquet(results / "truth.parquet").set_index("example_id")["is_mislabeled"]
    is_wrong = truth.reindex(table.index, fill_value=False).to_numpy()
    is_flagged = (table["verdict"] == "mislabeled").to_numpy()
    notes = VERDICTS.notes(results / "verdicts.parquet")
    figures = {"flagged": is_flagged.mean(), "true rate": is_wrong.mean()}
    figures["estimated rate"] = notes["noise_rate"]
    figures["rate from"], figures["rate to"] = notes["noise_rate_interval"]
    if is_wrong.any():
        figures["AP"] = average_precision_score(is_wrong, table["p_mislabeled"])
        figures["F1"] = f1_score(is_wrong, is_flagged)
        figures["recall"] = is_flagged[is_wrong].mean()
        figures["promised precision"] = notes["expected_precision"]
        figures["actual precision"] = is_wrong[is_flagged].mean()

    their_flags = None
    if (results / "features.parquet").exists():
        features = pd.read_parquet(results / "features.parquet").set_index("example_id")["features"]
        theirs, their_flags = best_of_cleanlab(features.loc[table.index], table["label"], is_wrong)
        figures |= theirs
        if len(pd.read_parquet(results / "tables/proof.parquet")):
            cleaning = compare_cleaning(results, table.index[their_flags])
            print(f"{folder.name}\n\n{cleaning.to_markdown(index=False, floatfmt='.4f')}\n")
    return figures | measure_hardness(folder, table, is_wrong, their_flags), is_wrong, table.index


def measure_hardness(folder, table, is_wrong, their_flags):
    source = folder / "data.parquet"
    if not source.exists():
        return {}
    source, verdict = (
        pd.read_parquet(source).iloc[table.index.astype(int)],
        table["verdict"].to_numpy(),
    )
    if "is_cifar" in source:
        on_cifar = source["is_cifar"].to_numpy()[verdict == "complex"]
        return {"complex": len(on_cifar), "complex on CIFAR": on_cifar.mean()}
    if "is_small_subgroup" not in source:
        return {}
    is_right, is_small = ~is_wrong, source["is_small_subgroup"].to_numpy() & ~is_wrong
    return {
        "small accused": (verdict[is_small] == "mislabeled").mean(),
        "small accused by cleanlab": their_flags[is_small].mean(),
        "rarity AUROC": roc_auc_score(is_small[is_right], table["rarity"][is_right]),
        "small called rare": (verdict[is_small] == "rare").mean(),
        "rare precision / chance": is_small[verdict == "rare"].mean() / is_small[is_right].mean(),
    }


def run_case(name, data, folder, *, cores, with_ablation):
    folder.mkdir(parents=True, exist_ok=True)
    experiment = {"name": "audit"} | CASES[name](data, folder)
    run_workflow({"experiments": [experiment]}, folder, cores=cores, flags=[])
    figures, is_wrong, ids = measure(folder)
    ablation = {}
    for part, p in ablate(folder / "results/audit") if with_ablation and name in ABLATED else ():
        f1 = f1_score(is_wrong, p.loc[ids] > choose_cut(p, Verdicts()))
        ablation[part] = f"{average_precision_score(is_wrong, p.loc[ids]):.3f} ({f1:.3f})"
    (folder / "figures.json").write_text(json.dumps([figures, ablation], indent=2, default=float))
    return figures, ablation


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(CASES)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cores", type=int)
    parser.add_argument("--ablation", action="store_true")
    given = parser.parse_args()
    figures, ablations = {}, {}
    for name in given.cases or CASES:
        figures[name], ablation = run_case(
            name,
            given.data.absolute(),
            given.out.absolute() / name,
            cores=given.cores,
            with_ablation=given.ablation,
        )
        ablations |= {name: ablation} if ablation else {}
    print(pd.DataFrame(figures).to_markdown(floatfmt=".3f").replace("nan", "   "))
    if ablations:
        print(f"\nAverage precision (F1)\n\n{pd.DataFrame(ablations).to_markdown()}")


if __name__ == "__main__":
    main()
