"""A Tale of Two Long Tails: does augmentation pull noisy and atypical examples apart?"""

from collections.abc import Iterator
from itertools import pairwise

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from twotails.evaluation.measures import vog_by_stratum
from twotails.report.vog_by_epoch import draw_vog_by_epoch, sketch_ranks
from twotails.store.tables.data import ASSIGNMENTS, CSCORES, TRUTH
from twotails.store.tables.evaluation import ACCURACY, SEPARATION
from twotails.store.tables.scores import VOG
from twotails.store.tables.studies import CSCORE_AGREEMENT, TEST_ACCURACY, VOG_SEPARATION
from twotails.store.tables.table import Table
from twotails.studies.claims import Claim, Findings, mean_and_sd
from twotails.studies.results import Results

POLICIES = ["none", "standard", "rolling"]
DATA_SETS = {"frequency_noise": "Frequency", "cscore_noise": "C-score", "none": "clean"}
# Table 1, and the baseline of section 2.3.
PUBLISHED = {
    "Frequency": {"none": 0.606, "standard": 0.677, "rolling": 0.720},
    "C-score": {"none": 0.721, "standard": 0.769, "rolling": 0.787},
    "clean": {"standard": 0.9311},
}


def conclude(experiments: list[Results]) -> Findings:
    accuracy, separation = (_gather(experiments, table) for table in (ACCURACY, SEPARATION))
    accuracy = accuracy.rename(columns={"test_accuracy": "accuracy"})
    last = separation[separation["epoch"] == separation.groupby("data")["epoch"].transform("max")]
    table_1 = mean_and_sd(accuracy, ["data", "policy"], "accuracy")
    table_1["published"] = [
        PUBLISHED.get(row.data, {}).get(row.policy) for row in table_1.itertuples()
    ]
    found = Findings(
        [*_accuracy_claims(accuracy), *_separation_claims(last)],
        {
            TEST_ACCURACY: table_1,
            VOG_SEPARATION: mean_and_sd(last, ["data", "target", "policy"], "auroc"),
        },
    )
    for each in experiments:
        ranks = sketch_ranks(
            vog_by_stratum(each.stored(VOG), each.read(ASSIGNMENTS), each.read(TRUTH))
        )
        if not ranks.empty:
            found.figures[f"figure_2_{each.title}"] = draw_vog_by_epoch(ranks)
        if each.settings.estimates_cscores:
            notes, count = each.stored(CSCORES).notes, len(each.stored(CSCORES))
            row = {"examples": count, "spearman": notes["spearman_with_published"]}
            found.tables[CSCORE_AGREEMENT] = pd.DataFrame([row | {"rounds": notes["rounds"]}])
    if not separation.empty:
        found.figures["auroc_by_epoch"] = _draw_separation(separation)
    return found


def _gather(experiments: list[Results], table: Table) -> pd.DataFrame:
    pieces = [
        each.read(table).assign(data=DATA_SETS.get(each.settings.stratify.kind, each.title))
        for each in experiments
    ]
    in_order = {"key": lambda names: names.map(POLICIES.index), "kind": "stable"}
    return pd.concat([rows.sort_values("policy", **in_order) for rows in pieces], ignore_index=True)


def _by_seed(rows: pd.DataFrame, columns: str, measure: str, wanted: list[str]) -> pd.DataFrame:
    return rows.pivot_table(measure, "seed", columns).reindex(columns=wanted)


def _accuracy_claims(accuracy: pd.DataFrame) -> Iterator[Claim]:
    for data, rows in accuracy[accuracy["data"] != "clean"].groupby("data", sort=False):
        points = 100 * _by_seed(rows, "policy", "accuracy", POLICIES)
        for worse, better in pairwise(POLICIES):
            yield Claim(
                f"{better.capitalize()} augmentation is more accurate than {worse} ({data})",
                "Points of test accuracy gained",
                points[better] - points[worse],
                above=0,
            )


def _separation_claims(last: pd.DataFrame) -> Iterator[Claim]:
    for target, of_target in last.groupby("target", sort=False):
        for data, rows in of_target.groupby("data", sort=False):
            aurocs, where = _by_seed(rows, "policy", "auroc", POLICIES), f"({data}, {target})"
            yield Claim(
                f"With standard augmentation, noisy examples rank above atypical ones {where}",
                "AUROC of VoG at the last epoch",
                aurocs["standard"],
                above=0.5,
            )
            for worse, better in pairwise(POLICIES):
                yield Claim(
                    f"{better.capitalize()} augmentation separates them more than {worse} {where}",
                    "AUROC gained",
                    aurocs[better] - aurocs[worse],
                    above=0,
                )
        aurocs = _by_seed(of_target, "data", "auroc", ["C-score", "Frequency"])
        yield Claim(
            f"C-score separates better than Frequency ({target})",
            "AUROC gained, over the policies",
            aurocs["C-score"] - aurocs["Frequency"],
            above=0,
        )


def _draw_separation(separation: pd.DataFrame) -> Figure:
    # One checkpoint has no variance, so its ranks are all tied.
    is_first = separation["epoch"] == separation["epoch"].min()
    grid = sns.relplot(
        separation if is_first.all() else separation[~is_first],
        kind="line",
        x="epoch",
        y="auroc",
        hue="policy",
        style="policy",
        palette=dict(zip(POLICIES, sns.color_palette("colorblind"), strict=False)),
        col="data",
        row="target",
        errorbar="sd",
        height=3,
        aspect=1.35,
    )
    grid.refline(y=0.5, color="0.6", linewidth=0.8).set_titles("{col_name}; target: {row_name}")
    return grid.set_axis_labels("Epoch", "AUROC, noisy > atypical").figure
