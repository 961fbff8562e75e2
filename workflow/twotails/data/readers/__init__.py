"""Readers of the files that users have.

`splits` finds out what a path holds. Each source (`folder`, `table`, `digits`) then gives a
`Listing`, which `scan` decodes. A new table format is a `Sheet`, registered in `formats`.
"""
