"""What the review page and `twotails export` agree on: the decisions file."""
