"""Every table that twotails stores, each with one declared schema."""
