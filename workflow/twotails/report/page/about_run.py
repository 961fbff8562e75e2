"""How the run was made: a few plain facts, and the settings that had a part in it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from twotails.config.experiment import Experiment
from twotails.modalities.registry import MODALITIES

# A setting that counts only while another of its section has a certain value.
USED_WHEN = {
    "momentum": ("optimizer", "sgd"),
    "nesterov": ("optimizer", "sgd"),
    "warmup_share": ("schedule", "triangle"),
    "milestones": ("schedule", "steps"),
    "milestone_factor": ("schedule", "steps"),
    "flip_share": ("kind", "flips"),
}


def plain_facts(record: dict[str, Any]) -> dict[str, str]:
    """Those that are known. The record of release 0.1.0 has none of them."""
    side, date = record.get("image_size"), record.get("date")
    facts = {
        "Backbone": record.get("backbone"),
        "Image size": side and f"{side} pixels square",
        "Precision": record.get("precision"),
        "Device": record.get("device"),
        "Date": date and f"{datetime.fromisoformat(date):%Y-%m-%d %H:%M %Z}".strip(),
        "Command": record.get("command"),
    }
    return {name: value for name, value in facts.items() if value}


def used_settings(given: dict[str, Any], *, kind: str, has_proof: bool) -> dict[str, Any]:
    """Of an experiment, under the keys that `--set` takes."""
    experiment = Experiment.model_validate(given)
    is_used = {
        "scales.": False,
        "stratify.": experiment.stratify.kind != "none",
        "cscores.": experiment.estimates_cscores,
        "augmented.": bool(experiment.augmented.policies),
        "augmented.rolling.": "rolling" in experiment.augmented.policies,
        "retrain.": has_proof,
        "model.image_size": "image_size" in MODALITIES[kind].settings,
        "model.precision": experiment.model.embeds and bool(MODALITIES[kind].encoder),
        "model.max_tokens": "max_tokens" in MODALITIES[kind].settings,
    }
    unused = tuple(start for start, used in is_used.items() if not used)
    flat = dict(flatten(given))
    return {k: value for k, value in flat.items() if not k.startswith(unused) and _counts(k, flat)}


def changed_settings(used: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The defaults of training depend on the model, so choosing one is a single change."""
    recipe = Experiment.model_validate({"model": given["model"]}).model_dump(mode="json")
    plain = Experiment().model_dump(mode="json")
    defaults = dict(flatten(recipe | {"model": plain["model"]}))
    return {key: value for key, value in used.items() if value != defaults.get(key)}


def _counts(key: str, settings: dict[str, Any]) -> bool:
    section, _, name = key.rpartition(".")
    if name not in USED_WHEN:
        return True
    other, wanted = USED_WHEN[name]
    return settings.get(f"{section}.{other}") == wanted


def flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif value not in (None, []):
            yield prefix + key, value
