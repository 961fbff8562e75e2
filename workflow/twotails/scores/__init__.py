"""Scores as plain functions, arrays in and out, and the verdicts drawn from them."""
