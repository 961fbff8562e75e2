"""The threads, memory, time and GPU that each job asks for, from the size of its input."""

from collections.abc import Callable
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

from twotails.config.costs import WITHOUT_GPU, Work, core_seconds, threads_for
from twotails.config.experiment import Experiment
from twotails.modalities.registry import MODALITIES
from twotails.pipeline.launch import Launcher
from twotails.pipeline.stamps import source_bytes

BASE_MB, GPU_MB, LARGE_MODEL_MB, BASE_MINUTES = 2500, 3000, 4000, 10
# Assumed, not measured. A job that overruns is retried with more, and resumes.
GPU_SPEED_UP = 200
TIME_MARGIN = 3
USUAL_FILE_BYTES, MOST_MAPPED_BYTES = 20_000, 8 * 10**9


class Demands:
    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.plan = launcher.plan
        self.config = launcher.plan.config
        self._guesses: dict[str, int] = {}

    def threads(self, work: Work) -> Callable[[Any], int]:
        """By the machine's real cores, so that `--cores 8` on two gives the same tables."""

        def count(wildcards: Any) -> int:
            cores = None if self.launcher.is_cluster() else self.launcher.cores
            seconds = self._seconds(work, wildcards)
            return threads_for(work, seconds, cores=cores, wanted=self.config.threads)

        return count

    def resources(self, work: Work) -> dict[str, Callable[..., Any]]:
        slurm = self.config.slurm

        def gpus(wildcards: Any) -> int:
            experiment, device = self.plan.experiments[wildcards.experiment], self.config.device
            device = device if work == "embed" else experiment.device_for_training(device)
            is_wanted = work not in WITHOUT_GPU and self.launcher.uses_gpu(device)
            return int(is_wanted and not self._is_idle(work, wildcards))

        def mem_mb(wildcards: Any, attempt: int) -> int:
            needed = BASE_MB + GPU_MB * gpus(wildcards) + self._megabytes(work, wildcards)
            return min(attempt * needed, slurm.max_memory_mb)

        def runtime(wildcards: Any, threads: int, attempt: int) -> int:
            speed = GPU_SPEED_UP if gpus(wildcards) and work != "embed" else threads
            minutes = BASE_MINUTES + ceil(TIME_MARGIN * self._seconds(work, wildcards) / speed / 60)
            return min(attempt * minutes, slurm.max_minutes)

        def partition(wildcards: Any) -> str | None:
            return (slurm.gpu_partition if gpus(wildcards) else None) or slurm.partition

        return {
            "real_cores": lambda wildcards, threads: threads,
            "gpu": gpus,
            "mem_mb": mem_mb,
            "runtime": runtime,
            "slurm_partition": partition,
            "slurm_account": lambda wildcards: slurm.account,
            "gpu_model": lambda wildcards: slurm.gpu_type if gpus(wildcards) else None,
        }

    def _is_idle(self, work: Work, wildcards: Any) -> bool:
        if work == "retrain":
            tests = Path(self.plan.paths_of(wildcards.experiment).test_inputs)
            return tests.exists() and not _count_and_kind(tests, tests.stat().st_mtime_ns)[0]
        return work == "embed" and not self._seconds(work, wildcards)

    def _seconds(self, work: Work, wildcards: Any) -> float:
        """On one core."""
        experiment = self.plan.experiments[wildcards.experiment]
        examples, kind = self._examples_and_kind(experiment)
        if work != "embed":
            return core_seconds(work, experiment, examples)
        is_joining = self.config.embed_shards > 1 and "shard" not in wildcards.keys()  # noqa: SIM118
        return (
            0
            if is_joining
            else examples * MODALITIES[kind].embed_seconds / self.config.embed_shards
        )

    def _megabytes(self, work: Work, wildcards: Any) -> int:
        experiment = self.plan.experiments[wildcards.experiment]
        examples, _ = self._examples_and_kind(experiment)
        packed = Path(self.plan.paths_of(experiment.name).packed_array)
        packed_bytes = packed.stat().st_size if packed.exists() else 0
        # The array is memory-mapped, so room for it only saves reading.
        needed = min(packed_bytes, MOST_MAPPED_BYTES) + 3000 * examples
        if wildcards.get("policy") == "rolling":
            needed += 8 * packed_bytes  # VoG's sums, as floats for each pixel.
        if work == "score":  # A copy of the embeddings, or the networks' own features.
            needed += 2 * packed_bytes if experiment.model.embeds else 27_000 * examples
        is_large = experiment.model.name in ("finetune", "wide_resnet", "paper_wide_resnet")
        return ceil(needed / 1e6) + LARGE_MODEL_MB * is_large

    def _examples_and_kind(self, experiment: Experiment) -> tuple[int, str]:
        """Snakemake asks again once a job's inputs exist. Until then this is a guess."""
        inputs = Path(self.plan.paths_of(experiment.name).inputs)
        if not inputs.exists():
            if experiment.name not in self._guesses:
                self._guesses[experiment.name] = source_bytes(experiment.data) // USUAL_FILE_BYTES
            guess = self._guesses[experiment.name] or 60_000
            return min(filter(None, [guess, experiment.data.first, experiment.data.limit])), "image"
        return _count_and_kind(inputs, inputs.stat().st_mtime_ns)


@cache
def _count_and_kind(inputs: Path, modified: int) -> tuple[int, str]:
    """Every resource of every job asks. `modified` makes a rewritten table be read again."""
    from twotails.store.tables.data import INPUTS  # pandas would slow a run with nothing to do.

    return INPUTS.count(inputs), INPUTS.notes(inputs)["kind"]
