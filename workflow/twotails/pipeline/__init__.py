"""All that exists for Snakemake's sake: the plan, the stages, their resources and their launch."""

# What the user typed, for the record of the run.
COMMAND_VARIABLE = "TWOTAILS_COMMAND"
