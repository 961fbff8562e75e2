"""Put the published data sets that an experiment names into `data_dir`."""

from pathlib import Path
from typing import Literal

from twotails.config.experiment import StageSettings
from twotails.data.downloads.cache import fetch
from twotails.data.downloads.stand_ins import make_stand_in
from twotails.errors import UserError
from twotails.pipeline.stage import run_stage


def main(settings: StageSettings, *, source: Literal["download", "make_up"] = "download") -> None:
    if settings.data_dir is None:
        raise UserError("the settings must say where the data goes, as `data_dir`.")
    for name in settings.data.downloads:
        (fetch if source == "download" else make_stand_in)(name, Path(settings.data_dir))


if __name__ == "__main__":
    run_stage(main)
