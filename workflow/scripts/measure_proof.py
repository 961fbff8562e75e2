"""Measure the retrained models on the test set, and say whether cleaning helped."""

from twotails.config.experiment import StageSettings
from twotails.evaluation.proof import prove
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    test_examples: InFile,
    proof: InFile,
    retrained: list[InFile] | None = None,
    leaks: InFile | None = None,
) -> None:
    proof.copy_from(prove(retrained or [], test_examples.read(), leaks))


if __name__ == "__main__":
    run_stage(main)
