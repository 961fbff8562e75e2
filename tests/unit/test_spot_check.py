"""The sample, and what its answers say of all the labels."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from twotails.checks.spot_check.draw import draw_sample
from twotails.checks.spot_check.estimate import estimate_share

RNG = np.random.default_rng(0)
CHANCES = pd.Series(RNG.beta(0.2, 1.5, 2000)).rename(str)
IS_WRONG = (RNG.random(2000) < CHANCES).astype(float)


def draw(p=CHANCES, seed=0, size=200):
    return draw_sample(p, size=size, examples=len(p), seed=seed)


@pytest.mark.parametrize(
    "p", [CHANCES, CHANCES / 50, 1 - CHANCES], ids=["right", "low", "reversed"]
)
def test_the_interval_holds_the_truth_whatever_the_model_believes(p):
    samples = (draw(p, seed) for seed in range(100))
    found = [estimate_share(*each, IS_WRONG[each[0]["example_id"]]) for each in samples]
    share, low, high, _ = np.array(found).T
    assert np.mean((low <= IS_WRONG.mean()) & (IS_WRONG.mean() <= high)) >= 0.92
    assert share.mean() == pytest.approx(IS_WRONG.mean(), abs=0.012)


@pytest.mark.parametrize("wrong", [0, 3, 60])
def test_with_equal_chances_it_is_clopper_and_pearsons_interval(wrong):
    sample, notes = draw(pd.Series(0.0, np.arange(100_000)))
    answers = pd.Series(np.arange(200) < wrong, sample["example_id"], float)
    estimate, exact = estimate_share(sample, notes, answers), binomtest(wrong, 200).proportion_ci()
    assert (estimate.low, estimate.high) == pytest.approx(exact, abs=0.002)


def test_decisions_from_the_top_of_the_list_give_no_estimate_and_move_none():
    sample, notes = draw()
    top = CHANCES.nlargest(300).index
    assert sample["example_id"].isin(top).sum() > 40
    assert estimate_share(sample, notes, IS_WRONG[top]) is None
    alone = estimate_share(sample, notes, IS_WRONG[sample["example_id"]])
    assert estimate_share(sample, notes, IS_WRONG[top.union(sample["example_id"])])[0] == alone[0]


def test_rows_that_are_left_open_widen_the_interval_both_ways():
    sample, notes = draw()
    answers = IS_WRONG[sample["example_id"]]
    whole = estimate_share(sample, notes, answers)
    gappy = estimate_share(sample, notes, answers.drop(answers.index[14::15]))
    assert gappy.answers < whole.answers
    assert gappy.low < whole.low < whole.high < gappy.high
