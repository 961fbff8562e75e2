import numpy as np
import pandas as pd
import pytest

from twotails.evaluation.proof import conclude, measure_proof
from twotails.evaluation.variants import make_variants

VARIANTS = ["original", "relabelled", "pruned", "upweighted", "random_removal"]


def test_each_variant_holds_what_its_name_says():
    ids = list("abcdef")
    assignments = pd.DataFrame({"example_id": ids, "label": list("xxxyyy")})
    verdicts = pd.DataFrame(
        {
            "example_id": ids,
            "verdict": ["mislabeled", "rare", "complex", "typical", "mislabeled", "undetermined"],
            "suggested_label": list("yxxyxy"),
        }
    )
    variants = make_variants(assignments, verdicts[::-1], seed=0, rare_repeats=3)
    held = {name: " ".join(rows["example_id"] + rows["label"]) for name, rows in variants.items()}
    assert len(held.pop("random_removal").split()) == 4
    assert held == {
        "original": "ax bx cx dy ey fy",
        "relabelled": "ay bx cx dy ex fy",
        "pruned": "bx cx dy fy",
        "upweighted": "ay bx bx bx cx dy ex fy",
    }


def prove(wrong_by_variant):
    """300 cats, then 100 dogs, of which each variant gets the last few wrong."""
    test = pd.DataFrame({"example_id": np.arange(400).astype(str), "true_label": None})
    test["label"] = ["cat"] * 300 + ["dog"] * 100
    predictions = [
        test.assign(
            variant=variant,
            seed=seed,
            rows=50,
            predicted_label=test["label"].mask(
                test.index >= 400 - wrong_by_variant.get(variant, 40), "cat"
            ),
        )[::-1]
        for seed in (0, 1)
        for variant in VARIANTS
    ]
    return measure_proof(pd.concat(predictions), test)


def test_metrics_and_their_intervals():
    proof = prove({"relabelled": 20}).set_index(["variant", "metric"])
    assert proof.loc["original", "value"].tolist() == pytest.approx([0.9, 0.8, 0.6])
    assert proof.loc["relabelled", "gain"].tolist() == pytest.approx([0.05, 0.1, 0.2])
    worst = proof.loc[("original", "worst_class_accuracy")]
    assert worst["high"] - worst["low"] == pytest.approx(
        2 * 1.96 * (0.6 * 0.4 / 100) ** 0.5, abs=0.025
    )
    assert not proof.loc["pruned", ["gain_low", "gain_high"]].any(axis=None)


@pytest.mark.parametrize(
    ("wrong", "finding"),
    [(20, "Cleaning helped"), (39, "Cleaning did not measurably help"), (60, "Cleaning did harm")],
)
def test_the_conclusion_is_plain(wrong, finding):
    assert conclude(prove({"relabelled": wrong})).startswith(f"{finding}: relabelling took")
