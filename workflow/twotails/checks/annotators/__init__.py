"""Several people's labels for each example: their consensus, and how far each is right."""
