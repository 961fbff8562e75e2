"""The earliest-forgotten horses stand before blue, and the planes before green."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from PIL import Image

from twotails.errors import UserError
from twotails.modalities.pictures import decode_image, image_source
from twotails.report.contents import read_contents
from twotails.report.style import COLOURS
from twotails.store.tables.data import ASSIGNMENTS, INPUTS
from twotails.store.tables.studies import BACKGROUND, EARLIEST_FORGOTTEN
from twotails.studies.claims import Claim, Findings, auroc, mean_and_sd
from twotails.studies.figures import draw_rows_of_images
from twotails.studies.results import Results, all_runs
from twotails.studies.sst2 import list_earliest
from twotails.studies.times import each_run, earliest_forgotten_first

EARLIEST_SHARE = 0.02
BORDER_SHARE = 1 / 8
EARLIEST, REST = "earliest forgotten", "the rest"


def conclude(experiments: list[Results]) -> Findings:
    for each in experiments:
        labels, kind = set(each.read(ASSIGNMENTS)["label"]), each.stored(INPUTS).notes["kind"]
        if kind != "image" or not labels >= {"horse", "airplane"}:
            raise UserError("this study's claims need images labelled horse and airplane.")
    runs, first = pd.concat(map(_with_backgrounds, experiments), ignore_index=True), experiments[0]
    horses, planes = (runs[runs["label"] == label] for label in ("horse", "airplane"))
    claims = [
        Claim(
            "The earliest-forgotten horses have blue backgrounds",
            "AUROC of the border's blueness, earliest 2% against other horses",
            each_run(horses, _earliest_are_bluer),
            above=0.5,
        ),
        Claim(
            "The earliest-forgotten planes have green backgrounds",
            "AUROC of the border's greenness, earliest 2% against other planes",
            1 - each_run(planes, _earliest_are_bluer),
            above=0.5,
        ),
    ]
    rows = {}
    for label, scores in first.scores().groupby("label"):
        rows[f"Earliest forgotten: {label}"] = earliest_forgotten_first(scores)
        rows[f"At random: {label}"] = scores.sample(frac=1, random_state=0)
    means = runs.groupby(["label", "group", "run"], as_index=False)["blueness"].mean()
    tables = {
        BACKGROUND: mean_and_sd(means, ["label", "group"], "blueness"),
        EARLIEST_FORGOTTEN: list_earliest(first),
    }
    figures = {
        "earliest_forgotten": draw_rows_of_images(rows, first.stored(INPUTS)),
        "background": _draw(runs),
    }
    return Findings(claims, tables, figures)


def blueness(image: Image.Image) -> float:
    """Blue less green, from -1 to 1, averaged over the border, which is mostly background."""
    pixels = np.asarray(image.convert("RGB"), dtype=np.float32)
    width = max(1, round(BORDER_SHARE * min(image.size)))
    is_border = np.ones(pixels.shape[:2], dtype=bool)
    is_border[width:-width, width:-width] = False
    _, green, blue = pixels[is_border].mean(axis=0)
    return float(blue - green) / 255


def _with_backgrounds(experiment: Results) -> pd.DataFrame:
    runs = all_runs([experiment]).assign(group=REST)
    contents = read_contents(experiment.stored(INPUTS), runs["example_id"].unique())
    colours = {row["example_id"]: blueness(decode_image(image_source(row))) for row in contents}
    for _, scores in runs.groupby(["run", "label"]):
        count = max(1, round(EARLIEST_SHARE * len(scores)))
        runs.loc[earliest_forgotten_first(scores).index[:count], "group"] = EARLIEST
    return runs.assign(blueness=runs["example_id"].map(colours))


def _earliest_are_bluer(run: pd.DataFrame) -> float:
    return auroc(*(run.loc[run["group"] == group, "blueness"] for group in (EARLIEST, REST)))


def _draw(runs: pd.DataFrame) -> Figure:
    figure = Figure((7, 2.8), layout="constrained")
    colours = {REST: COLOURS["typical"], EARLIEST: COLOURS["mislabeled"]}
    axes = sns.boxplot(
        runs.sort_values("label"),
        x="blueness",
        y="label",
        hue="group",
        hue_order=list(colours),
        palette=colours,
        gap=0.15,
        showfliers=False,
        ax=figure.subplots(),
    )
    axes.set(xlabel="Colour of the border (blue less green)", ylabel="Class")
    sns.move_legend(
        axes, "lower center", bbox_to_anchor=(0.5, 1), ncol=2, title=None, frameon=False
    )
    sns.despine(figure)
    return figure
