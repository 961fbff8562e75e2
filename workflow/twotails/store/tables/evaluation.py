"""Tables that measure a run against the truth. They have no rows where it is unknown."""

from twotails.store.tables.columns import (
    DOUBLE,
    EPOCH,
    INTEGER,
    TEXT,
    added,
    column,
    declare,
    optional,
)

_POLICY = column("policy", TEXT, "The augmentation policy")
_SEED = column("seed", INTEGER, "The training seed")

DETECTION = declare(
    "detection",
    column("score", TEXT, "Turned so that higher means more suspect"),
    column("auroc", DOUBLE, "At finding the mislabeled examples"),
    column("average_precision", DOUBLE, "Likewise"),
)

VERDICT_COUNTS = declare(
    "verdict_counts",
    column("verdict", TEXT, "One row per verdict, with or without the truth"),
    column("examples", INTEGER, "How many got it"),
    optional("truly_mislabeled", INTEGER, "How many of those are mislabeled"),
    optional("truly_noisy", INTEGER, "How many are in the noisy stratum"),
    optional("truly_atypical", INTEGER, "How many are in the atypical stratum"),
)

ACCURACY = declare(
    "accuracy",
    _POLICY,
    _SEED,
    column("test_accuracy", DOUBLE, "After the last epoch"),
    added(optional("memorised", DOUBLE, "The share of wrong labels that is fitted"), version=2),
)

SEPARATION = declare(
    "separation",
    _POLICY,
    column("target", TEXT, "The VoG target"),
    _SEED,
    EPOCH,
    column("against", TEXT, "`atypical`, or `typical` where no example is atypical"),
    column("auroc", DOUBLE, "Of VoG at ranking the noisy stratum above that one"),
)

PROOF = declare(
    "proof",
    column("variant", TEXT, "`original`, `relabelled`, `pruned`, `upweighted` or `random_removal`"),
    column("rows", INTEGER, "Training rows, with repeats"),
    column(
        "metric",
        TEXT,
        "`accuracy`, `balanced_accuracy`, `worst_class_accuracy`, and `accuracy_without_leaks` "
        "where the test set has any",
    ),
    column("value", DOUBLE, "On the test set, averaged over seeds"),
    column("low", DOUBLE, "95% interval, over seeds and test examples"),
    column("high", DOUBLE, "Its other end"),
    column("gain", DOUBLE, "Over `original`"),
    column("gain_low", DOUBLE, "95% interval, paired by seed and test example"),
    column("gain_high", DOUBLE, "Its other end"),
)
