"""The papers' scores: recorded curves, learning and forgetting time, and VoG."""
