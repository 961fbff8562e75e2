"""From verdicts and decisions to a cleaned copy of the user's labels."""
