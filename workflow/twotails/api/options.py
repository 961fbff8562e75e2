"""A call's keyword options as settings. They go by the names of the command line and the config."""

from os import PathLike, fspath
from typing import Any

from twotails.config.data import Data
from twotails.config.experiment import Config, Experiment, StageSettings
from twotails.config.loading import validate
from twotails.config.model import model_named
from twotails.errors import UserError, suggest

OF_THE_MACHINE = ("device", "threads", "cache_dir")
FOR_WORKFLOWS = ("name", "second_split", "repeats", "scales", "augmented", "cscores", "figures")
OF_THE_DATA = [key for key in Data.model_fields if key not in ("path", "name")]
OF_THE_EXPERIMENT = [key for key in Experiment.model_fields if key not in (*FOR_WORKFLOWS, "data")]
UNSTORED = "your data"


def to_config(options: dict[str, Any], path: str | None) -> Config:
    """Without a `path`, the data is in memory."""
    data: dict[str, Any] = {"path": path or UNSTORED}
    experiment: dict[str, Any] = {"data": data}
    config: dict[str, Any] = {"experiments": [experiment]}
    homes = {OF_THE_MACHINE: config, (*OF_THE_DATA,): data, (*OF_THE_EXPERIMENT,): experiment}
    home_of = {key: home for keys, home in homes.items() for key in keys}
    for key, value in options.items():
        if key in FOR_WORKFLOWS:
            raise UserError(f"`{key}` is a setting of the workflow, which a call does not take.")
        if key not in home_of:
            raise UserError(f"there is no option {key!r}. {suggest(key, home_of)}")
        given = fspath(value) if isinstance(value, PathLike) else value
        if given is not None:
            home_of[key][key] = (
                model_named(given) if key == "model" and isinstance(given, str) else given
            )
    validate(
        Experiment, experiment, "the options"
    )  # By itself, it names the keys as they were given.
    return validate(Config, config, "the options")


def settings_of(experiment: Experiment, config: Config) -> StageSettings:
    return StageSettings.model_construct(**dict(experiment), device=config.device)
