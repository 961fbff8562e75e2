"""How Snakemake starts the stages on this machine, and what it says when they end."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from joblib import cpu_count

from twotails.errors import ERROR_MARK
from twotails.plan import Plan
from twotails.warm import server

MOST_THREADS = 8


class Launcher:
    def __init__(self, plan: Plan, *, uses_conda: bool) -> None:
        self.plan = plan
        self.started = time.time()
        # A Path, because Snakemake does not track those: a moved environment retrains nothing.
        self.python = Path("python" if uses_conda else sys.executable)
        self.cores = cpu_count()
        # Independent of --cores, so that the tables are too. The two halves train side by side.
        self.threads = plan.config.threads or max(1, min(self.cores // 2, MOST_THREADS))
        has_nvidia = shutil.which("nvidia-smi") is not None
        self.gpus = int(
            plan.config.device == "cuda" or (plan.config.device == "auto" and has_nvidia)
        )

    def warm_up(self, *, is_local: bool) -> None:
        # Elsewhere, the system's own libraries do not survive a fork.
        if is_local and sys.platform == "linux" and self.python.is_absolute():
            with suppress(OSError):  # Jobs then start by themselves.
                self._server = server.start()

    def say_what_was_found(self) -> None:
        config = self.plan.config
        names = [each.name for each in config.repeated_experiments]
        for name in [config.study.name] if config.study.name else names:
            if summary := self._read_if_new(Path(self.plan.paths_of(name).summary)):
                print(f"\n{summary}", end="", flush=True)

    def say_what_went_wrong(self) -> None:
        """Parallel jobs tend to fail alike, so each experiment reports its first error only."""
        errors = []
        for name in filter(None, [*self.plan.experiments, self.plan.config.study.name]):
            logs = map(
                self._read_if_new, sorted(Path(self.plan.paths_of(name).logs).rglob("*.log"))
            )
            errors += [log[log.index(ERROR_MARK) :] for log in logs if ERROR_MARK in log][:1]
        for error in dict.fromkeys(errors):
            print(f"\n{error}", end="", file=sys.stderr, flush=True)

    def _read_if_new(self, file: Path) -> str:
        is_new = file.exists() and file.stat().st_mtime >= self.started
        return file.read_text(encoding="utf-8", errors="replace") if is_new else ""
