"""See that the model works, which also puts it into the cache for nodes that have no network."""

from typing import Literal

from twotails.config.experiment import StageSettings
from twotails.modalities.registry import modality_of
from twotails.models.trial import try_model
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings, *, inputs: InFile, when: Literal["now", "on_use"] = "now"
) -> None:
    modality_of(inputs.notes).require_fit(settings.model)
    if when == "now":
        try_model(settings.model, inputs)


if __name__ == "__main__":
    run_stage(main)
