"""Fetch the public data sets once, check them and keep them in a cache."""
