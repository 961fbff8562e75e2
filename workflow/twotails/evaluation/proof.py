"""Did cleaning help? Test accuracy of each retrained variant, with intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from twotails.data.labels import answers
from twotails.store.stored import Stored, hold
from twotails.store.tables.evaluation import PROOF
from twotails.store.tables.runs import RETRAINED

RESAMPLES = 1000
METRICS = ("accuracy", "balanced_accuracy", "worst_class_accuracy")


def prove(retrained: Sequence[Stored], test_examples: pd.DataFrame) -> Stored:
    predictions = pd.concat([RETRAINED.empty(), *(run.read() for run in retrained)])
    table = measure_proof(predictions, test_examples)
    return hold(PROOF, table, {"conclusion": conclude(table)})


def measure_proof(predictions: pd.DataFrame, test_examples: pd.DataFrame) -> pd.DataFrame:
    """Intervals come from resampling the seeds and each class's test examples, alike for all."""
    if predictions.empty:
        return PROOF.empty()
    expected = answers(test_examples)
    variants = predictions.groupby("variant", sort=False)
    is_right = np.stack(
        [
            rows.pivot(index="seed", columns="example_id", values="predicted_label")[expected.index]
            .eq(expected)
            .to_numpy()
            for _, rows in variants
        ]
    )
    classes = pd.factorize(expected)[0]
    values = _metrics(is_right, classes)
    rng, seeds, in_order = np.random.default_rng(0), is_right.shape[1], np.argsort(classes)
    sizes = np.bincount(classes)
    starts = (np.cumsum(sizes) - sizes)[classes]
    draws = []
    for _ in range(RESAMPLES):
        examples = in_order[starts + rng.integers(sizes[classes])]
        draws.append(_metrics(is_right[:, rng.integers(seeds, size=seeds)][..., examples], classes))

    resampled, original = np.stack(draws), list(variants.groups).index("original")
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    gain_low, gain_high = np.quantile(resampled - resampled[:, [original]], [0.025, 0.975], axis=0)
    columns = {"value": values, "low": low, "high": high, "gain": values - values[original]}
    columns |= {"gain_low": gain_low, "gain_high": gain_high}
    index = pd.MultiIndex.from_product(
        [list(variants.groups), METRICS], names=["variant", "metric"]
    )
    table = pd.DataFrame(
        {name: array.ravel() for name, array in columns.items()}, index
    ).reset_index()
    return table.assign(rows=table["variant"].map(variants["rows"].first()))


def _metrics(is_right: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """From shape (variants, seeds, examples) to (variants, metrics)."""
    by_class = np.apply_along_axis(lambda run: np.bincount(classes, run), 2, is_right)
    by_class /= np.bincount(classes)
    per_seed = [is_right.mean(axis=2), by_class.mean(axis=2), by_class.min(axis=2)]
    return np.stack(per_seed, axis=-1).mean(axis=1)


def conclude(proof: pd.DataFrame) -> str:
    """Judged by relabelling, which is what export does: the best of three would flatter."""
    if proof.empty:
        return ""
    accuracy = proof[proof["metric"] == "accuracy"].set_index("variant")
    relabelled = accuracy.loc["relabelled"]
    if relabelled["gain_low"] > 0:
        finding = "Cleaning helped"
    elif relabelled["gain_high"] < 0:
        finding = "Cleaning did harm"
    else:
        finding = "Cleaning did not measurably help"
    return (
        f"{finding}: relabelling took test accuracy from {accuracy.loc['original', 'value']:.1%} "
        f"to {relabelled['value']:.1%} (a change of {100 * relabelled['gain_low']:+.1f} to "
        f"{100 * relabelled['gain_high']:+.1f} points). Dropping those examples instead gave "
        f"{accuracy.loc['pruned', 'value']:.1%}, and dropping as many at random "
        f"{accuracy.loc['random_removal', 'value']:.1%}."
    )
