"""twotails tells why examples are hard: mislabeled, rare or complex."""
