"""The kinds of input: how each is checked, packed, embedded and shown."""
