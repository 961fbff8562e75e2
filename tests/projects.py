"""A working folder in which tests run the real Snakefile."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
TWOTAILS = Path(sys.executable).with_name("twotails")


class Project:
    def __init__(self, folder, experiment):
        self.folder = folder
        self.experiment = experiment
        self.results = folder / "results" / experiment["name"]

    def command(self, *flags, **changes):
        experiment = self.experiment | {
            key: self.experiment.get(key, {}) | value for key, value in changes.items()
        }
        (self.folder / "mine.yaml").write_text(yaml.safe_dump({"experiments": [experiment]}))
        snakemake = [sys.executable, "-m", "snakemake", "all", "--snakefile", ROOT / "Snakefile"]
        return [*snakemake, "--cores", "8", *flags, "--configfile", "mine.yaml"]

    def run(self, *flags, succeeds=True, **changes):
        return run(self.command(*flags, **changes), self.folder, succeeds=succeeds)

    def would_run(self, *flags, **changes):
        return set(re.findall(r"^(?:local)?rule (\w+):", self.run("-n", *flags, **changes), re.M))

    def stored(self, pattern="*.parquet"):
        return {
            str(file.relative_to(self.results)): file.read_bytes()
            for file in self.results.rglob(pattern)
        }


def twotails(folder, line, *, program=TWOTAILS, **options):
    return run([program, *shlex.split(line)], folder, **options)


def run(command, folder, *, succeeds=True):
    """Standard output and error, as a terminal would show them."""
    done = subprocess.run(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-5000:]
    return done.stdout
