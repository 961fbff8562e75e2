"""Test accuracy without the earliest forgotten, the latest learnt or random examples."""

from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from twotails.data.labels import answers
from twotails.errors import UserError
from twotails.report.style import COLOURS
from twotails.store.paths import removal_runs
from twotails.store.tables.data import EXAMPLES
from twotails.store.tables.runs import RETRAINED
from twotails.store.tables.studies import REMOVAL_ACCURACY
from twotails.studies.claims import Claim, Exhibit, Findings, mean_and_sd
from twotails.studies.results import Results

FORGOTTEN, LEARNT, RANDOM, NOTHING = "earliest forgotten", "latest learnt", "random", "nothing"
WAYS = {FORGOTTEN: COLOURS["mislabeled"], LEARNT: COLOURS["complex"], RANDOM: COLOURS["typical"]}
SMALL_SHARE = 0.1
CAPTION = (
    "Each line is one way of choosing the examples to remove, and each mark the mean test accuracy "
    "of networks trained afresh without them. Bands are one standard deviation over the seeds."
)


def conclude(experiments: list[Results]) -> Findings:
    everything, claims = pd.concat(map(_accuracies, experiments), ignore_index=True), []
    for data, runs in everything.groupby("data", sort=False):
        over_all, over_small = (
            100 * some.groupby(["run", "removed"])["accuracy"].mean().unstack()
            for some in (runs, runs[runs["is_small"]])
        )
        claims += [
            Claim(
                f"Removing the earliest forgotten raises test accuracy ({data})",
                "Points gained, over the counts up to a tenth of the data",
                over_small.get(FORGOTTEN, float("nan")) - over_small[NOTHING],
                above=0,
            ),
            Claim(
                f"It is better than removing at random ({data})",
                "Points above random removal, over all counts",
                over_all[FORGOTTEN] - over_all[RANDOM],
                above=0,
            ),
            Claim(
                f"Removing the latest learnt hurts more than at random ({data})",
                "Points above random removal, over all counts",
                over_all[LEARNT] - over_all[RANDOM],
                below=0,
            ),
        ]
    table = mean_and_sd(everything, ["data", "removed", "count"], "accuracy")
    exhibit = Exhibit("accuracy_by_count", _draw(everything), CAPTION, claims)
    return Findings([exhibit], {REMOVAL_ACCURACY: table})


def _accuracies(experiment: Results) -> pd.DataFrame:
    name = experiment.settings.name
    if not experiment.settings.retrain.removal_counts:
        raise UserError(f"this study needs `retrain.removal_counts` in {name!r}.")
    retrain = experiment.settings.retrain
    expected, pieces = answers(EXAMPLES.read(Path(experiment.paths.test_examples))), []
    for run in removal_runs(retrain.removal_counts, retrain.seeds):
        file = experiment.run_table(run, "retrained")
        predicted, notes = RETRAINED.read(file), RETRAINED.notes(file)
        is_right = predicted["predicted_label"] == predicted["example_id"].map(expected)
        ways = predicted["variant"].str.replace("_", " ").replace("original", NOTHING)
        piece = is_right.groupby(ways.rename("removed")).mean().rename("accuracy").reset_index()
        pieces.append(piece.assign(run=f"{name}/{notes['seed']}", count=notes["count"]))
    table = pd.concat(pieces).assign(data=experiment.title)
    examples = len(experiment.stored(EXAMPLES)) / (2 if retrain.like_split_a else 1)
    return table.assign(is_small=table["count"] <= SMALL_SHARE * examples)


def _draw(runs: pd.DataFrame) -> Figure:
    whole = runs[runs["removed"] == NOTHING]
    lines = pd.concat([runs.drop(whole.index), *(whole.assign(removed=way) for way in WAYS)])
    grid = sns.relplot(
        lines.assign(accuracy=100 * lines["accuracy"]).reset_index(drop=True),
        kind="line",
        x="count",
        y="accuracy",
        hue="removed",
        style="removed",
        hue_order=list(WAYS),
        palette=WAYS,
        markers=True,
        col="data",
        errorbar="sd",
        height=3.2,
        aspect=1.25,
        facet_kws={"sharey": False},
    )
    grid.set_axis_labels("Examples removed", "Test accuracy (%, mean and s.d.)")
    return grid.set_titles("Labels: {col_name}").figure
