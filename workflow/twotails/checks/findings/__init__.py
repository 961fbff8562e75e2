"""What is true of a whole group of examples, in findings that a person can act on."""
