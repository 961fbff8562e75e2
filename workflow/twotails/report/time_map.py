"""Learning time against forgetting time, with a histogram on each margin."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from twotails.report.style import COLOURS

MOST_POINTS = 20_000


def draw_time_map(verdicts: pd.DataFrame, truth: pd.DataFrame) -> Figure:
    """Coloured by the true stratum where that is known, else by verdict."""
    hue = "stratum" if truth["stratum"].nunique() > 1 else "verdict"
    points = verdicts.merge(truth, on="example_id") if hue == "stratum" else verdicts
    return draw_plane(points, hue, COLOURS)


def draw_plane(points: pd.DataFrame, hue: str, colours: dict) -> Figure:
    points = points.sample(min(len(points), MOST_POINTS), random_state=0)
    x, last_x, never_x = place_times(points["learning_time"], points["never_learnt_share"])
    y, last_y, never_y = place_times(points["forgetting_time"], points["never_forgotten_share"])
    # What was never learnt has no forgetting time: it gets a line of its own below the first epoch.
    unlearnt_y = last_y + 1 - never_y
    y = np.where(x == never_x, unlearnt_y, y)
    jitter = np.random.default_rng(0).uniform(-0.4, 0.4, (2, len(points)))
    points = points.assign(x=x, y=y, near_x=x + jitter[0], near_y=y + jitter[1])
    # Small groups are drawn last, on top.
    points = points.iloc[np.argsort(-points.groupby(hue)[hue].transform("size").to_numpy())]

    order = [name for name in colours if name in set(points[hue])]
    shared = {"data": points, "hue": hue, "hue_order": order, "palette": colours}
    grid = sns.JointGrid(height=6.5, ratio=4)
    sns.scatterplot(x="near_x", y="near_y", s=10, alpha=0.6, lw=0, ax=grid.ax_joint, **shared)
    shares = {"stat": "proportion", "common_norm": False, "discrete": True, "element": "step"}
    sns.histplot(x="x", ax=grid.ax_marg_x, legend=False, **shares, **shared)
    sns.histplot(y="y", ax=grid.ax_marg_y, legend=False, **shares, **shared)
    mark_epochs(grid.ax_joint.xaxis, last_x, {never_x: "never"})
    unlearnt_mark = {unlearnt_y: "not learnt"} if (x == never_x).any() else {}
    mark_epochs(grid.ax_joint.yaxis, last_y, {never_y: "never"} | unlearnt_mark)
    grid.set_axis_labels("Learning time (epoch of split A)", "Forgetting time (epoch of split B)")
    sns.move_legend(
        grid.ax_joint, "lower left", bbox_to_anchor=(1.01, 1.01), frameon=False, markerscale=2
    )
    plt.close(grid.figure)  # Or pyplot would keep it, and a notebook show it.
    return grid.figure


def place_times(times: pd.Series, never_share: pd.Series) -> tuple[np.ndarray, int, int]:
    """Positions on an axis, its last epoch, and where "never" (in most runs) stands beyond it."""
    last = int(np.ceil(times.fillna(1).max()))
    never = last + max(2, round(last / 8))
    return np.where(is_never(times, never_share), never, times), last, never


def is_never(times: pd.Series, never_share: pd.Series) -> pd.Series:
    return times.isna() | (never_share > 0.5)


def mark_epochs(axis: Axis, last: int, extra: dict[int, str]) -> None:
    ticks = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]).tick_values(1, max(last, 2))
    # A word beyond the last epoch is wider than a number, and would run into it.
    room = last if last < 10 or axis.axis_name == "y" else 0.9 * last  # type: ignore[attr-defined]
    marks = {int(tick): str(int(tick)) for tick in [1, *ticks] if 1 <= tick <= room} | extra
    axis.set_ticks(list(marks), list(marks.values()))
