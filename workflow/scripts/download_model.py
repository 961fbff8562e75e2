"""Put the pretrained model into Hugging Face's cache, for nodes that have no network."""

from pathlib import Path
from typing import Literal

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import INPUTS


def main(settings: StageSettings, *, inputs: Path, when: Literal["now", "on_use"] = "now") -> None:
    kind = INPUTS.notes(inputs)["kind"]
    if when == "now" and kind != "features":
        from twotails.models.hub import download  # transformers is slow to import.

        download(settings.model.backbone_for(kind), kind)


if __name__ == "__main__":
    run_stage(main)
