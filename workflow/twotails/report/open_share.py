"""The share of wrong labels in plain words, where the labels alone only bound it."""

NO_LOWER_BOUND, NO_UPPER_BOUND = "0.0%", "100.0%"


def are_worth_stating(low: float, high: float, examples: int) -> tuple[bool, bool]:
    """Whether each bound rules something out, both as a count and as a rounded share."""
    return (
        low * examples >= 1 and f"{low:.1%}" != NO_LOWER_BOUND,
        round(high * examples) < examples and f"{high:.1%}" != NO_UPPER_BOUND,
    )


def describe_open_share(low: float, high: float, examples: int) -> str:
    has_low, has_high = are_worth_stating(low, high, examples)
    if has_low:
        more = f"it may be up to {high:.1%}" if has_high else "it may be far more"
        return f"At least {low:.1%} of the labels are wrong, and {more}."
    if has_high:
        return f"Up to {high:.1%} of the labels may be wrong."
    return "The audit cannot tell what share of the labels is wrong."
