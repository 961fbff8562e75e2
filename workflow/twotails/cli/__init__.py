"""The `twotails` command: a thin launcher of the workflow."""
