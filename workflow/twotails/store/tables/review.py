"""Tables of what people say about the labels: reviewers and annotators."""

from twotails.store.tables.columns import (
    DOUBLE,
    EXAMPLE_ID,
    FLAG,
    INTEGER,
    TEXT,
    column,
    declare,
    optional,
)

SPOT_CHECK = declare(
    "spot_check",
    EXAMPLE_ID,
    column("turn", INTEGER, "1 was drawn first"),
    column("probability", DOUBLE, "Of being drawn at that turn, among those not drawn before"),
    column("p_mislabeled", DOUBLE, "Before any decision"),
)

DECISIONS = declare(
    "decisions",
    EXAMPLE_ID,
    column("decision", TEXT, "`accept`, `keep`, `relabel` or `drop`"),
    optional("new_label", TEXT, "The label that it is to have; null accepts the likeliest rival"),
)

EARLIER_REVIEWS = declare(
    "earlier_reviews",
    EXAMPLE_ID,
    optional("label_before_review", TEXT, "The label that the reviewer was shown"),
    optional("p_before_review", DOUBLE, "Its `p_mislabeled` at that time, before any decision"),
)

REVISED = declare(
    "revised",
    EXAMPLE_ID,
    column("p_mislabeled", DOUBLE, "As in the posteriors, given the annotators and the decisions"),
    column("rival_label", TEXT, "The likeliest other class, or the one that the reviewer chose"),
    optional("doubt", TEXT, "Why the label cannot be judged, if so"),
    optional("is_contradicted", FLAG, "Whether the other examples favour another class"),
    optional("review", TEXT, "`kept`, `relabelled` or `dropped`; `earlier` if an export says so"),
    column("p_before_review", DOUBLE, "`p_mislabeled` before any decision"),
)
