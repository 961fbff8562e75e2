"""Every study, for real at smoke scale and as a dry run at the published one."""

import re
import sys
from typing import get_args

import pandas as pd
import pytest

from made_up import save_text_model
from projects import ROOT, run, twotails
from twotails.config.names import StudyName
from twotails.data.downloads.stand_ins import make_stand_in
from twotails.store.tables.data import CSCORES

pytestmark = pytest.mark.slow

# The tables beside the claims, and the figures.
EXPECTED = {
    "long-tails": (
        {"test_accuracy", "vog_separation", "cscore_agreement"},
        {"figure_2_frequency", "figure_2_cscore", "auroc_by_epoch"},
    ),
    "mislabeled": ({"score_auroc", "group_times"}, {"histograms_cifar10", "histograms_mnist"}),
    "complex": ({"group_times"}, {"histograms"}),
    "rare": ({"group_times"}, {"times_by_subgroup_size"}),
    "mnist-map": ({"group_times"}, {"plane", "corners"}),
    "sst2": ({"earliest_forgotten", "group_times"}, {"histograms"}),
    "spurious": ({"background", "earliest_forgotten"}, {"background", "earliest_forgotten"}),
    "removal": ({"removal_accuracy"}, {"accuracy_by_count"}),
    "linear": ({"retention"}, {"retention"}),
}


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    """Runs a study once, and gives its output and its results folder."""
    done = {}

    def study(name):
        if name not in done:
            folder = tmp_path_factory.mktemp(name)
            line = f"study {name} --scale smoke --out 'my study'"
            if name == "sst2":
                line += f" --set model.backbone={save_text_model(folder / 'bert')}"
            if name == "complex":
                for data in ("cifar10", "mnist"):
                    make_stand_in(data, folder / "copies")
                line += " --data copies --set seeds=2"
            if name == "long-tails":
                line += " --set data.cscore_column="
            done[name] = twotails(folder, line), folder / "my study/results"
        return done[name]

    return study


@pytest.mark.parametrize("name", get_args(StudyName))
def test_a_study_leaves_claims_tables_figures_and_a_page(smoke, name):
    output, results = smoke(name)
    tables, figures = EXPECTED[name]
    files = {file.name for file in (results / name).glob("*/[!.]*")}
    assert files >= {f"{t}.{end}" for t in {"claims", *tables} for end in ("parquet", "md", "tex")}
    assert files >= {f"{figure}.{end}" for figure in figures for end in ("png", "pdf")}
    claims = pd.read_parquet(results / name / "tables/claims.parquet")
    assert claims["value"].notna().any()
    assert (claims.loc[claims["runs"] < 2, "outcome"] == "inconclusive").all()
    page = (results / name / "report.html").read_text()
    assert all(claim in page and claim in output for claim in claims["claim"])
    assert page.count("data:image/webp") == len(figures)
    assert ("data is made up" in output) == (name not in ("complex", "linear"))
    for link in re.findall(r'href="(\.\./[^"]+)"', page):
        assert (results / name / link).is_file()


def test_a_claims_value_is_what_the_runs_recorded(smoke):
    results = smoke("complex")[1]
    truth, rows = (
        pd.read_parquet(results / f"complex-merged/{name}.parquet")
        for name in ("truth", "assignments")
    )
    flipped = rows[rows["example_id"].isin(truth.loc[truth["is_mislabeled"], "example_id"])]
    is_clean_photo = rows["example_id"].str.startswith("cifar10/") & ~rows.index.isin(flipped.index)
    shares = []
    for seed in (0, 1):
        lost = []
        for half, photos in rows[is_clean_photo].groupby("half"):
            a, b = (
                pd.read_parquet(
                    results
                    / f"complex-merged/runs/{split}/seed-{seed}/half-{half}/dynamics.parquet"
                )
                .groupby("row_id")["margin"]
                .last()[photos["row_id"]]
                for split in ("split_a", "split_b")
            )
            lost += (b[a > 0] <= 0).tolist()
        shares.append(sum(lost) / len(lost))
    claims = pd.read_parquet(results / "complex/tables/claims.parquet").set_index("claim")
    claim = claims.loc["Complex examples are not forgotten"]
    assert (claim["value"], claim["runs"]) == (pytest.approx(sum(shares) / 2), 2)


def test_without_published_cscores_the_estimated_ones_choose_the_atypical(smoke):
    folder = smoke("long-tails")[1] / "long-tails-cscore"
    both = CSCORES.read(folder / "cscores.parquet").merge(pd.read_parquet(folder / "truth.parquet"))
    is_atypical = both["stratum"] == "atypical"
    assert is_atypical.sum() == 40
    assert both.loc[is_atypical, "cscore"].max() <= both.loc[~is_atypical, "cscore"].min()
    assert both.loc[is_atypical, "confidence"].mean() < both.loc[~is_atypical, "confidence"].mean()
    assert not list(folder.glob("runs/split_*"))


def test_a_finished_study_is_not_run_again(smoke):
    folder = smoke("spurious")[1].parents[1]
    line = "study spurious --scale smoke --out 'my study'"
    assert "Nothing to be done" in twotails(folder, f"{line} -- -n")


@pytest.mark.parametrize(
    ("name", "rule", "jobs"),
    [
        ("long-tails", "train_augmented", 21),
        ("mislabeled", "finetune_split_b", 20),
        ("complex", "finetune_split_b", 10),
        ("rare", "finetune_split_b", 20),
        ("mnist-map", "finetune_split_b", 10),
        ("sst2", "finetune_split_b", 20),
        ("spurious", "finetune_split_b", 10),
        ("removal", "retrain_after_removal", 100),
        ("linear", "simulate_linear", 1),
    ],
)
def test_the_published_scale_passes_a_dry_run(tmp_path, name, rule, jobs):
    command = [sys.executable, "-m", "snakemake", "all", "-s", ROOT / "Snakefile", "-n"]
    command += ["--config", "scale=paper", "--configfile", ROOT / f"workflow/presets/{name}.yaml"]
    output = run(command, tmp_path)
    assert re.search(rf"^{rule} +{jobs}$", output, re.M)
    assert re.search(r"^render_study +1$", output, re.M)


def test_a_small_run_cannot_pass_for_the_published_one(smoke):
    folder = smoke("linear")[1].parents[1]
    line = "study linear --scale smoke --out 'my study'"
    assert "--scale" in twotails(folder, f"{line} --set scale=paper", succeeds=False)
    output = twotails(folder, f"{line} --set device=cpu -- --config scale=paper", succeeds=False)
    assert "written at smoke scale" in output


def test_a_missing_local_copy_is_one_message(tmp_path):
    (tmp_path / "copies").mkdir()
    output = twotails(tmp_path, "study rare --out out --data copies", succeeds=False)
    assert re.fullmatch(r"twotails: error: .*copies/cifar100 does not exist.*--data\.\n", output)
