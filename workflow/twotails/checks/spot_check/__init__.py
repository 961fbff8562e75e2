"""A random sample for a person to check, and what the answers say of all the labels."""
