"""The workflow on a real SLURM: `tests/slurm-local.sh start`, as `.ci/run` does."""

import re
import subprocess
import time

import pytest

from made_up import save_image_model, write_image_parquet
from projects import ROOT, TWOTAILS, Project, run

CLUSTER = [ROOT / "tests/slurm-local.sh", "run"]
PROFILE = ["--profile", ROOT / "workflow/profiles/slurm"]

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_shared_server")]


def slurm(*command):
    return subprocess.run([*CLUSTER, *command], capture_output=True, text=True).stdout


def jobs():
    """Every job that the cluster remembers, as scontrol describes it."""
    lines = slurm("scontrol", "show", "jobs", "--oneliner").splitlines()
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    if not slurm("sinfo"):
        pytest.skip("needs the one-node SLURM that `tests/slurm-local.sh start` gives, as root")
    folder = tmp_path_factory.mktemp("data")
    experiment = {
        "name": "tiny",
        "data": {"path": str(write_image_parquet(folder / "data.parquet"))},
        "stratify": {"kind": "flips"},
        "model": {"backbone": save_image_model(folder / "backbone"), "image_size": 16},
        "seeds": 1,
        "split_a": {"epochs": 60, "stop_after_fitted": 60},
        "split_b": {"epochs": 3},
        "checkpoints": {"every": 20},
        "vog": {"shards": 2},
        "retrain": {"enabled": False},
    }
    # Caches of their own, or the second run would not embed.
    return experiment, {"threads": 1, "embed_shards": 2, "cache_dir": "cache"}


@pytest.fixture(scope="module")
def submitted(tmp_path_factory, settings):
    """A run in which a training job is cancelled, and the config is edited under its retry."""
    experiment, top = settings
    project = Project(
        tmp_path_factory.mktemp("cluster"), experiment, top | {"slurm": {"partition": "main"}}
    )
    log = project.results / "logs/split_a/seed-0/half-0.log"
    output = project.folder / "output.txt"
    with (
        output.open("w") as sink,
        subprocess.Popen(
            [*CLUSTER, *project.command(*PROFILE)],
            cwd=project.folder,
            stdout=sink,
            stderr=sink,
        ) as snakemake,
    ):
        try:
            deadline = time.monotonic() + 600
            while not (log.exists() and "epoch 5/" in log.read_text()):
                assert snakemake.poll() is None, output.read_text()[-5000:]
                assert time.monotonic() < deadline, output.read_text()[-5000:]
                time.sleep(0.02)
            running = slurm("squeue", "--noheader", "--states=RUNNING", "--format=%i %k")
            slurm("scancel", re.search(r"(\d+) rule_train_split_a_\S+_0_0$", running, re.M)[1])
            project.experiment = experiment | {"name": "renamed", "split_a": {"epochs": 2}}
            project.command()
            assert snakemake.wait(600) == 0, output.read_text()[-5000:]
        finally:
            snakemake.terminate()
    project.jobs = [job for job in jobs() if job.get("WorkDir") == str(project.folder)]
    for job in project.jobs:
        job["rule"] = re.match(r"rule_(\w+?)_wildcards", job["Comment"])[1]
    return project


def test_gpu_rules_ask_for_a_gpu_and_small_rules_stay_local(submitted):
    asks = {(job["rule"], "gpu" in job.get("TresPerJob", "")) for job in submitted.jobs}
    with_gpu, of_the_head = {"embed_shard"}, {"train_split_a", "finetune_split_b", "score_vog"}
    without = {"ingest", "embed", "pack", "find_duplicates", "find_neighbours", "weigh_labels"}
    without |= of_the_head | {"score_rarity", "diagnose"}
    assert asks == {(rule, rule in with_gpu) for rule in with_gpu | without}
    rules = [job["rule"] for job in submitted.jobs]
    assert (rules.count("embed_shard"), rules.count("score_vog")) == (2, 2)


def test_a_cancelled_job_resumes_and_asks_for_more(submitted):
    log = (submitted.results / "logs/split_a/seed-0/half-0.log").read_text()
    assert 5 <= int(re.search(r"resuming after epoch (\d+)", log)[1]) < 60
    assert "epoch 60/60" in log
    tries = [job for job in submitted.jobs if re.search(r"train_split_a.*_0_0$", job["Comment"])]
    first, retry = sorted(tries, key=lambda job: int(job["JobId"]))
    assert (first["JobState"], retry["JobState"]) == ("CANCELLED", "COMPLETED")
    assert (first["TimeLimit"], retry["TimeLimit"]) == ("00:11:00", "00:22:00")
    assert int(retry["MinMemoryNode"][:-1]) == 2 * int(first["MinMemoryNode"][:-1])


def test_the_tables_equal_those_of_a_local_run(submitted, settings, tmp_path):
    local = Project(tmp_path, *settings)
    local.run()
    assert "verdicts.parquet" in local.stored()
    for pattern in ("*.parquet", "*.safetensors"):
        assert submitted.stored(pattern) == local.stored(pattern)


def test_a_job_that_sbatch_refuses_ends_the_audit_with_its_reason(settings, tmp_path):
    words = [
        settings[0]["data"]["path"],
        "--out",
        "out",
        "--slurm",
        "--set",
        "slurm.partition=nope",
    ]
    output = run([*CLUSTER, TWOTAILS, "audit", *words], tmp_path, succeeds=False)
    assert re.fullmatch(r"twotails: error: sbatch refused a job: .*nvalid partition.*\n", output)
    assert (tmp_path / "out/snakemake.log").read_text().count("sbatch failed") == 1
