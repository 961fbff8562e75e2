"""What is run again and what is left alone, after changes, kills and mistakes."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from joblib import cpu_count

from made_up import write_image_parquet
from projects import ROOT, Project, run

pytestmark = pytest.mark.slow

TRAINING = {"train_split_a", "finetune_split_b", "train_augmented"}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    data = write_image_parquet(tmp_path_factory.mktemp("data") / "it's my data.parquet")
    return {
        "name": "tiny",
        "data": {"path": str(data)},
        "stratify": {"kind": "flips"},
        "model": {"name": "small_cnn", "width": 4},
        "seeds": 1,
        "split_a": {"epochs": 30, "batch_size": 8, "stop_after_fitted": 30},
        "split_b": {"epochs": 3},
        "augmented": {"policies": ["rolling"], "epochs": 6},
        "checkpoints": {"every": 3},
        "vog": {"shards": 2},
    }


@pytest.fixture(scope="module")
def finished(tmp_path_factory, experiment):
    project = Project(tmp_path_factory.mktemp("a finished run"), experiment)
    project.output = project.run()
    return project


@pytest.fixture
def copied(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    return Project(tmp_path / "copy", finished.experiment)


def test_a_figure_setting_retrains_nothing(copied):
    before = {file: file.stat().st_mtime_ns for file in copied.results.rglob("*.parquet")}
    copied.run(figures={"formats": ["pdf"]})
    assert {file: file.stat().st_mtime_ns for file in before} == before
    assert {file.suffix for file in copied.results.glob("figures/[!.]*")} == {".pdf"}


def test_split_bs_learning_rate_leaves_split_a_alone(finished):
    rules = finished.would_run(split_b={"learning_rate": "1e-3"})
    assert rules & TRAINING == {"finetune_split_b"}
    assert "score_vog" not in rules
    assert "diagnose" in rules


def test_one_more_seed_leaves_the_finished_runs_alone(finished):
    output = finished.run("-n", seeds=2)
    assert "rule check_disk" in output
    assert "seed=1" in output
    assert "seed=0" not in output
    assert "rule diagnose" in output


def test_checkpoints_that_cannot_fit_stop_the_run_before_its_first_epoch(finished, tmp_path):
    assert re.search(r"Disk: 22 checkpoints will take up to", finished.output)
    project = Project(tmp_path, finished.experiment)
    output = project.run(succeeds=False, split_a={"epochs": 10**12})
    assert output.count("Make room, or raise `checkpoints.every`") == 1
    assert not list(project.results.glob("runs/split_*/**/*.safetensors"))


def test_one_stage_is_rerun_alone(finished):
    assert finished.would_run("-R", "score_vog", "--until", "score_vog") == {"score_vog"}


def test_a_stage_runs_by_hand_and_shards_change_no_score(finished, tmp_path):
    results, run_folder = finished.results, finished.results / "runs/split_a/seed-0/half-1"
    (tmp_path / "settings.yaml").write_text("model: {name: small_cnn, width: 4}")
    flags = {
        "--settings": "settings.yaml",
        "--packed": results / "packed.parquet",
        "--assignments": results / "assignments.parquet",
        "--checkpoints": run_folder / "checkpoints.parquet",
        "--raw-vog": "vog.parquet",
    }
    words = [word for flag in flags.items() for word in flag]
    run([sys.executable, ROOT / "workflow/scripts/score_vog.py", *words], tmp_path)
    whole, sharded = (
        pd.read_parquet(path).sort_values(["epoch", "row_id"], ignore_index=True)
        for path in (tmp_path / "vog.parquet", run_folder / "vog")
    )
    assert len(whole) == 60 * 10
    pd.testing.assert_frame_equal(whole, sharded, rtol=1e-4)


def test_only_the_measuring_stages_read_the_truth(finished):
    jobs = re.findall(r"rule (\w+):\n\s+input: (.*)", finished.run("-n", "--forceall"))
    readers = {
        rule for rule, inputs in jobs if re.search(r"/(test_)?(truth|examples)\.parquet", inputs)
    }
    assert readers == {"describe_data", "stratify", "evaluate", "draw_figures", "render_tables"} | {
        "measure_proof",
        "compare_policies",
        "render_report",
    }
    assert "label" not in pd.read_parquet(finished.results / "inputs.parquet")


def test_no_more_jobs_run_at_once_than_there_are_cores(finished):
    running, most = set(), 0
    pattern = r"jobid: (\d+)\n(?:.*\n){1,4}?.*real_cores|Finished jobid: (\d+)"
    for started, ended in re.findall(pattern, finished.output):
        running = (running | {started}) - {ended, ""}
        most = max(most, len(running))
    assert 1 <= most <= cpu_count()


def kill_while_training(project, log):
    """SIGKILL Snakemake and all its jobs, once the log shows a few epochs."""
    process = subprocess.Popen(project.command(), cwd=project.folder, stderr=subprocess.DEVNULL)
    while process.poll() is None and not (log.exists() and "epoch 5/" in log.read_text()):
        time.sleep(0.005)
    for pid in [process.pid, *(job.pid for job in psutil.Process(process.pid).children(True))]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def test_a_killed_run_resumes_to_the_same_tables(finished, tmp_path):
    project = Project(tmp_path, finished.experiment)
    log = project.results / "logs/split_a/seed-0/half-0.log"
    kill_while_training(project, log)
    assert not (project.results / "runs/split_a/seed-0/half-0/dynamics.parquet").exists()
    project.run("--unlock")
    project.run("--rerun-incomplete")
    assert int(re.search(r"resuming after epoch (\d+)", log.read_text())[1]) >= 5
    assert "epoch 1/" not in log.read_text()
    for pattern in ("*.parquet", "*.safetensors"):
        assert project.stored(pattern) == finished.stored(pattern)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"split_a": {"epocs": 3}}, "unknown key 'epocs'. Did you mean 'epochs'?"),
        ({"data": {"path": "nowhere.parquet"}}, "nowhere.parquet does not exist"),
    ],
)
def test_a_mistake_in_the_config_is_one_line(experiment, tmp_path, change, cause):
    output = Project(tmp_path, experiment).run(succeeds=False, **change)
    assert output.count(cause) == 1
    assert len(output.splitlines()) <= 3
    assert not (tmp_path / "results").exists()


def test_a_nan_loss_is_one_message_and_leaves_no_output(copied):
    output = copied.run(succeeds=False, split_b={"learning_rate": 1e30})
    assert output.count("Lower `split_b.learning_rate`") == 1
    assert "Traceback" not in output
    assert not list(copied.results.glob("runs/split_b/seed-0/half-0/*.parquet"))
    assert not list(copied.results.rglob(".draft*"))
