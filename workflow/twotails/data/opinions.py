"""What a table says of its own labels, as tables for the checks."""

import pandas as pd

from twotails.store.stored import Stored, hold
from twotails.store.tables.review import EARLIER_REVIEWS


def tabulate_opinions(rows: pd.DataFrame) -> dict[str, Stored]:
    """`rows` are those of a listing that are audited."""
    reviewed = rows[["example_id", "review"]].dropna().to_numpy()
    earlier = [(example_id, *before) for example_id, before in reviewed]
    return {
        "earlier_reviews": hold(
            EARLIER_REVIEWS, pd.DataFrame(earlier, columns=EARLIER_REVIEWS.schema.names)
        ),
    }
