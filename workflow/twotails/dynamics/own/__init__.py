"""The dynamics of the user's own model: a recorder for any loop, and the scores as functions."""
