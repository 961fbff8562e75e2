"""A second split by group: what is forgotten when a whole cluster of a class is held out."""
