"""Learning and forgetting by the size of an example's subgroup."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from twotails.errors import UserError
from twotails.report.style import COLOURS
from twotails.store.tables.data import EXAMPLES
from twotails.store.tables.studies import GROUP_TIMES
from twotails.studies.claims import Claim, Findings
from twotails.studies.results import Results, all_runs
from twotails.studies.times import forgotten_sooner, group_times, learnt_later


def conclude(experiments: list[Results]) -> Findings:
    # The two kinds share their orderings, so pooling them would count each twice.
    plain = [each for each in experiments if not each.has_flips] or experiments
    flipped = [each for each in experiments if each.has_flips] or experiments
    runs, with_flips = (
        pd.concat(map(_with_sizes, some), ignore_index=True) for some in (plain, flipped)
    )
    sizes = sorted(runs["size"].unique())
    rare, common = _name(sizes[0]), _name(sizes[-1])
    learnt = runs[runs["is_learnt"]]
    late, soon = learnt_later(learnt, rare, than=common), forgotten_sooner(runs, rare, than=common)
    claims = [
        Claim(
            "Rare examples are learnt late",
            "AUROC of learning time, smallest against largest subgroups",
            late,
            above=0.5,
        ),
        Claim(
            "Rare examples are forgotten late",
            "AUROC of forgetting time, mislabeled against smallest subgroups",
            forgotten_sooner(with_flips, "mislabeled", than=rare),
            above=0.5,
        ),
        Claim(
            "Forgetting time is nearly independent of subgroup size",
            "AUROC of forgetting time, smallest against largest subgroups",
            soon,
            above=0.4,
            below=0.6,
        ),
        Claim(
            "It depends on the size less than learning time does",
            "Distance from 0.5 of the first AUROC, less that of the third",
            abs(late - 0.5) - abs(soon - 0.5),
            above=0,
        ),
    ]
    tables = {GROUP_TIMES: group_times(with_flips, [*map(_name, sizes), "mislabeled"])}
    return Findings(claims, tables, {"times_by_subgroup_size": _draw(with_flips)})


def _name(size: int) -> str:
    return f"subgroups of {size}"


def _with_sizes(experiment: Results) -> pd.DataFrame:
    """By the size that each subgroup was dealt: `limit` may have left it fewer."""
    dealt = sorted(experiment.settings.data.subgroup_sizes, reverse=True)
    if not dealt:
        raise UserError(f"this study needs `data.subgroup_sizes` in {experiment.settings.name!r}.")
    examples = experiment.read(EXAMPLES)
    counts = examples.groupby(["label", "subgroup"]).size()
    places = counts.groupby("label").rank(method="first", ascending=False).astype(int) - 1
    sizes = examples.join(places.map(dealt.__getitem__).rename("size"), on=["label", "subgroup"])
    runs = all_runs([experiment]).merge(sizes[["example_id", "size"]])
    return runs.assign(group=runs["size"].map(_name).mask(runs["is_mislabeled"], "mislabeled"))


def _draw(runs: pd.DataFrame) -> Figure:
    learnt = runs[runs["is_learnt"]]
    panels = {
        "learning_time": "Learning time (epoch)",
        "is_forgotten": "Share forgotten",
        "forgetting_time": "Forgetting time, if so (epoch)",
    }
    keys = ["run", "size"]
    means = learnt[~learnt["is_mislabeled"]].groupby(keys)[list(panels)].mean().reset_index()
    figure = Figure((10, 3.2), layout="constrained")
    for axes, (column, label) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        colour = COLOURS["rare"]
        sns.pointplot(
            means, x="size", y=column, errorbar="sd", color=colour, label="clean", ax=axes
        )
        flipped = learnt.loc[learnt["is_mislabeled"], column].mean()
        axes.axhline(flipped, color=COLOURS["mislabeled"], linestyle="--", label="mislabeled")
        axes.set(xlabel="Subgroup size", ylabel=label)
        axes.legend(frameon=False).set_visible(column == "learning_time")
    figure.suptitle("Means, with their standard deviation over orderings", fontsize=11)
    sns.despine(figure)
    return figure
