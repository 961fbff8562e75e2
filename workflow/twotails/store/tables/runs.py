"""Tables that one training run leaves."""

from twotails.store.tables.columns import (
    DOUBLE,
    EPOCH,
    EXAMPLE_ID,
    FLAG,
    INTEGER,
    INTEGERS,
    ROW_ID,
    SINGLE,
    TEXT,
    VECTOR,
    added,
    column,
    declare,
    optional,
)

EPOCHS = declare(
    "epochs",
    EPOCH,
    column("learning_rate", DOUBLE, "At the epoch's last step"),
    column("loss", DOUBLE, "Mean training loss"),
    optional("accuracy", DOUBLE, "On the half being trained on, in eval mode"),
    column("augmented_share", DOUBLE, "The share of rows that were augmented"),
)

DYNAMICS = declare(
    "dynamics",
    EPOCH,
    ROW_ID,
    column("confidence", SINGLE, "The probability of the given label"),
    column("margin", SINGLE, "Its logit less the highest other one; correct when positive"),
)

CHECKPOINTS = declare(
    "checkpoints",
    EPOCH,
    column("file", TEXT, "A safetensors file, relative to this table"),
    column("sha256", TEXT, "Checked on every load"),
)

REPRESENTATIONS = declare(
    "representations",
    ROW_ID,
    column("features", VECTOR, "The input of the last linear layer, after the last epoch"),
)

HELD_OUT = declare(
    "held_out",
    ROW_ID,
    column("probabilities", VECTOR, "Of each class in sorted order, averaged over the epochs"),
    added(
        optional("classes", INTEGERS, "With many classes, the few that `probabilities` are of"),
        version=2,
    ),
)

SUBSET_HITS = declare(
    "subset_hits",
    EXAMPLE_ID,
    column("is_correct", FLAG, "Whether the network of the other half predicts its label"),
    column("confidence", SINGLE, "That label's probability"),
)

RAW_VOG = declare(
    "raw_vog",
    EPOCH,
    ROW_ID,
    column("raw_vog", SINGLE, "Equation 5 over the checkpoints up to this epoch"),
)

FITTED = declare(
    "fitted",
    ROW_ID,
    column("is_fitted", FLAG, "Whether an augmented run ends up predicting the row as labelled"),
)

_PREDICTION = (
    EXAMPLE_ID,
    column("predicted_label", TEXT, "For a test example, after the last epoch"),
)

TEST_PREDICTIONS = declare("test_predictions", *_PREDICTION)

RETRAINED = declare(
    "retrained",
    column("variant", TEXT, "The version of the data that was trained on"),
    column("rows", INTEGER, "Its size"),
    column("seed", INTEGER, "The training seed"),
    *_PREDICTION,
)
