"""The linear model of the second-split paper: x = mu_group + noise, and f(x) = w . x."""

import numpy as np
import pandas as pd

from twotails.config.study import Linear
from twotails.errors import UserError
from twotails.seeds import derive_seed

RECORDED_STEPS = 60


def simulate(settings: Linear, repeat: int) -> pd.DataFrame:
    """Rows of the simulation table: train on split A, go on with split B, and watch A."""
    rng = np.random.default_rng(derive_seed(settings.seed + repeat, "linear"))
    a, kinds = draw_split(settings, rng, has_rare=True)
    b, _ = draw_split(settings, rng, has_rare=False)
    weights = descend(np.zeros(settings.dimensions), a, settings.learning_rate, settings.steps_a)
    marks = np.unique(np.geomspace(1, settings.steps_b, RECORDED_STEPS).round().astype(int))
    pieces, done = [], 0
    for step in [0, *marks]:
        weights, done = descend(weights, b, settings.learning_rate, step - done), step
        kept = pd.Series(a @ weights > 0, name="kept").groupby(kinds).mean()
        pieces.append(kept.rename_axis("kind").reset_index().assign(step=step))
    return pd.concat(pieces).assign(repeat=repeat)


def draw_split(
    settings: Linear, rng: np.random.Generator, *, has_rare: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each example times its label, so that its margin is a dot product with w; and its kind."""
    k, groups_per_class = settings.signal_dimensions, 2 + settings.rare_groups
    if 2 * groups_per_class * k > settings.dimensions:
        raise UserError(
            f"{2 * groups_per_class} groups need {k} coordinates each. "
            "Raise `study.linear.dimensions`."
        )
    signed, kinds = [], []
    for label, first in ((1, 0), (-1, groups_per_class)):
        parts = [
            ("typical", first, settings.typical_size, label, 1.0),
            ("mislabeled", first, settings.mislabeled_size, -label, 1.0),
            ("complex", first + 1, settings.complex_size, label, settings.complex_signal_share),
        ]
        parts += [
            ("rare", first + n, 1, label, 1.0) for n in range(2, groups_per_class) if has_rare
        ]
        for kind, group, size, given, strength in parts:
            inputs = rng.normal(0, settings.noise, (size, settings.dimensions))
            inputs[:, group * k : (group + 1) * k] += strength * settings.signal
            signed.append(given * inputs)
            kinds += [kind] * size
    return np.vstack(signed), np.array(kinds)


def descend(weights: np.ndarray, signed: np.ndarray, rate: float, steps: int) -> np.ndarray:
    """Gradient descent on mean(exp(-margin)), with each step divided by that loss.

    That keeps the direction of every step, and reaches in t steps the margins for which a fixed
    rate needs about exp(t). A step adds a mix of the examples, so only the mix is tracked.
    """
    if steps == 0:
        return weights
    products, margins, mix = signed @ signed.T, signed @ weights, np.zeros(len(signed))
    for _ in range(steps):
        now = margins + products @ mix
        losses = np.exp(now.min() - now)  # All scaled alike, so that they cannot underflow.
        mix += losses * (rate / losses.sum())
    return weights + mix @ signed
