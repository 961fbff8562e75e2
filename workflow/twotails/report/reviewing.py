"""Where the review stands, in plain words."""

from collections.abc import Iterator

from twotails.checks.spot_check.estimate import FEWEST_ANSWERS
from twotails.store.tables.table import Notes


def describe_review(findings: Notes) -> Iterator[str]:
    """From the notes of the verdicts. Nothing, until something has been reviewed."""
    review = findings.get("review")
    if not review or not review["reviewed"]:
        return
    if answers := findings.get("spot_check_answers"):
        yield f"That share and its 95% interval come from {answers:,} answers to the spot check."
    else:
        yield (
            "Picked examples cannot show how many labels are wrong. The spot check can, once its "
            f"first {FEWEST_ANSWERS} rows or more are answered."
        )
    low, high = review["left_interval"]
    left = f"About {review['left']:,.0f} wrong label(s) are likely left ({low:,.0f} to {high:,.0f})"
    if findings.get("is_lower_bound"):
        left = (
            f"Between {low:,.0f} and {high:,.0f} wrong labels are left"
            if low >= 1
            else f"Up to {high:,.0f} wrong labels may be left"
        )
    yield (
        f"{review['reviewed']:,} example(s) are reviewed, and {review['found']:,} of them newly "
        f"relabelled. {left}."
    )
    if findings.get("is_lower_bound"):
        return  # The probabilities may be too low to say where review stops paying.
    if review["worth_a_look"]:
        yield (
            f"The {review['worth_a_look']:,} most doubtful of the rest should hold "
            f"{review['wrong_among_those']:,.0f} of those. Beyond them, it takes over ten looks to "
            "find one."
        )
    else:
        yield "Further review hardly pays: it would take over ten looks to find a wrong label."
