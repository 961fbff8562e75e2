"""How results are kept: schemas, file names, atomic writes and caches."""
