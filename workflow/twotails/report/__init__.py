"""Measurements against the truth, figures and tables. Only this layer reads the truth."""
