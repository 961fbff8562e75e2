import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from made_up import blobs
from twotails.checks.labels import ridge
from twotails.checks.labels.noise_model import NoiseModel
from twotails.checks.labels.posterior import infer_true_classes, wrong_share
from twotails.checks.labels.ridge import Refit, held_out_scores
from twotails.checks.labels.sources import trust_for_judging
from twotails.data.neighbours import centred_unit_length, nearest


def test_the_noise_models_gradient_is_right():
    rng = np.random.default_rng(0)
    evidence, labels = rng.normal(size=(40, 3, 2)), rng.integers(3, size=40)
    model = NoiseModel(rng.random(2), rng.normal(size=3), rng.normal(size=(3, 3)), 1.5, 0.3, 0.5)

    def at(vector):
        return model._unflatten(vector)._loss_and_gradient(evidence, labels)

    numerical = approx_fprime(model._flatten(), lambda vector: at(vector)[0], 1e-7)
    np.testing.assert_allclose(at(model._flatten())[1], numerical, atol=1e-4)


@pytest.mark.parametrize("log_odds_right", [-8000, 8000])
def test_a_trial_step_far_out_has_a_finite_and_worse_loss(log_odds_right):
    rng = np.random.default_rng(0)
    evidence, labels = rng.normal(size=(40, 2, 2)), rng.integers(2, size=40)
    far = NoiseModel(np.full(2, 8000), np.zeros(2), np.diag([0, -20_000]), log_odds_right, 1)
    loss, gradient = far._loss_and_gradient(evidence, labels)
    assert np.isfinite([loss, *gradient]).all()
    assert loss > NoiseModel.start(evidence)._loss_and_gradient(evidence, labels)[0]


@pytest.mark.parametrize("ambiguity", [0, 0.4])
def test_labels_drawn_from_the_model_give_back_their_noise(ambiguity):
    rng, count, classes = np.random.default_rng(0), 6000, 6
    evidence = rng.normal(size=(count, classes)) + 3 * np.eye(classes)[np.arange(count) % classes]
    logits = 3 * evidence
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    pull = 2.5 * np.eye(classes)[truth] + ambiguity * logits
    labels = (pull + rng.gumbel(size=logits.shape)).argmax(axis=1)
    posterior = infer_true_classes([evidence], [evidence], labels, resamples=6)
    assert posterior.ambiguity == pytest.approx(ambiguity, abs=0.12 if ambiguity else 0)
    rate = wrong_share(posterior.probabilities, labels).mean()
    assert abs(rate - (labels != truth).mean()) < 2 * posterior.rate_spread < 0.04
    assert (posterior.held_out_guess == softmax(logits, axis=1).argmax(axis=1)).mean() > 0.97


@pytest.mark.parametrize("seed", range(6))
def test_heavy_noise_in_two_classes_is_not_taken_for_doubt(seed):
    rng = np.random.default_rng(seed)
    truth = (rng.random(8000) < 0.56).astype(int)
    labels = truth ^ (rng.random(8000) < 0.4)
    sources = [np.eye(2)[truth] + rng.normal(0, spread, (8000, 2)) for spread in (0.5, 0.5, 1.5, 3)]
    posterior = infer_true_classes(sources, sources, labels, resamples=0)
    assert wrong_share(posterior.probabilities, labels).mean() == pytest.approx(0.4, abs=0.04)


def test_a_weak_models_near_misses_are_not_taken_for_ambiguous_labels():
    rng, count, classes = np.random.default_rng(0), 6000, 8
    logits = rng.normal(0, 2, (count, classes))
    sureness = rng.choice([0.5, 3], (count, 1))
    truth = (sureness * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    labels = np.where(
        rng.random(count) < 0.1, (truth + rng.integers(1, classes, count)) % classes, truth
    )
    posterior = infer_true_classes([logits], [logits], labels, resamples=0)
    assert posterior.own_error > 0.2
    assert posterior.ambiguity == 0
    assert wrong_share(posterior.probabilities, labels).mean() < 0.25


def test_no_label_reaches_its_own_held_out_score(monkeypatch):
    monkeypatch.setattr("twotails.checks.labels.ridge.PENALTIES", (2.0,))
    features, labels = blobs([40, 40])
    refits = [Refit(np.ones(80), [np.arange(fold, 80, 4) for fold in range(4)])]
    swapped = labels.copy()
    swapped[[0, 40]] = [1, 0]
    before, after = (
        held_out_scores(centred_unit_length(features), each, 2, refits)[0]
        for each in (labels, swapped)
    )
    np.testing.assert_allclose(before[::4], after[::4], atol=1e-4)
    assert np.abs(before - after).max() > 0.01


def test_trust_comes_only_from_networks_that_never_saw_the_judged_half():
    examples = pd.DataFrame(
        {
            "half": [0, 0, 1, 1],
            "confidence_a": [np.nan, np.nan, 0.99, 0.6],
            "held_out_confidence": [0.1, 0.9, np.nan, np.nan],
        }
    )
    assert trust_for_judging(0, examples) == pytest.approx([0.1, 0.9, 0.7, 0.3])


def test_neighbours_equal_a_full_sort_and_skip_the_own_unit():
    features = centred_unit_length(blobs([20, 20])[0])
    units, among = np.arange(40) // 4, np.arange(0, 40, 2)
    found = nearest(features, units, np.arange(40), count=5, among=among)
    for query, rows in found.groupby("query"):
        others = among[units[among] != units[query]]
        expected = others[np.argsort(-features[others] @ features[query])][:5]
        assert rows["neighbour"].tolist() == expected.tolist()


def test_under_heavy_noise_the_ridge_takes_the_penalty_that_all_folds_favour(monkeypatch):
    features, truth = blobs([400, 400], spread=2, dimensions=48)
    features, folds = centred_unit_length(features), [np.arange(n, 800, 10) for n in range(10)]
    for seed in range(5):
        labels = truth ^ (np.random.default_rng(seed).random(800) < 0.4)
        found = []
        for trial_rows in (80, 800):
            monkeypatch.setattr(ridge, "TRIAL_ROWS", trial_rows)
            found.append(held_out_scores(features, labels, 2, [Refit(np.ones(800), folds)]))
        np.testing.assert_array_equal(*found)


def test_the_fit_does_not_stall_where_nearly_all_wrong_labels_are_near_misses():
    rng, count = np.random.default_rng(7), 1500
    truth = rng.integers(4, size=count)
    logits = 3 * np.eye(4)[truth] + rng.normal(size=(count, 4))
    is_slip, slips = rng.random(count) < 0.005, rng.integers(4, size=count)
    labels = np.where(is_slip, slips, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1))
    sources = [softmax(logits, axis=1), softmax(2 * logits + rng.normal(size=logits.shape), axis=1)]
    # From no ambiguity alone, the fit gains too little to be believed.
    assert infer_true_classes(sources, sources, labels, resamples=0).ambiguity > 0.9
