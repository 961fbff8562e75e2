"""The benchmarks take too long to run here, but a name that has moved must not break them."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.slow
def test_every_benchmark_can_be_imported():
    names = [file.stem for file in BENCHMARKS.glob("*.py")]
    command = [sys.executable, "-c", f"import {', '.join(names)}"]
    done = subprocess.run(command, cwd=BENCHMARKS, capture_output=True, text=True)
    assert (done.returncode, "speed" in names) == (0, True), done.stderr
