"""Tables that describe the data, before any training."""

from twotails.tables.columns import (
    BYTES,
    DOUBLE,
    EXAMPLE_ID,
    FLAG,
    INTEGER,
    ROW_ID,
    TEXT,
    VECTOR,
    column,
    declare,
    optional,
)

EXAMPLES = declare(
    "examples",
    EXAMPLE_ID,
    column("label", TEXT, "As the data spells it, before any planted noise"),
    optional("true_label", TEXT, "From `data.truth_column`"),
    optional("group", TEXT, "From `data.group_column`"),
    optional("cscore", DOUBLE, "From `data.cscore_column`; low means atypical"),
)

INPUTS = declare(
    "inputs",
    EXAMPLE_ID,
    column("content_hash", TEXT, "SHA-256 of the image's bytes, the UTF-8 text or the vector"),
    optional("path", TEXT, "The absolute path of an image file"),
    optional("image", BYTES, "The encoded image, where it has no file of its own"),
    optional("text", TEXT, "The text"),
    optional("features", VECTOR, "A ready-made embedding"),
)

SKIPPED = declare("skipped", EXAMPLE_ID, column("reason", TEXT, "Why it was left out"))

PACKED = declare(
    "packed",
    EXAMPLE_ID,
    column("is_test", FLAG, "Whether it belongs to the test set"),
    column("position", INTEGER, "Its index in `packed.npy`"),
)

ASSIGNMENTS = declare(
    "assignments",
    ROW_ID,
    EXAMPLE_ID,
    column("label", TEXT, "As trained on"),
    column("half", INTEGER, "0 or 1"),
    column("fold", INTEGER, "The fold in which it is held out"),
    column("unit", INTEGER, "Rows of one unit (copies, duplicates, a group) are never separated"),
)

TRUTH = declare(
    "truth",
    EXAMPLE_ID,
    column("true_label", TEXT, "The right label"),
    column("is_mislabeled", FLAG, "Whether the label trained on differs from it"),
    column("stratum", TEXT, "`typical`, `atypical` or `noisy`"),
)
