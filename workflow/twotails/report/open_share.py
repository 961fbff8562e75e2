"""The share of wrong labels in plain words, where the labels alone only bound it."""

NO_LOWER_BOUND, NO_UPPER_BOUND = "0.0%", "100.0%"


def describe_open_share(low: float, high: float) -> str:
    """A bound that rules nothing out is not given as a finding."""
    least, most = f"{low:.1%}", f"{high:.1%}"
    if least != NO_LOWER_BOUND:
        return f"At least {least} of the labels are wrong, and it may be up to {most}."
    if most != NO_UPPER_BOUND:
        return f"Up to {most} of the labels may be wrong."
    return "The audit cannot tell what share of the labels is wrong."
