"""All that exists for Snakemake's sake: the plan, the stages, their resources and their launch."""
