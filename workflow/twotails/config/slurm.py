"""Settings for a SLURM cluster. They change no result."""

from pydantic import Field, PositiveInt

from twotails.config.base import Settings


class Slurm(Settings):
    partition: str | None = None
    """Unset: the cluster's default."""
    gpu_partition: str | None = None
    """For the jobs that take a GPU. Unset: `partition`."""
    account: str | None = None
    """Unset: your default."""
    gpu_type: str | None = Field(None, pattern=r"^[\w.]+$")
    """Such as `a100`. Unset: any."""
    max_minutes: PositiveInt = 1440
    """No job asks for longer. Set it to the partition's limit."""
    max_memory_mb: PositiveInt = 120_000
    """No job asks for more. Set it to what a node has."""
