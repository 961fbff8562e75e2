"""Tuned paths that compute what the plain ones do, sooner."""
