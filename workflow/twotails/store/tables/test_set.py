"""Tables about the test set itself."""

from twotails.store.tables.columns import (
    DOUBLE,
    EXAMPLE_ID,
    FLAG,
    SINGLE,
    TEXT,
    column,
    declare,
    optional,
)

_TEST_ID = "`test/` and then the test example's own id"

TEST_LABELS = declare("test_labels", EXAMPLE_ID, column("label", TEXT, "As the test set gives it"))

LEAKS = declare(
    "leaks",
    column("test_id", TEXT, _TEST_ID),
    column("example_id", TEXT, "The training example of which it is a copy; five at most"),
    column("distance", SINGLE, "0 for the same content, and about 1 for nothing in common"),
    column("is_exact", FLAG, "Whether the two have the very same content"),
)

TEST_VERDICTS = declare(
    "test_verdicts",
    column("example_id", TEXT, _TEST_ID),
    column("label", TEXT, "As the test set gives it"),
    column("verdict", TEXT, "`typical`, `mislabeled` or `undetermined`"),
    column("action", TEXT, "`keep`, `relabel` or `check by hand`"),
    column("reason", TEXT, "Why, in a few words"),
    optional("p_mislabeled", DOUBLE, "That the label is wrong; null if it is `undetermined`"),
    column("suggested_label", TEXT, "The label itself, unless the verdict is `mislabeled`"),
    column("is_leaked", FLAG, "Whether it is a copy of a training example"),
)
