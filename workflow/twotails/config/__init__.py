"""Settings: their defaults, their checks and their descriptions."""
