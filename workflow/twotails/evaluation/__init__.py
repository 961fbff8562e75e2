"""Measures against a known truth, and the retraining proof."""
